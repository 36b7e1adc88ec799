package robots

import (
	"math"
	"slices"
	"strings"
)

// A trieBuilder adds sets of patterns to a trie.
type trieBuilder struct {
	trie
	newLabels []byte
	table     filterTable
	depth     int // how many stars stand above the node that is being built
}

// add builds a trie of the patterns, and returns its root. It sorts them.
func (b *trieBuilder) add(patterns []pattern) node {
	if len(patterns) == 0 {
		return node{}
	}
	slices.SortFunc(patterns, func(a, b pattern) int { return strings.Compare(a.key, b.key) })
	return b.literal(patterns, 0)
}

// literal builds the node for the literal that sorted patterns share from start.
func (b *trieBuilder) literal(patterns []pattern, start int) node {
	label, _, _ := strings.Cut(strings.TrimSuffix(sharedKey(patterns, start), string(end)), string(star))
	return b.node(label, patterns, start+len(label))
}

// star builds the node for the star that sorted patterns have before start.
func (b *trieBuilder) star(patterns []pattern, start int) node {
	label := sharedKey(patterns, start)
	label = label[:strings.LastIndexByte(label, star)+1]
	stop := start + len(label)

	// The first edge is stored too. If it is the only one, it stands just before
	// its child's label, and a search can look for both as one string.
	b.depth++
	n := b.node(patterns[0].key[start:stop+1], patterns, stop)
	b.depth--
	n.length = uint16(len(label))
	// A short literal, such as the slash of "/*/a" and "/*/b", is in most URLs.
	if child := &b.nodes[n.first]; n.children() > 1 || child.children() > 1 && child.length < filterWidth-1 {
		n.filter = b.table.add(newFilter(patterns, stop))
	}
	if b.depth > 0 {
		b.nestedStars++
		n.id = ruleID(b.nestedStars)
	}
	return n
}

// node builds a node and all below it, for sorted patterns that agree up to stop.
func (b *trieBuilder) node(label string, patterns []pattern, stop int) node {
	n := node{first: uint32(len(b.nodes)), start: uint32(len(b.newLabels)), length: uint16(len(label))}
	b.newLabels = append(b.newLabels, label...)
	for ; len(patterns) > 0 && len(patterns[0].key) == stop; patterns = patterns[1:] {
		n.id = max(n.id, patterns[0].rule)
	}
	for _, p := range patterns {
		n.addEdge(p.key[stop])
	}
	b.nodes = append(b.nodes, make([]node, n.children())...)

	for i := n.first; len(patterns) > 0; i++ {
		var below []pattern
		var child node
		below, patterns = cutEdge(patterns, stop)
		if below[0].key[stop] == star {
			child = b.star(below, stop+1)
		} else {
			child = b.literal(below, stop+1)
		}
		b.nodes[i] = child
	}
	return n
}

// finish returns the trie without spare capacity.
func (b *trieBuilder) finish() trie {
	t := b.trie
	t.nodes, t.labels, t.filters = slices.Clone(b.nodes), string(b.newLabels), slices.Clone(b.table.filters)
	return t
}

// cutEdge splits off the leading patterns whose keys have the same byte at i.
func cutEdge(patterns []pattern, i int) (same, rest []pattern) {
	n := 1
	for n < len(patterns) && patterns[n].key[i] == patterns[0].key[i] {
		n++
	}
	return patterns[:n], patterns[n:]
}

// sharedKey returns what the keys of sorted patterns all go on with from
// start, or as much of that as a label holds.
func sharedKey(patterns []pattern, start int) string {
	shared, last := patterns[0].key[start:], patterns[len(patterns)-1].key[start:]
	shared = shared[:min(len(shared), math.MaxUint16)]
	if len(patterns) == 1 {
		return shared
	}
	return shared[:commonPrefix(shared, last)]
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
