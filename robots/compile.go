package robots

import (
	"math"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// A compiler turns the lines of a file into groups, in five steps. It reads the
// lines into blocks, numbers the rules by rank, joins blocks that have the same
// names into sets, builds a trie of each set, and gives each group its sets.
type compiler struct {
	file     *File
	blocks   []block
	rules    []candidate // the Allow and Disallow rules, in the order of the file
	drafts   []*draft
	byNames  map[string]*draft
	draftsOf [][]*draft // by the index of a group
	builder  trieBuilder
	merged   map[string]*draft // by the sets that went into each
	copied   int               // the bytes of rules that merging has copied
}

// A block is a run of User-agent lines and what stands under it.
type block struct {
	names     []string
	excerpt   excerpt
	rules     span // of compiler.rules
	noindex   []pattern
	size      int // of its rules' lines, in bytes
	traits    traits
	delay     time.Duration
	delayLine int32
}

// A candidate is an Allow or Disallow rule on its way into a trie.
type candidate struct {
	normal string
	id     ruleID
	entry  entry
	rank   uint32 // twice the length of the pattern, and one more for an Allow, which wins a tie
}

// A draft is a rule set with what only the compiler needs to know of it.
type draft struct {
	set      *ruleSet
	id       int // its place among the drafts
	traits   traits
	size     int // of its rules' lines, in bytes
	groups   []*Group
	patterns []pattern
	noindex  []pattern
}

func compile(text string) (*File, error) {
	// Even a text that is only a broken byte order mark has one line.
	c := compiler{file: &File{text: text, lines: 1}, byNames: map[string]*draft{}, merged: map[string]*draft{}}
	c.rules = make([]candidate, 0, len(text)/24) // A real rule is seldom shorter.
	for l := range syntax.Lines(text) {
		c.read(l)
	}
	c.numberRules()
	for i := range c.blocks {
		c.join(&c.blocks[i])
	}
	c.builder.nodes = make([]node, 0, len(c.rules)*3/2) // Real files need about this many.
	for _, d := range c.drafts {
		c.build(d)
		c.file.sets = append(c.file.sets, d.set)
	}
	for _, g := range c.file.groups {
		if err := c.giveSets(g); err != nil {
			return nil, err
		}
	}
	c.file.trie = c.builder.finish()
	c.file.noindex = newNoindex(c.drafts)
	return c.file, nil
}

func (c *compiler) read(l syntax.Line) {
	c.file.lines = l.Number
	if l.Block == 0 {
		return
	}
	if l.Block > len(c.blocks) {
		c.blocks = append(c.blocks, block{rules: span{uint32(len(c.rules)), uint32(len(c.rules))}})
	}
	b := &c.blocks[l.Block-1]
	switch {
	case l.Field == syntax.UserAgent:
		if name := Name(l.Value); name != "" {
			b.names = append(b.names, name)
		}
	case l.Field == syntax.CrawlDelay:
		if delay, ok := syntax.ParseDelay(l.Value); ok && b.delayLine == 0 {
			b.delay, b.delayLine = delay, int32(l.Number)
		}
	case effectOf(l) != None:
		c.readRule(b, l)
	}
}

func (c *compiler) readRule(b *block, l syntax.Line) {
	c.file.numRules++
	if b.excerpt.firstLine == 0 {
		b.excerpt = excerpt{span{start: uint32(l.End - len(l.Text))}, uint32(l.Number)}
	}
	b.excerpt.text.end = uint32(l.End)
	b.size += len(l.Text)
	b.traits |= traitsOf(Rule{Effect: effectOf(l), Pattern: l.Value})

	switch effectOf(l) {
	case Noindex:
		b.noindex = append(b.noindex, patternsOf(l.Value)...)
	case Allow:
		c.addRule(l, l.Value)
		if folder := indexFolder(l.Value); folder != "" {
			c.addRule(l, folder)
		}
	default:
		c.addRule(l, l.Value)
	}
	b.rules.end = uint32(len(c.rules))
}

// addRule makes the rule on a line match by the pattern text.
func (c *compiler) addRule(l syntax.Line, text string) {
	normal, length := normalRule(text)
	rank := 2 * uint32(length)
	if effectOf(l) == Allow {
		rank++
	}
	c.rules = append(c.rules, candidate{normal: normal, entry: newEntry(l), rank: rank})
}

// numberRules gives the higher number to the rule with the higher rank, and then
// to the earlier one. A search can then choose between rules without loading them.
func (c *compiler) numberRules() {
	order := make([]uint64, len(c.rules))
	for i, rule := range c.rules {
		order[i] = uint64(rule.rank)<<32 | uint64(math.MaxUint32-uint32(i))
	}
	slices.Sort(order)
	c.file.rules = make([]entry, 1+len(order))
	for place, key := range order {
		i, id := math.MaxUint32-uint32(key), ruleID(place+1)
		c.rules[i].id = id
		c.file.rules[id] = c.rules[i].entry
	}
}

// join adds a block to the set for its names.
func (c *compiler) join(b *block) {
	d := c.draftFor(b.names)
	if b.excerpt.firstLine != 0 {
		d.set.excerpts = append(d.set.excerpts, b.excerpt)
	}
	d.patterns = slices.Grow(d.patterns, int(b.rules.end-b.rules.start))
	for _, rule := range c.rules[b.rules.start:b.rules.end] {
		d.patterns = appendPatterns(d.patterns, rule.normal, rule.id)
	}
	d.noindex = append(d.noindex, b.noindex...)
	d.size += b.size
	d.traits |= b.traits
	for _, g := range d.groups {
		if g.delayLine == 0 {
			g.delay, g.delayLine = b.delay, b.delayLine
		}
	}
}

func (c *compiler) draftFor(names []string) *draft {
	key := make([]byte, 0, 64)
	for _, name := range names {
		key = append(ascii.AppendLower(key, name), '\n')
	}
	if d := c.byNames[string(key)]; d != nil {
		return d
	}
	d := &draft{set: new(ruleSet), id: len(c.drafts)}
	c.byNames[string(key)] = d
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
	if name == Wildcard {
		f.wildcard = g
		return g
	}
	if f.byName == nil {
		f.byName = ascii.Map[*Group]{}
	}
	f.byName.Set(name, g)
	f.longest = max(f.longest, len(name))
	return g
}

// build makes the draft's set ready for lookups.
func (c *compiler) build(d *draft) {
	d.set.gate = newGate(d.patterns, &c.builder.table)
	d.set.root = c.builder.add(d.patterns)
}
