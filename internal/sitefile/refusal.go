package sitefile

import (
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/pace"
)

// A refusal pauses the tries for one copy on behalf of one network. So a login
// does not see one failure after another from a person's address, and a client
// that the site bans does not keep the rules from loading for others.
type refusal struct {
	pause
	config <-chan struct{} // The next configuration may refuse it no longer.
}

type refusalKey struct {
	key     key
	network pace.Network
}

func (s *Store) isRefused(k key, c *Caller) bool {
	r, ok := s.refusals.Peek(refusalKey{k, c.network()})
	return ok && c.Time.Before(r.until) && !isClosed(r.config)
}

func (s *Store) addRefusal(k refusalKey, config <-chan struct{}, now time.Time) {
	earlier, _ := s.refusals.Peek(k)
	s.refusals.Add(k, refusal{earlier.longer(now), config})
}

// forgetRefusal allows one more try for a reader that the site will treat as it treats that try.
func (s *Store) forgetRefusal(k key, reader *Caller) {
	if !slices.ContainsFunc(credentials, func(name string) bool { return reader.HTTP.Header[name] != nil }) {
		s.refusals.Remove(refusalKey{k, reader.network()})
	}
}
