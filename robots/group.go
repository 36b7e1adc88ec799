package robots

import (
	"iter"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// An Effect is what a rule asks for the URLs that it matches.
type Effect uint8

// The effects. Only Disallow keeps a crawler out.
const (
	None Effect = iota // no rule matched
	Allow
	Disallow
	Noindex
)

// String returns the field as it is written in a file, or "" for None.
func (e Effect) String() string {
	return [...]string{Allow: "Allow", Disallow: "Disallow", Noindex: "Noindex"}[e]
}

var effects = [syntax.NumFields]Effect{syntax.Allow: Allow, syntax.Disallow: Disallow, syntax.Noindex: Noindex}

// effectOf returns the effect of a line's rule, or None if it has no rule or an empty one.
func effectOf(l syntax.Line) Effect {
	if l.Value == "" {
		return None
	}
	return effects[l.Field]
}

// A Rule is one Allow, Disallow or Noindex line. The zero Rule is no rule.
type Rule struct {
	Effect  Effect
	Pattern string // as written
	Line    int    // counted from 1
}

// String returns the rule as a line, such as "Disallow: /tmp/", or "" for none.
func (r Rule) String() string {
	if r.Effect == None {
		return ""
	}
	return r.Effect.String() + ": " + r.Pattern
}

// Matches reports whether the rule's pattern matches target, a path with its
// query. It compiles the pattern each time; [Group.Match] is the quick way.
func (r Rule) Matches(target string) bool {
	var b trieBuilder
	root := b.add(patternsOf(r.Pattern))
	t := b.finish()
	s := t.newSearch()
	s.walk(&root, asKey(target))
	return r.Pattern != "" && s.best != 0
}

// A Group is all that a file says to one name, wherever in the file it says it.
type Group struct {
	file      *File
	sets      [maxSets]*ruleSet // nil after the last; most groups have one
	name      string
	delay     time.Duration
	delayLine int
	index     uint32 // in File.groups
	kinds     ruleKinds
}

// A ruleSet holds the rules of all blocks that have the same User-agent lines.
// Groups share sets, because a copy for each would cost names × rules of memory.
type ruleSet struct {
	gate  gate
	root  node     // of its Allow and Disallow rules
	rules []uint32 // indexes of File.rules
}

// ruleKinds is the set of kinds of rule that are present.
type ruleKinds uint8

const (
	allows ruleKinds = 1 << iota
	disallows
	disallowsAll
)

func kindsOf(rule Rule) ruleKinds {
	switch rest := strings.Trim(rule.Pattern, "*"); {
	case rule.Effect == Noindex:
		return 0
	case rule.Effect == Disallow && (rest == "/" || rest == ""):
		return disallows | disallowsAll
	case rule.Effect == Disallow:
		return disallows
	case strings.TrimSuffix(rule.Pattern, "$") == Path:
		return 0 // It is allowed anyway.
	default:
		return allows
	}
}

// Name returns the group's name as the file first spells it, without version.
func (g *Group) Name() string { return g.name }

// Match returns the rule that decides target, a path with its query: the
// longest that matches, or the Allow if two are equally long. If none matches, it
// returns the zero Rule, and the target is allowed.
//
// A lookup stops searching for further rules with a star after a few
// milliseconds' worth of steps, and the rules found so far decide. That takes
// both a file with very many such rules and a long URL that is made for them.
func (g *Group) Match(target string) Rule {
	if only := g.sets[0]; g.sets[1] == nil && only.gate.stops(target) {
		return g.file.rule(only.gate.general)
	}
	best, _ := g.search(target)
	return g.file.rule(best)
}

// search walks the tries of the group's sets. It also returns how much work that took.
func (g *Group) search(target string) (best ruleID, steps int) {
	key, t := asKey(target), &g.file.trie
	s := search{trie: t, entered: newBitSet(t.nestedStars)} // A call to newSearch would copy it.
	for i := 0; i < maxSets && g.sets[i] != nil; i++ {
		s.walk(&g.sets[i].root, key)
	}
	return s.best, s.steps + len(s.entered)
}

// AllowsAll reports whether the group has no Disallow rule.
func (g *Group) AllowsAll() bool { return g.kinds&disallows == 0 }

// DisallowsAll reports whether the group bans the whole site, with no Allow.
func (g *Group) DisallowsAll() bool { return g.kinds&(disallowsAll|allows) == disallowsAll }

// CrawlDelay returns the group's first valid Crawl-delay and its line, or zeros.
func (g *Group) CrawlDelay() (delay time.Duration, line int) { return g.delay, g.delayLine }

// Rules yields the group's rules, in no set order. Empty ones are left out.
func (g *Group) Rules() iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		for i := 0; i < maxSets && g.sets[i] != nil; i++ {
			for _, index := range g.sets[i].rules {
				if !yield(g.file.rules[index]) {
					return
				}
			}
		}
	}
}
