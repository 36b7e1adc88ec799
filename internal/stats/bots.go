package stats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/robots"
)

const (
	topItems   = 5
	topUnnamed = 10

	// itemsPerBot is how much larger a table of items is than one of bots.
	itemsPerBot = 3
)

// bots is the tables that have a row for each bot, or for each of its items.
type bots struct {
	// They are apart so that invented names cannot push out a quiet search engine.
	catalogued, unknown table[textKey, bot]

	patterns, paths, rules table[itemKey, Hits]
}

// An itemKey is a pattern, a path or a rule of one bot.
type itemKey struct {
	bot, text string
	line      int
}

func (k itemKey) clone() itemKey { return itemKey{strings.Clone(k.bot), strings.Clone(k.text), k.line} }

// A bot is the row of one name.
type bot struct {
	Usage
	client              *agent.Client
	kind                agent.Kind
	named               bool // its group is not that of *
	fetchedRobots       bool
	group               string
	verified, impostors int64
	lastSeen            int64 // in Unix time

	blockable Cost // what block would have stopped
	flood     floodMeter
}

func (b bot) weight() int64 { return b.Requests }

func nameOf(e *Event) string {
	switch {
	case e.Client != nil:
		return e.Client.Name
	case e.Decision.Bot != "":
		return safetext.Clip(e.Decision.Bot, maxName)
	case e.NoUserAgent:
		return "(no User-Agent)"
	}
	return "(" + e.Decision.Kind.String() + " with no name)"
}

func (t *Tally) addToBot(e *Event, u *Usage) {
	name, rows := nameOf(e), &t.bots.unknown
	if e.Client != nil {
		rows = &t.bots.catalogued
	}
	rows.get(textKey(name), t.size).count(e, u)
	if e.Weight == 0 {
		return
	}

	hits, size := Hits{e.Weight, u.ToDeny * e.Weight, u.Refused * e.Weight}, itemsPerBot*t.size
	t.bots.patterns.get(itemKey{bot: name, text: e.URL.pattern}, size).add(&hits)
	if t.keepsPaths {
		path := cmp.Or(enforce.PathOf(e.Target), e.Target)
		t.bots.paths.get(itemKey{bot: name, text: safetext.Clip(path, maxText)}, size).add(&hits)
	}
	if e.Decision.Verdict != enforce.Allow {
		rule, line := e.Decision.Reason()
		if e.Decision.Source == enforce.BlockSource && e.Decision.Cause == enforce.Rules {
			rule, line = "Disallow: / (block)", 0
		}
		t.bots.rules.get(itemKey{name, safetext.Clip(rule, maxText), line}, size).add(&hits)
	}
}

func (b *bot) count(e *Event, u *Usage) {
	d, readsRules := &e.Decision, enforce.PathOf(e.Target) == robots.Path
	b.Usage.add(u)
	b.client, b.kind = e.Client, d.Kind
	b.lastSeen = max(b.lastSeen, e.Time.Unix())
	b.fetchedRobots = b.fetchedRobots || readsRules
	// No group applies to some methods, and a twin's group is not the bot's own.
	if group := safetext.Clip(d.Group, maxName); group != b.group && group != "" && d.Choice != enforce.ByTwin {
		b.group, b.named = strings.Clone(group), d.Choice != enforce.ByWildcard
	}
	switch e.Authenticity {
	case verify.Verified:
		b.verified++
	case verify.Impostor:
		b.impostors++
	}
	if e.Weight > 0 && !readsRules && isBlockable(d) {
		b.blockable.count(e)
		b.flood.count(e)
	}
}

func (b *bot) add(more *bot) {
	if more.lastSeen >= b.lastSeen { // The later one tells of the present file and options.
		b.client, b.kind, b.lastSeen = more.client, more.kind, more.lastSeen
		b.group, b.named = more.group, more.named
	}
	b.Usage.add(&more.Usage)
	b.verified += more.verified
	b.impostors += more.impostors
	b.fetchedRobots = b.fetchedRobots || more.fetchedRobots
	b.blockable.add(&more.blockable)
	b.flood.flooded = b.flood.flooded || more.flood.flooded
}

func (bs *bots) merge(from *bots) {
	bs.catalogued.merge(&from.catalogued, (*bot).add)
	bs.unknown.merge(&from.unknown, (*bot).add)
	bs.patterns.merge(&from.patterns, (*Hits).add)
	bs.paths.merge(&from.paths, (*Hits).add)
	bs.rules.merge(&from.rules, (*Hits).add)
}

func (bs *bots) trim(size int) {
	bs.catalogued.trim(size)
	bs.unknown.trim(size)
	bs.patterns.trim(itemsPerBot * size)
	bs.rules.trim(itemsPerBot * size)
}

func (bs *bots) forgot() bool {
	return bs.catalogued.forgotten+bs.unknown.forgotten+bs.patterns.forgotten+bs.paths.forgotten+bs.rules.forgotten > 0
}

// all yields each bot's name and row, in no order.
func (bs *bots) all(yield func(string, *bot) bool) {
	for _, rows := range [][]row[textKey, bot]{bs.catalogued.rows, bs.unknown.rows} {
		for i := range rows {
			if !yield(string(rows[i].key), &rows[i].value) {
				return
			}
		}
	}
}

// markReaders notes which of the bots have read robots.txt in other parts.
func (bs *bots) markReaders(parts []part) {
	readers := map[string]bool{}
	for _, p := range parts {
		for name, b := range p.bots.all {
			readers[name] = readers[name] || b.fetchedRobots
		}
	}
	for name, b := range bs.all {
		b.fetchedRobots = b.fetchedRobots || readers[name]
	}
}

func (bs *bots) report() (all, unnamed []Bot) {
	all, unnamed = []Bot{}, []Bot{}
	patterns, paths, rules := itemsByBot(&bs.patterns), itemsByBot(&bs.paths), itemsByBot(&bs.rules)
	for name, b := range bs.all {
		result := Bot{
			Name: name, Kind: b.kind, Group: b.group, Usage: b.Usage,
			Verified: b.verified, Impostors: b.impostors, FetchedRobots: b.fetchedRobots,
			Paths: paths[name], Patterns: append([]Item{}, patterns[name]...), Rules: append([]Item{}, rules[name]...),
		}
		if b.client != nil {
			result.Operator, result.Purpose = b.client.Operator, b.client.Purpose.String()
		}
		if b.lastSeen > 0 {
			result.LastSeen = time.Unix(b.lastSeen, 0).UTC()
		}
		all = append(all, result)
		if b.kind == agent.Crawler && !b.named {
			unnamed = append(unnamed, result)
		}
	}
	slices.SortFunc(all, func(a, b Bot) int { return cmp.Or(cmp.Compare(b.ToDeny, a.ToDeny), Busiest(a, b)) })
	slices.SortFunc(unnamed, Busiest)
	return all, slices.Clone(unnamed[:min(len(unnamed), topUnnamed)])
}

// Busiest orders bots by their requests, the most first.
func Busiest(a, b Bot) int {
	return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Name, b.Name))
}

// itemsByBot returns the busiest few items of each bot.
func itemsByBot(t *table[itemKey, Hits]) map[string][]Item {
	byBot := map[string][]Item{}
	for _, r := range t.rows {
		byBot[r.key.bot] = append(byBot[r.key.bot], Item{r.key.text, r.key.line, r.value})
	}
	for bot, items := range byBot {
		slices.SortFunc(items, func(a, b Item) int {
			return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Line, b.Line))
		})
		byBot[bot] = items[:min(len(items), topItems)]
	}
	return byBot
}
