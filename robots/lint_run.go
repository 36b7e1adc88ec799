package robots

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// runs follows the runs of User-agent lines as their author sees them: any other
// line ends one. To Google only an Allow or Disallow does, so it gives a run
// that has neither the rules of the next.
type runs struct {
	count   int
	lastRun []int // by the index of a group, the last run that names it
	current run
	merged  []run // the runs above the current one that Google merges with it
}

// A run is some User-agent lines and what stands under them.
type run struct {
	groups  []*Group
	other   otherLine // the line that a finding points to
	hasRule bool      // it has an Allow or Disallow, if only an empty one
}

type otherLine struct {
	number int
	field  syntax.Field
	key    string
}

// checkMerging finds the groups that take on the rules of the next.
func (l *linter) checkMerging(line syntax.Line) {
	r := &l.runs
	switch {
	case line.Block == 0 || line.Field == syntax.Blank:
	case line.Field == syntax.UserAgent:
		r.addName(l.file.Group(Name(line.Value)))
	case line.Field == syntax.Allow || line.Field == syntax.Disallow:
		r.current.hasRule = true
		if line.Value != "" {
			l.reportMerged(line.Number)
		}
	case weight(line.Field) > weight(r.current.other.field):
		r.current.other = otherLine{line.Number, line.Field, line.Key}
	}
}

// weight says which of a run's lines a finding is about.
func weight(f syntax.Field) int {
	switch {
	case f == syntax.CrawlDelay:
		return 3
	case f.SpeaksToGroup():
		return 2
	case f != syntax.Blank:
		return 1
	}
	return 0
}

// addName takes the group of a User-agent line, which is nil if it gives no name.
func (r *runs) addName(g *Group) {
	switch {
	case r.current.hasRule:
		r.merged, r.current = nil, run{}
		r.count++
	case r.current.other.number != 0:
		r.merged, r.current = append(r.merged, r.current), run{}
		r.count++
	}
	if g != nil {
		r.current.groups = append(r.current.groups, g)
		r.lastRun[g.index] = r.count
	}
}

func (l *linter) reportMerged(ruleLine int) {
	r := &l.runs
	for _, above := range r.merged {
		if !slices.ContainsFunc(above.groups, func(g *Group) bool { return r.lastRun[g.index] != r.count }) {
			continue // Its names are here too, so the rules are meant for them.
		}
		name, has, who := "no-rules", quote(cmp.Or(above.other.key, "text")), "Google merges it with the next and applies"
		if above.other.field == syntax.CrawlDelay {
			name = "delay-only"
		}
		if !above.other.field.SpeaksToGroup() {
			who = "Google and this module merge it with the next and apply"
		}
		l.add(check{name, Mistake}, above.other.number, fmt.Sprintf(
			"this group has a %s line but no Allow or Disallow, so %s the rules from line %d to it; add an empty \"Disallow:\" below this line", has, who, ruleLine))
	}
	r.merged = nil
}
