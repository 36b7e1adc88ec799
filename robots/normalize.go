package robots

import (
	"encoding/hex"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// Normalize returns a path and query in the form in which rules are compared
// with it. Escaped letters, digits and "-._~*$" are decoded; spaces, control
// characters and bytes outside ASCII are escaped; hex is in upper case. Other
// characters stay as they are, because "/" and "%2F" are not the same.
//
// Matching normalises by itself; this is for callers who compare URLs.
func Normalize(target string) string {
	if isNormal(target) {
		return target
	}
	// Most URLs with an escape have the normal form too, and then nothing is allocated.
	var buf [512]byte
	normal := appendNormal(buf[:0], target)
	if string(normal) == target {
		return target
	}
	return string(normal)
}

// A class says what normal form does with a byte.
type class uint8

const (
	kept    class = iota // as it is written, escaped or not
	decoded              // always plain
	escaped              // always escaped
	percent              // as kept, but it may start an escape
)

var classes = func() (table [256]class) {
	for i := range table {
		switch c := ascii.LowerByte(byte(i)); {
		case c == '%':
			table[i] = percent
		case c <= ' ' || c > '~':
			table[i] = escaped
		case 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~*$", c) >= 0:
			table[i] = decoded
		}
	}
	return table
}()

// isNormal is true only if normalising would change nothing.
func isNormal(s string) bool {
	var found class
	for i := range len(s) {
		found |= classes[s[i]]
	}
	return found < escaped
}

func appendNormal(dst []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	done := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if classes[c] < escaped {
			continue
		}
		dst = append(dst, s[done:i]...)
		escape := c != '%'
		if c == '%' && i+2 < len(s) {
			var value [1]byte
			if _, err := hex.Decode(value[:], []byte(s[i+1:i+3])); err == nil {
				c, i = value[0], i+2
				escape = classes[c] != decoded
			}
		}
		done = i + 1
		if escape {
			dst = append(dst, '%', digits[c>>4], digits[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, s[done:]...)
}
