package sitefile

import (
	"slices"
	"sync/atomic"
	"time"
)

// Counters count the fetches for the hosts that are reported together. They outlive reloads.
type Counters struct{ Loads, Failures atomic.Uint64 }

// Status returns the copies that each site has been asked for. Those of hosts that
// are written in the usual way come first, and then the most recently tried.
func (s *Store) Status() map[*Counters][]*Copy {
	var usual, others []*Copy
	for e := range s.all {
		if known := e.copy.Load(); known.usual {
			usual = append(usual, known)
		} else {
			others = append(others, known)
		}
	}
	sites := map[*Counters][]*Copy{}
	for _, copies := range [][]*Copy{usual, others} {
		slices.SortFunc(copies, func(a, b *Copy) int { return b.tried.Compare(a.tried) })
		for _, known := range copies {
			sites[known.counters] = append(sites[known.counters], known)
		}
	}
	return sites
}

// IsFailing reports whether the owner should hear of the copy's failure. That is
// not so if it has never worked for an invented port or for one bot. Nor is it if
// no one has needed the copy lately, as nothing would ever try it again.
func (c *Copy) IsFailing(now time.Time) bool {
	return c.Err != nil && (c.Value != nil || c.usual && c.Audience == Others) && now.Sub(c.tried) < idleWhenFull
}
