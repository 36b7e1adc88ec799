package guard

import (
	"cmp"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// A Site is the guards that are reported together. Its name is only a label:
// no decision depends on it.
type Site struct {
	Name   string
	Hosts  []string // those that the configuration gives it
	Guards []*Guard

	loaded time.Time // when its configuration was
	feeds  []*follower
	tally
}

// tally is what a site has counted. It goes on through reloads.
type tally struct {
	live  *stats.Live
	files *sitefile.Counters

	// These are the counts of sources that the site no longer has.
	oldLoads, oldFailures uint64
}

// SetSites must give every guard a site before any is used.
func (s *Shared) SetSites(sites []*Site) {
	s.sites = slices.SortedFunc(slices.Values(sites), func(a, b *Site) int { return cmp.Compare(a.Name, b.Name) })
	for _, site := range s.sites {
		site.loaded = time.Now()
		for _, g := range site.Guards {
			site.adopt(g)
		}
	}

	// A site keeps the counts of the earlier site that had its name, or else one of its hosts.
	before, taken := map[string]*Site{}, map[*Site]bool{}
	for _, old := range s.previous.sites {
		for _, host := range old.Hosts {
			before[host] = old
		}
	}
	for _, old := range s.previous.sites {
		before[old.Name] = old
	}
	goOn := func(site *Site, key string) {
		if old := before[key]; old != nil && !taken[old] && site.live == nil {
			taken[old] = true
			site.goOnFrom(old)
		}
	}
	for _, site := range s.sites {
		goOn(site, site.Name)
	}
	for _, site := range s.sites {
		for _, host := range site.Hosts {
			goOn(site, host)
		}
		if site.live == nil {
			site.tally = tally{live: stats.NewLive(site.loaded), files: new(sitefile.Counters)}
		}
	}
}

func (site *Site) adopt(g *Guard) {
	g.site = site
	for _, f := range g.feeds {
		if !slices.Contains(site.feeds, f) {
			site.feeds = append(site.feeds, f)
		}
	}
}

func (site *Site) goOnFrom(old *Site) {
	site.tally = old.tally
	takeOverPlaces(site.Guards, old.Guards)
	for _, gone := range old.feeds {
		if !slices.ContainsFunc(site.feeds, func(f *follower) bool { return f.feed == gone.feed }) {
			site.oldLoads += gone.Health().Loads
			site.oldFailures += gone.Health().Failures
		}
	}
}
