package sitefile

import (
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/pace"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

const (
	shortPause = time.Second
	firstPause = time.Minute
	maxPause   = time.Hour
)

// A pause leaves a site alone after fetches that did not work.
type pause struct {
	misses int // in a row
	until  time.Time
	config <-chan struct{} // The next configuration may have mended the site.
}

// A pauseKey says which fetches of a copy are paused. After a failure that is all
// of them. After a refusal or a first 503 it is those for one network, so a login does
// not see one failure after another from a person, and a banned client stops no other.
type pauseKey struct {
	entry    uint64 // the hash of its key
	everyone bool
	network  pace.Network
}

func (e *entry) pauseKeys(c *Caller) (everyone, network pauseKey) {
	hash := e.key.hash()
	return pauseKey{entry: hash, everyone: true}, pauseKey{entry: hash, network: c.network()}
}

func (s *Store) isPaused(k pauseKey, now time.Time) bool {
	p, _ := s.pauses.Peek(k)
	return now.Before(p.until) && !isClosed(p.config)
}

// pauseAfter begins or ends the pauses of a fetch, as its answer calls for.
func (s *Store) pauseAfter(f *fetch, a *answer, config <-chan struct{}) {
	k := f.everyone
	switch {
	case a.isRefusal():
		k = f.network
	case a.kind != failed:
		s.pauses.Remove(f.everyone)
		s.pauses.Remove(f.network)
		return
	}
	earlier, _ := s.pauses.Peek(k)
	misses, length := earlier.misses+1, source.Backoff(firstPause, maxPause, earlier.misses)
	if a.trouble == BackendUnreachable { // It serves no one, so a try costs it nothing.
		misses, length = earlier.misses, shortPause
	}
	if k.everyone && earlier.misses == 0 && a.mayBeRateLimit() {
		s.pauses.Add(k, pause{misses: misses}) // The next failure pauses everyone.
		k = f.network
	}
	s.pauses.Add(k, pause{misses, time.Now().Add(length), config})
}
