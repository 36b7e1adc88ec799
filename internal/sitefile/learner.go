package sitefile

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/caddyrobots/caddy-robots/robots"
)

// A Learner gets one directive the rules of its hosts, by asking the site.
type Learner struct {
	store  *Store
	config context.Context // ends with the configuration
	every  time.Duration
	block  string // the block option that the directive publishes, or ""
	logger *zap.Logger

	// These bound the fetches that are open. They are apart so that invented hosts
	// cannot take the slots of real ones.
	namedSlots, knownSlots, newSlots *semaphore.Weighted

	logs           *rate.Limiter // Clients can cause loads, but must not fill the log.
	warnedOfBypass sync.Once
}

// NewLearner returns a Learner whose copies are stale after every. block is the
// option that its directive publishes, or "".
func (s *Store) NewLearner(config context.Context, every time.Duration, block string, logger *zap.Logger) *Learner {
	return &Learner{
		store: s, config: config, every: every, block: block, logger: logger,
		namedSlots: semaphore.NewWeighted(4), knownSlots: semaphore.NewWeighted(4), newSlots: semaphore.NewWeighted(2),
		logs: rate.NewLimiter(rate.Every(10*time.Second), 20),
	}
}

// An Effect is what a copy would do to a caller. It says how long the caller waits for a newer one.
type Effect uint8

// The effects.
const (
	NoEffect Effect = iota // on a person, or a bot that no group applies to
	Allows
	Denies
)

// A bot waits long if the site's answer is likely to change its verdict. Otherwise
// it waits only for a site that is so quick that no one would notice.
const (
	longWait  = time.Second
	shortWait = 50 * time.Millisecond
)

// Copy returns the copy that a caller is judged by. If that is due, it has the
// site asked. Only then is effectOf called.
func (l *Learner) Copy(c *Caller, audience Audience, effectOf func(*Copy) Effect) *Copy {
	k := keyOf(c, audience)
	e := l.store.find(k)
	if e == nil {
		e = l.store.add(k, c)
	}
	if !l.isDue(e, c) {
		return e.copy.Load()
	}

	stale := e.copy.Load()
	effect := effectOf(stale)
	newer := l.refresh(e, c, patience(c, effect, stale))
	known := e.copy.Load()
	if known.counters == nil && !known.usual {
		return l.standIn(k, known)
	}
	// The wait may have ended while a new file was read for another audience, or read again.
	if effect == Denies && newer != nil && known == stale {
		milder := *stale
		milder.Value = newer
		if effectOf(&milder) != Denies {
			return &milder
		}
	}
	return known
}

func patience(c *Caller, effect Effect, stale *Copy) time.Duration {
	switch {
	case effect == NoEffect:
		return 0
	case effect == Denies || stale.Value == nil || stale.isUnconfirmedFor(c.network()):
		return longWait
	default:
		return shortWait
	}
}

// isDue reports whether the site is to be asked for a copy on behalf of a caller.
func (l *Learner) isDue(e *entry, c *Caller) bool {
	known := e.copy.Load()
	isStale := c.Time.Sub(known.Checked) >= l.every ||
		isClosed(known.config) || // Another configuration may serve another file.
		known.changedBy != nil && known.isUnconfirmedFor(c.network()) || // Most requests need not parse their address.
		e.wasReadSince(known.Checked) && c.Time.Sub(known.forReader) >= shortPause
	if !isStale {
		return false
	}
	everyone, network := e.pauseKeys(c)
	return !l.store.isPaused(everyone, c.Time) && !l.store.isPaused(network, c.Time) && l.config.Err() == nil
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// refresh has the site asked, until the copy is no longer due or the caller's patience
// ends. It returns the last file that was read for the host in that time, or nil.
func (l *Learner) refresh(e *entry, c *Caller, patience time.Duration) (newer *robots.File) {
	for {
		open := l.openFetch(e, c, patience)
		if open == nil {
			return newer
		}
		hasEnded := open.await(c, patience)
		newer = cmp.Or(open.file.Load(), newer)
		if !hasEnded || !l.isDue(e, c) {
			return newer
		}
	}
}

// standIn returns the copy of the host's usual form, so that an invented port
// does not lift the rules while the site has yet to be asked about it.
func (l *Learner) standIn(k key, empty *Copy) *Copy {
	if !k.trusted { // A trusted proxy's forwarded host is really another host.
		k.forwarded = 0
	}
	for _, k.port = range [...]string{"", k.listenerPort()} {
		if usual := l.store.find(k); usual != nil {
			return usual.copy.Load()
		}
	}
	return empty
}

// NoteRead makes a reader's copy due, because the reader may be getting newer
// rules, or may find that the site has recovered.
func (l *Learner) NoteRead(reader *Caller, audience Audience) {
	e := l.store.find(keyOf(reader, audience))
	if e == nil {
		return
	}
	e.readAt.Store(new(reader.Time))
	everyone, network := e.pauseKeys(reader)
	l.store.pauses.Remove(everyone)
	// A reader who is logged in shows nothing about a refusal.
	if !slices.ContainsFunc(credentials, reader.Has) {
		l.store.pauses.Remove(network)
	}
}
