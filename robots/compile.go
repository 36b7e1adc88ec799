package robots

import (
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// A compiler turns the lines of a file into groups, in three steps. It reads
// blocks that have the same names into one set, builds a trie of each set, and
// gives each group its sets.
type compiler struct {
	file     *File
	drafts   []*draft
	byNames  ascii.Map[*draft]
	draftsOf [][]*draft // by the index of a group
	builder  trieBuilder
	merged   map[string]*draft // by the sets that went into each
	copied   int               // the bytes of rules that merging has copied
}

// A draft is a rule set with what only the compiler needs to know of it.
type draft struct {
	set      *ruleSet
	id       int // its place among the drafts
	size     int // of its rules' lines, in bytes
	kinds    ruleKinds
	hasDelay bool
	groups   []*Group
	patterns []pattern
	noindex  []pattern
}

func compile(text string) (*File, error) {
	// Even a text that is only a broken byte order mark has one line.
	file := &File{text: text, lines: 1, byName: ascii.Map[*Group]{}}
	c := compiler{file: file, byNames: ascii.Map[*draft]{}, merged: map[string]*draft{}}
	file.rules = make([]Rule, 0, len(text)/24) // A real rule is seldom shorter.
	c.read(text)
	c.builder.nodes = make([]node, 0, len(file.rules)*3/2) // Real files need about this many.
	for _, d := range c.drafts {
		c.build(d)
		file.sets = append(file.sets, d.set)
	}
	for _, g := range file.groups {
		if err := c.giveSets(g); err != nil {
			return nil, err
		}
	}
	file.rules = slices.Clone(file.rules) // This drops the spare capacity.
	file.trie = c.builder.finish()
	file.noindex = newNoindex(c.drafts)
	return file, nil
}

func (c *compiler) read(text string) {
	var names []string // of the run of User-agent lines that is being read
	var current *draft // of the block, once that run has ended
	for l := range syntax.Lines(text) {
		c.file.lines = l.Number
		switch {
		case l.Field == syntax.UserAgent:
			current = nil
			if name := Name(l.Value); name != "" {
				names = append(names, name)
			}
		case l.Block > 0 && l.Field.SpeaksToGroup():
			if current == nil {
				current, names = c.draftFor(names), nil
			}
			c.readInto(current, l)
		}
	}
	if names != nil {
		c.draftFor(names)
	}
}

func (c *compiler) readInto(d *draft, l syntax.Line) {
	if l.Field == syntax.CrawlDelay && !d.hasDelay {
		d.readDelay(l)
	}
	rule := Rule{effectOf(l), l.Value, l.Number}
	if rule.Effect == None {
		return
	}
	index := uint32(len(c.file.rules))
	c.file.rules = append(c.file.rules, rule)
	d.set.rules = append(d.set.rules, index)
	d.size += len(l.Text)
	d.kinds |= kindsOf(rule)
	if rule.Effect == Noindex {
		d.noindex = append(d.noindex, patternsOf(rule.Pattern)...)
		return
	}

	matchBy := func(text string) {
		normal, length := normalRule(text)
		d.patterns = appendPatterns(d.patterns, normal, newRuleID(length, rule.Effect, index))
	}
	matchBy(rule.Pattern)
	if folder := indexFolder(rule.Pattern); folder != "" && rule.Effect == Allow {
		matchBy(folder)
	}
}

// readDelay gives a valid Crawl-delay to the groups that have none yet.
func (d *draft) readDelay(l syntax.Line) {
	delay, ok := syntax.ParseDelay(l.Value)
	if !ok {
		return
	}
	d.hasDelay = true
	for _, g := range d.groups {
		if g.delayLine == 0 {
			g.delay, g.delayLine = delay, l.Number
		}
	}
}

// draftFor returns the draft for a run of names, and adds it if it is new.
func (c *compiler) draftFor(names []string) *draft {
	key := strings.Join(names, "\n")
	if d := c.byNames.Get(key); d != nil {
		return d
	}
	d := &draft{set: new(ruleSet), id: len(c.drafts)}
	c.byNames.Set(key, d)
	c.drafts = append(c.drafts, d)
	for _, name := range names {
		g := c.group(name)
		// A block may have a name twice.
		if own := c.draftsOf[g.index]; len(own) == 0 || own[len(own)-1] != d {
			c.draftsOf[g.index] = append(own, d)
			d.groups = append(d.groups, g)
		}
	}
	return d
}

// group returns the group for a name, and adds it if it is new.
func (c *compiler) group(name string) *Group {
	f := c.file
	if g := f.Group(name); g != nil {
		return g
	}
	g := &Group{file: f, name: name, index: uint32(len(f.groups))}
	f.groups = append(f.groups, g)
	c.draftsOf = append(c.draftsOf, nil)
	f.byName.Set(name, g)
	return g
}

// build makes the draft's set ready for lookups.
func (c *compiler) build(d *draft) {
	d.set.gate = newGate(d.patterns, &c.builder.table)
	d.set.root = c.builder.add(d.patterns)
}
