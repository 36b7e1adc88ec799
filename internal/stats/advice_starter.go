package stats

import (
	"cmp"
	"slices"

	"github.com/caddyrobots/caddy-robots/examples/starters"
	"github.com/caddyrobots/caddy-robots/robots"
)

// adviseStarter advises the starter that would have saved most, and returns the browsers that it covers.
func (t *Tally) adviseStarter(setup *Setup) (advice []Advice, browsers Cost) {
	var best coverage
	for _, starter := range starters.All() {
		if c := t.evidence.coverageOf(starter, setup); t.evidence.fits(starter) && c.all.weight() > best.all.weight() {
			best = c
		}
	}
	if !best.all.isPartOf(&t.sums.Usage, minShare) {
		return nil, Cost{}
	}
	slices.Sort(best.groups)
	a := best.all.advice(AddStarter)
	a.App, a.Browsers = best.App, best.browsers.Requests
	a.Place, a.Lines = InRobotsTxt, groupLines("From: caddy robots starter "+best.Name, slices.Compact(best.groups), best.Rules)
	if setup.NoFile && !setup.ServeOff {
		a.Place, a.Lines = InDirective, slices.Concat([]string{"text <<ROBOTS"}, a.Lines, []string{"ROBOTS"})
	}
	return []Advice{a}, best.browsers
}

// fits reports whether a starter is for this site. An app's rules may harm another site, and the general ones may harm an app.
func (ev *evidence) fits(starter *starters.Starter) bool {
	return starter.Name == starters.General && len(ev.apps.rows) == 0 ||
		slices.ContainsFunc(ev.apps.rows, func(app row[textKey, Cost]) bool { return string(app.key) == starter.Name })
}

// coverage is the requests that one starter would have met.
type coverage struct {
	*starters.Starter
	all, browsers Cost
	groups        []string // that need its rules
}

func (ev *evidence) coverageOf(starter *starters.Starter, setup *Setup) coverage {
	c := coverage{Starter: starter}
	for _, r := range ev.starters.rows {
		if r.key.starter != starter || !r.value.wentOnAfter(setup.RulesChanged) {
			continue
		}
		c.all.add(&r.value)
		c.groups = append(c.groups, cmp.Or(r.key.group, robots.Wildcard))
		if r.key.group == "" {
			c.browsers.add(&r.value)
		}
	}
	return c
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
