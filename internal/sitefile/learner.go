package sitefile

import (
	"context"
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

// Copy returns the copy that a caller is judged by. If that is stale, it has the
// site asked. Only then is effectOf called.
func (l *Learner) Copy(c *Caller, audience Audience, effectOf func(*Copy) Effect) *Copy {
	k := keyOf(c, audience)
	e := l.store.find(k)
	if e == nil {
		e = l.store.add(k, c)
	}
	if !l.isStale(e, c.Time) {
		return e.copy.Load()
	}

	stale := e.copy.Load()
	effect := effectOf(stale)
	isCurrent := l.refresh(e, c, patience(effect, stale))
	switch known := e.copy.Load(); {
	case known.last.began.IsZero() && !k.isUsual():
		return l.standIn(k, known)
	case effect == Denies && !isCurrent:
		return milder(known, e.host.newest.Load(), effectOf)
	default:
		return known
	}
}

func patience(effect Effect, stale *Copy) time.Duration {
	switch {
	case effect == NoEffect:
		return 0
	case effect == Denies || stale.Value == nil:
		return longWait
	default:
		return shortWait
	}
}

// milder keeps a stale copy from denying what the host's newest file allows. The
// wait may have ended while that file was read for another audience, or read again.
func milder(stale *Copy, newest *robots.File, effectOf func(*Copy) Effect) *Copy {
	if newest == nil || newest == stale.Value {
		return stale
	}
	newer := *stale
	newer.Value = newest
	if effectOf(&newer) == Denies {
		return stale
	}
	return &newer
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

// isDue reports whether the site is to be asked for a copy on behalf of a caller.
func (l *Learner) isDue(e *entry, c *Caller) bool {
	return l.isStale(e, c.Time) && !l.store.isRefused(e.key, c) && l.config.Err() == nil
}

func (l *Learner) isStale(e *entry, now time.Time) bool {
	switch last := &e.copy.Load().last; {
	case last.began.IsZero() || isClosed(last.config): // Another configuration may serve another file.
		return true
	case e.host.wasReadSince(last.began) && now.Sub(last.forReader) >= shortPause:
		return true
	case !last.pause.until.IsZero():
		return !now.Before(last.pause.until)
	default:
		return now.Sub(last.ended) >= l.every
	}
}

func (h *host) wasReadSince(t time.Time) bool {
	readAt := h.readAt.Load()
	return readAt != nil && readAt.After(t)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// refresh has the site asked, and reports whether the copy is current before the caller's patience ends.
func (l *Learner) refresh(e *entry, c *Caller, patience time.Duration) bool {
	for l.isStale(e, c.Time) {
		open := e.host.open.Load()
		if open == nil {
			open = l.start(e, c, patience)
		}
		if open == nil || !open.await(c, patience) {
			return false
		}
	}
	return true
}

// NoteRead makes the copies of a reader's host stale, because the reader may be
// getting newer rules, or may find that the site has recovered.
func (l *Learner) NoteRead(reader *Caller, audience Audience) {
	k := keyOf(reader, audience)
	if h := l.store.findHost(k.hostKey); h != nil {
		h.readAt.Store(new(reader.Time))
	}
	l.store.forgetRefusal(k, reader)
}
