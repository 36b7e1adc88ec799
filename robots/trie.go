package robots

// Rules are matched with a radix trie in which "*" and "$" are edges of their
// own. "/a/", "/a/b", "/*.gif$" and "/*.pdf" become:
//
//	root ─┬─ star ── "." ─┬─ "gif" ── end•
//	      │               └─ "pdf"•
//	      └─ "a/"• ── "b"•
//
// A lookup follows literal edges as far as the URL leads. At a star it tries
// the edges below from each later position of the URL, so all rules that share
// the star share one pass.
//
// The leftmost way to reach a star leaves the most URL for what follows, so a
// star is entered only once, where backtracking would be exponential.

import "math/bits"

// A trie holds the nodes below one or more roots. Nodes hold indexes, not
// pointers, which keeps them small and costs the garbage collector nothing.
type trie struct {
	nodes       []node
	labels      string
	filters     []*filter
	nestedStars int // how many stars stand below another star
}

// A ruleID stands for a rule. Of two rules that match, the one with the higher
// number wins, so a search can choose without loading them. Zero is no rule.
type ruleID uint64

// newRuleID ranks a longer rule first, then an Allow, and then the earlier one.
// index is the rule's place in File.rules.
func newRuleID(length int, effect Effect, index uint32) ruleID {
	rank := 2 * ruleID(length)
	if effect == Allow {
		rank++
	}
	return rank<<32 | ruleID(^index)
}

func (id ruleID) index() uint32 { return ^uint32(id) }

// A node ends a literal or is a star. The two kinds share fields, so that a node takes 32 bytes.
type node struct {
	edges [3]uint32 // a bit for each byte that leads to a child, from star to "~"
	first uint32    // the children are adjacent, in the order of those bytes

	// For a literal, id is the best rule whose pattern ends here. For a star
	// below another star, it is the star's number. Otherwise it is zero.
	id ruleID

	// The label is the literal between the edge and here. A star's label holds
	// the further literals that all its patterns have, each followed by a star.
	start  uint32 // in trie.labels
	length uint16

	filter uint8 // a star's place in trie.filters, counted from 1; zero if it looks for one literal
}

func (t *trie) label(n *node) string { return t.labels[n.start:][:n.length] }

func (n *node) addEdge(c byte) { n.edges[(c-star)/32] |= 1 << ((c - star) % 32) }

// hasEdge takes only a byte of a key, or of a URL in normal form.
func (n *node) hasEdge(c byte) bool { return n.edges[(c-star)/32]>>((c-star)%32)&1 != 0 }

// branches reports whether n has an edge other than a star.
func (n *node) branches() bool { return n.edges[0]>>1|n.edges[1]|n.edges[2] != 0 }

func (n *node) children() int { return n.edgesBefore('~' + 1) }

// child returns the index of the child for c, which must have an edge.
func (n *node) child(c byte) int { return int(n.first) + n.edgesBefore(c) }

func (n *node) edgesBefore(c byte) int {
	const lowBits = 64
	i := uint(c - star)
	low := uint64(n.edges[0]) | uint64(n.edges[1])<<32
	return bits.OnesCount64(low&(1<<i-1)) + bits.OnesCount64(uint64(n.edges[2])&(1<<(max(i, lowBits)-lowBits)-1))
}
