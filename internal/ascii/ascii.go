// Package ascii ignores the case of ASCII letters, as HTTP and robots.txt do.
// Package strings follows Unicode, where the Kelvin sign is a "k" and a change
// of case can change the length of a text.
package ascii

// LowerByte returns c in lower case.
func LowerByte(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// toLower puts text in lower case, and returns it.
func toLower(text []byte) []byte {
	for i, c := range text {
		text[i] = LowerByte(c)
	}
	return text
}

// Lower returns s in lower case.
func Lower(s string) string { return string(toLower([]byte(s))) }

// HasPrefixFold reports whether s starts with prefix, in any case.
func HasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if LowerByte(s[i]) != LowerByte(prefix[i]) {
			return false
		}
	}
	return true
}

// EqualFold reports whether a and b differ only in case.
func EqualFold(a, b string) bool { return len(a) == len(b) && HasPrefixFold(a, b) }

// A Map is a map whose keys have no case. It holds them in lower case.
type Map[V any] map[string]V

// Get returns the value for key, or the zero value. It does not allocate for a
// key as short as a name.
func (m Map[V]) Get(key string) V {
	var buffer [64]byte
	return m[string(toLower(append(buffer[:0], key...)))]
}

// Set stores the value for key.
func (m Map[V]) Set(key string, value V) { m[Lower(key)] = value }
