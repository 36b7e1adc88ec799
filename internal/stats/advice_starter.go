package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/examples/starters"
	"github.com/caddyrobots/caddy-robots/robots"
)

// coverage is the requests that one starter would have met.
type coverage struct {
	all, browsers cost
	groups        map[string]bool // that need its rules
}

func (ev *evidence) coverageOf(starter *starters.Starter, setup *Setup) coverage {
	c := coverage{groups: map[string]bool{}}
	for key, requests := range ev.starters.all() {
		name, rest, _ := strings.Cut(key, "\n")
		group, _, _ := strings.Cut(rest, "\n")
		if name != starter.Name || !requests.wentOnAfter(setup.RulesChanged) {
			continue
		}
		c.all.add(requests)
		c.groups[cmp.Or(group, robots.Wildcard)] = true
		if group == "" {
			c.browsers.add(requests)
		}
	}
	return c
}

// adviseStarter advises the starter that would have saved most, and returns the
// browsers that it covers. An app's rules may harm another site, and the general
// ones may harm an app, so the choice is among those that fit.
func (t *Tally) adviseStarter(setup *Setup) (advice []Advice, browsers cost) {
	var best *starters.Starter
	var most coverage
	for _, starter := range starters.All() {
		fits := t.evidence.apps[starter.Name] || starter.Name == starters.General && len(t.evidence.apps) == 0
		if c := t.evidence.coverageOf(starter, setup); fits && c.all.weight() > most.all.weight() {
			best, most = starter, c
		}
	}
	if !most.all.isPartOf(&t.sums.Usage, minShare) {
		return nil, cost{}
	}
	a := most.all.advice(AddStarter)
	a.App, a.Browsers = best.App, most.browsers.requests
	a.Place, a.Lines = InRobotsTxt, groupLines("From: caddy robots starter "+best.Name, slices.Sorted(maps.Keys(most.groups)), best.Rules)
	if setup.NoFile && !setup.ServeOff {
		a.Place, a.Lines = InDirective, slices.Concat([]string{"text <<ROBOTS"}, a.Lines, []string{"ROBOTS"})
	}
	return []Advice{a}, most.browsers
}

// groupLines returns a group for a robots.txt. It starts with a comment, so it
// can also follow a last line that has no end.
func groupLines(comment string, names, rules []string) []string {
	lines := []string{"# " + comment}
	for _, name := range names {
		lines = append(lines, "User-agent: "+name)
	}
	return append(lines, rules...)
}
