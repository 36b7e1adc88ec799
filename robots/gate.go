package robots

// A gate shows, for most URLs, that no rule of a set but the one for "/" can
// match, without a walk through the trie. It may let through a URL that no rule
// matches, but it never stops one that a rule does match.
type gate struct {
	general ruleID    // the best rule for a URL that it stops
	stars   *filter   // for the keys that start with a star; nil if there are none
	short   uint64    // a bit for the first byte of each key whose literal is shorter than three bytes
	long    [8]uint64 // a bit for the hash of each other key's first three bytes
}

func newGate(patterns []pattern, filters *filterTable) (g gate) {
	var stars []pattern
	for _, p := range patterns {
		switch key := p.key; {
		case key == "":
			g.general = max(g.general, p.rule)
		case key[0] == star:
			stars = append(stars, p)
		case len(key) < 3 || key[1] <= end || key[2] <= end:
			g.short |= 1 << (key[0] % 64)
		default:
			bitSet(g.long[:]).add(hashStart(key[0], key[1], key[2]))
		}
	}
	if stars != nil {
		place := filters.add(newFilter(stars, 1))
		g.stars = filters.filters[place-1]
	}
	return g
}

// stops can judge only a target that starts with a slash and three bytes that
// normal form leaves as they are.
func (g *gate) stops(target string) bool {
	if len(target) < 4 || target[0] != '/' {
		return false
	}
	a, b, c := target[1], target[2], target[3]
	if classes[a]|classes[b]|classes[c] >= escaped || bitSet(g.long[:]).has(hashStart(a, b, c)) || g.short>>(a%64)&1 != 0 {
		return false
	}
	return g.stars == nil || g.stars.rulesOut(target[1:])
}

// hashStart is Fibonacci hashing to nine bits.
func hashStart(a, b, c byte) uint32 {
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16) * 0x9e3779b1 >> 23
}
