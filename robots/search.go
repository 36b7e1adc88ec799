package robots

import "strings"

// The work of a search grows with the length of the URL times the number of
// stars that it reaches, and the sender chooses the URL. So the work is counted
// in steps, each about as costly as a filter's reading of one byte, and limited.
// The costliest 16 KB URLs that are known for real files take under half the limit.
const (
	maxSteps     = 1 << 22
	stepsPerNode = 12
)

// A search is the state of one lookup.
type search struct {
	*trie
	best    ruleID
	steps   int    // no star is searched further once this passes maxSteps
	entered bitSet // the nested stars that it has entered
	matched bitSet // every rule that has matched; nil if only the best is wanted
}

func (t *trie) newSearch() search { return search{trie: t, entered: newBitSet(t.nestedStars)} }

// asKey returns a target in the form of a pattern's key.
func asKey(target string) string { return strings.TrimPrefix(Normalize(target), "/") }

// reset makes s ready for another lookup. Clearing its memory counts as work.
func (s *search) reset() {
	clear(s.entered)
	s.best, s.steps = 0, len(s.entered)
}

func (s *search) found(rule ruleID) {
	s.best = max(s.best, rule)
	if s.matched != nil {
		s.matched.add(uint32(rule))
	}
}

// walk follows literal edges, starting with the label of n.
func (s *search) walk(n *node, rest string) {
	for {
		s.steps += stepsPerNode + int(n.length)/16
		if n.length > 0 && !strings.HasPrefix(rest, s.label(n)) {
			return
		}
		rest = rest[n.length:]
		s.found(n.id)
		if rest == "" {
			if n.hasEdge(end) {
				s.found(s.nodes[n.child(end)].id)
			}
			return
		}
		if n.hasEdge(star) {
			s.enter(&s.nodes[n.first], rest)
		}
		if !n.hasEdge(rest[0]) {
			return
		}
		n, rest = &s.nodes[n.child(rest[0])], rest[1:]
	}
}

// enter lets the star at n take each length of rest in turn.
func (s *search) enter(n *node, rest string) {
	if n.id != 0 {
		if s.entered.has(uint32(n.id)) {
			return
		}
		s.entered.add(uint32(n.id))
	}
	if s.steps > maxSteps {
		return
	}

	for literals := s.label(n); literals != ""; {
		var literal string
		literal, literals, _ = strings.Cut(literals, string(star))
		i := s.index(rest, literal)
		if i < 0 {
			return
		}
		rest = rest[i+len(literal):]
	}
	if n.filter == 0 {
		s.findOne(&s.nodes[n.first], rest)
		return
	}
	f := s.filters[n.filter-1]
	s.steps += len(rest)
	for s.steps <= maxSteps {
		i := f.index(rest)
		if i < 0 {
			return
		}
		s.steps += stepsPerNode
		if n.hasEdge(rest[i]) {
			s.walk(&s.nodes[n.child(rest[i])], rest[i+1:])
		}
		rest = rest[i+1:]
	}
}

// findOne walks from each place in rest that has the literal of a star's only child.
func (s *search) findOne(child *node, rest string) {
	literal := s.labels[child.start-1:][:1+int(child.length)]
	// If nothing but a star follows, a later place cannot match more than the first.
	once := !child.branches()
	for s.steps <= maxSteps {
		i := s.index(rest, literal)
		if i < 0 {
			return
		}
		rest = rest[i+1:]
		s.walk(child, rest)
		if once {
			return
		}
	}
}

// index is [strings.Index], with its steps counted.
func (s *search) index(text, literal string) int {
	const longLiteral = 32 // For one that is longer, Index may fall back on a slower algorithm.
	i := strings.Index(text, literal)
	read := len(text)
	if i >= 0 {
		read = i + len(literal)
	}
	if len(literal) > longLiteral {
		read *= 4
	}
	s.steps += stepsPerNode + read
	return i
}
