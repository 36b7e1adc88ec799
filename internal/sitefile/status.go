package sitefile

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// Counters count the fetches for the hosts that are reported together. They outlive reloads.
type Counters struct{ Loads, Failures atomic.Uint64 }

// A HostStatus is the state of one origin's file.
type HostStatus struct {
	Copies []*Copy // those that the site has been asked for; the usual forms of the host come first

	// Failing says that rules cannot be refreshed, or that the host has none because
	// of a failure. A failure for an invented port, or for one bot, is neither.
	Failing bool
}

// maxListedCopies keeps invented ports from filling the status.
const maxListedCopies = 20

// Status returns the hosts of each site, the most recently asked first.
func (s *Store) Status(now time.Time) map[*Counters][]HostStatus {
	type listed struct {
		*Copy
		key key
	}
	type siteOrigin struct {
		counters *Counters
		origin   enforce.Origin
	}
	byOrigin := map[siteOrigin][]listed{}
	for e := range s.all {
		if known := e.copy.Load(); !known.last.began.IsZero() {
			at := siteOrigin{known.last.counters, e.key.origin}
			byOrigin[at] = append(byOrigin[at], listed{known, e.key})
		}
	}

	sites := map[*Counters][]HostStatus{}
	for at, copies := range byOrigin {
		var status HostStatus
		var unusual []*Copy
		hasRules := slices.ContainsFunc(copies, func(c listed) bool { return c.Value != nil })
		slices.SortFunc(copies, func(a, b listed) int { return latestFirst(a.Copy, b.Copy) })
		for _, c := range copies {
			if c.key.isUsual() {
				status.Copies = append(status.Copies, c.Copy)
			} else {
				unusual = append(unusual, c.Copy)
			}
			if c.isFailing(now) && (c.Value != nil || c.key.isUsual() && !hasRules) {
				status.Failing = true
			}
		}
		status.Copies = append(status.Copies, unusual[:min(len(unusual), maxListedCopies)]...)
		sites[at.counters] = append(sites[at.counters], status)
	}
	for _, hosts := range sites {
		slices.SortFunc(hosts, func(a, b HostStatus) int { return latestFirst(a.Copies[0], b.Copies[0]) })
	}
	return sites
}

func latestFirst(a, b *Copy) int {
	return cmp.Or(b.last.ended.Compare(a.last.ended), cmp.Compare(a.URL, b.URL))
}

// isFailing is false for a copy that no one has needed lately, as nothing would ever try it again.
func (c *Copy) isFailing(now time.Time) bool {
	return c.Err != nil && now.Sub(c.last.ended) < idleWhenFull
}
