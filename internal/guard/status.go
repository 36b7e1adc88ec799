package guard

import (
	"cmp"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/robots"
)

// These keep a status small, and quick to make, however much a server has.
const (
	maxListedHosts   = 20 // of a site that takes any host
	maxDetailedSites = 20
)

// Status returns the state of the site of that name or host, or of all sites if
// name is "", in the order of their names. It adds the reports of some spans.
func (s *Shared) Status(name string, now time.Time, spans ...stats.Span) []stats.SiteStatus {
	sites := slices.DeleteFunc(slices.Clone(s.sites), func(site *Site) bool { return name != "" && name != site.Name })
	if len(sites) == 0 {
		sites = slices.DeleteFunc(slices.Clone(s.sites), func(site *Site) bool { return !slices.Contains(site.Hosts, name) })
	}
	copies, all := s.process.copies.Status(), make([]stats.SiteStatus, len(sites))
	for i, site := range sites {
		all[i] = site.status(copies[site.files], now)
	}
	if len(spans) > 0 {
		addReports(all, sites, spans, now)
	}
	return all
}

// addReports gives the busiest sites whole reports, and the others only the sums.
func addReports(all []stats.SiteStatus, sites []*Site, spans []stats.Span, now time.Time) {
	requests, busiest := make([]int64, len(sites)), make([]int, len(sites))
	for i, site := range sites {
		requests[i], busiest[i] = site.live.Summary(now, spans[0]).Requests, i
	}
	slices.SortStableFunc(busiest, func(a, b int) int { return cmp.Compare(requests[b], requests[a]) })
	for rank, i := range busiest {
		site, status := sites[i], &all[i]
		if rank >= maxDetailedSites {
			status.Brief, status.Decisions = true, []stats.Count{}
			status.SetReport(spans[0], site.live.Summary(now, spans[0]))
			continue
		}
		for _, span := range spans {
			status.SetReport(span, site.live.Report(now, span, site.setup(status)))
		}
	}
}

func (site *Site) status(copies []*sitefile.Copy, now time.Time) stats.SiteStatus {
	totals := site.live.Totals()
	status := stats.SiteStatus{
		Name: site.Name, Decisions: totals.Decisions, DryRun: true,
		Loads: site.oldLoads + site.files.Loads.Load(), Failures: site.oldFailures + site.files.Failures.Load(),
	}
	if slices.ContainsFunc(site.Guards, func(g *Guard) bool { return g.rules == nil }) {
		addCopies(&status, copies, now)
	}
	for _, f := range site.feeds {
		health := f.Health()
		status.Sources = append(status.Sources, describe(stats.Role(f.format), f.String(), health))
		status.Loads += health.Loads
		status.Failures += health.Failures
		if health.Err != nil {
			status.FailingSources++
		}
	}
	for _, g := range site.Guards {
		g.addOptions(&status, totals.Challenges, now)
	}
	return status
}

// setup takes an option to be on if any of the site's guards has it.
func (site *Site) setup(status *stats.SiteStatus) stats.Setup {
	setup := stats.Setup{
		Challenge: status.Challenge != nil, Throttle: status.Throttle != nil, DryRun: status.DryRun, Block: status.Block,
		NoFile: status.HasNoFile(), RulesChanged: status.RulesChanged(), Reloaded: site.loaded,
	}
	for _, g := range site.Guards {
		setup.Verify = setup.Verify || g.config.Verify != nil
		setup.ServeOff = setup.ServeOff || g.config.ServeOff
		setup.Crawlers = append(setup.Crawlers, g.config.Crawlers...)
	}
	return setup
}

func (g *Guard) addOptions(status *stats.SiteStatus, challenges stats.Challenges, now time.Time) {
	status.DryRun = status.DryRun && g.config.DryRun
	status.Blocked += g.judge.Blocker.Blocklist().Len()
	for _, word := range g.config.Block {
		status.Block = append(status.Block, source.NameOf(word))
	}
	if g.config.Challenge != nil && status.Challenge == nil {
		status.Challenge = &stats.ChallengeStatus{Challenges: challenges}
	}
	if g.checker != nil && g.checker.RanOut(now) {
		status.Challenge.BudgetEmpty = true
	}
	if g.places != nil {
		status.Throttle = cmp.Or(status.Throttle, new(stats.ThrottleStatus))
		status.Throttle.Add(g.places)
	}
}

// addCopies counts a host once, however many copies it has.
func addCopies(status *stats.SiteStatus, copies []*sitefile.Copy, now time.Time) {
	if len(copies) == 0 {
		status.Sources = append(status.Sources, stats.Source{Role: stats.Rules, Source: "the site's " + robots.Path, Note: "it is read when the first client comes"})
	}
	ranks, failing := map[string]int{}, map[string]bool{}
	for _, known := range copies {
		ranks[known.URL] = cmp.Or(ranks[known.URL], len(ranks)+1)
		if known.IsFailing(now) {
			failing[known.URL] = true
		}
		if ranks[known.URL] <= maxListedHosts {
			described := describe(stats.Rules, known.URL, known.Health)
			described.For, described.Proxied = string(known.Audience), known.Proxied
			described.NoFile, described.Note = known.NoFile, known.Note
			status.Sources = append(status.Sources, described)
		}
	}
	status.MoreHosts = max(len(ranks)-maxListedHosts, 0)
	status.FailingSources += len(failing)
}

func describe(role stats.Role, name string, health source.Health) stats.Source {
	described := stats.Source{Role: role, Source: name, Loaded: health.Loaded, Groups: health.Groups, Rules: health.Rules}
	if health.Err != nil {
		described.Error = health.Err.Error()
	}
	return described
}
