package robots

import "math"

// A filter finds, in one pass with few branches, the places in a URL where one
// of the literals after a star may start. It goes by their first four bytes,
// with the shift-or algorithm.
//
// The literals are sorted into seven buckets. Byte k of filter[c] has the bits
// of the buckets in which no literal can have c at index k. The lowest bit of
// each byte is no bucket; see plainBit.
type filter [128]uint32

const (
	filterWidth = 4
	allDead     = 0xff << (8 * (filterWidth - 1)) // no bucket fits the last four bytes
	plainBit    = 1                               // set in filter[c] unless normal form may change c
)

// newFilter returns the filter for patterns whose literals begin at start.
func newFilter(patterns []pattern, start int) filter {
	var f filter
	var anything uint32
	for _, p := range patterns {
		literal := p.key[start:]
		length := 1
		for length < min(len(literal), filterWidth) && literal[length] > end {
			length++
		}
		// A short literal accepts any bytes after it, so it must not share with long ones.
		bucket := uint32(1) << length
		if length == filterWidth {
			bucket <<= (literal[0] + literal[1]) % 4
		}
		for k := range filterWidth {
			if k < length {
				f[literal[k]] |= bucket << (8 * k)
			} else {
				anything |= bucket << (8 * k)
			}
		}
	}
	for c := range f {
		f[c] = ^(f[c] | anything)
		if classes[c] >= escaped {
			f[c] &^= plainBit
		}
	}
	return f
}

// widen makes f pass all that other passes too.
func (f *filter) widen(other *filter) {
	for c := range f {
		f[c] &= other[c]
	}
}

// step reads one more byte. Byte k of dead has the buckets that do not fit the last k+1 bytes.
func (f *filter) step(dead uint32, c byte) uint32 { return dead<<8 | f[c&127] }

// index returns the first place in s at which a literal may start, or -1.
func (f *filter) index(s string) int {
	const behind = filterWidth - 1
	dead := ^uint32(0)
	for i := range len(s) {
		dead = f.step(dead, s[i])
		if dead < allDead {
			return i - behind
		}
	}
	// Only short literals can start this near the end, and those accept any byte.
	for i := range behind {
		dead = f.step(dead, 0)
		if dead < allDead {
			return len(s) + i - behind
		}
	}
	return -1
}

// rulesOut reports whether s is in normal form and no literal can start in it.
// It answers both in one pass, and no branch depends on the bytes.
func (f *filter) rulesOut(s string) bool {
	dead, always := ^uint32(0), ^uint32(0)
	var bytes byte
	for i := range len(s) {
		dead = f.step(dead, s[i])
		always &= dead
		bytes |= s[i]
	}
	for range filterWidth - 1 {
		dead = f.step(dead, 0)
		always &= dead | plainBit
	}
	return always >= allDead && always&plainBit != 0 && bytes < 128
}

// A filterTable holds the filters of a file. They are large, so equal ones are
// kept once. When the table is full, its last filter is widened to serve the rest.
type filterTable struct {
	filters []*filter
	places  map[filter]uint8
}

// add returns the place, counted from 1, of a filter that passes all that f passes.
func (t *filterTable) add(f filter) uint8 {
	if place, ok := t.places[f]; ok {
		return place
	}
	if len(t.filters) == math.MaxUint8 {
		t.filters[math.MaxUint8-1].widen(&f)
		return math.MaxUint8
	}
	if t.places == nil {
		t.places = map[filter]uint8{}
	}
	t.filters = append(t.filters, new(f))
	t.places[f] = uint8(len(t.filters))
	return uint8(len(t.filters))
}
