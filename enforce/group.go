package enforce

import (
	"cmp"

	"github.com/caddyrobots/caddy-robots/robots"
)

// A group is what the published text says to one name. The file and the blocklist
// are merged here, per request, so that a thousand sites can share one list
// and none is compiled again when the list changes.
type group struct {
	own     *robots.Group // the file's, or nil
	blocked *robots.Group // the blocklist's, or nil
}

// ban is the rule of a blocklist. No rule of a file equals it, as it has no line.
var ban = robots.Rule{Effect: robots.Disallow, Pattern: "/"}

func (p *Policy) group(name string) group {
	g := group{own: p.File.Group(name)}
	if p.Block != nil {
		g.blocked = p.Block.file.Group(name)
	}
	return g
}

func (p *Policy) wildcardGroup() group { return group{own: p.File.Group(robots.Wildcard)} }

func (g group) exists() bool { return g.own != nil || g.blocked != nil }

// name returns the group's name as the text first spells it.
func (g group) name() string { return cmp.Or(g.own, g.blocked).Name() }

// match lets any rule of the file win, as "Disallow: /" is the shortest rule
// there is and stands last.
func (g group) match(target string) (rule robots.Rule) {
	if g.own != nil {
		rule = g.own.Match(target)
	}
	if rule.Effect == robots.None && g.blocked != nil {
		return ban
	}
	return rule
}

func (g group) allowsAll() bool { return g.blocked == nil && g.own.AllowsAll() }

func (g group) delay() (d Delay) {
	if g.own != nil {
		d.Interval, d.Line = g.own.CrawlDelay()
	}
	return d
}
