package robots

// A name can stand in many sets, and a lookup searches the trie of each. So a
// group keeps its largest sets, which other groups may share, and gets one
// more set with a copy of all its other rules.

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// maxSets is how many sets a group has at most.
const maxSets = 4

// giveSets gives a group the sets that have its name.
func (c *compiler) giveSets(g *Group) error {
	drafts := c.draftsOf[g.index]
	if len(drafts) > maxSets {
		slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(len(b.patterns), len(a.patterns)) })
		rest, err := c.merge(drafts[maxSets-1:])
		if err != nil {
			return err
		}
		drafts = append(drafts[:maxSets-1], rest)
	}
	for i, d := range drafts {
		g.kinds |= d.kinds
		g.sets[i] = d.set
	}
	return nil
}

// merge returns one set with the rules of several. Names that stand in the same
// sets share it.
func (c *compiler) merge(drafts []*draft) (*draft, error) {
	var key []byte
	for _, d := range drafts {
		key = binary.AppendUvarint(key, uint64(d.id))
	}
	if all := c.merged[string(key)]; all != nil {
		return all, nil
	}
	all := &draft{set: new(ruleSet)}
	for _, d := range drafts {
		c.copied += d.size
		if c.copied > MaxSize {
			return nil, ErrTooComplex
		}
		all.kinds |= d.kinds
		all.patterns = append(all.patterns, d.patterns...)
		all.set.rules = append(all.set.rules, d.set.rules...)
	}
	c.build(all)
	c.merged[string(key)] = all
	return all, nil
}
