package robots

import (
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// Name returns the name that the value of a User-agent line gives, or "" if
// it gives none: "Wget" for "Wget/1.6", "Wget*" and "Wget v1.6".
func Name(value string) string {
	if value == Wildcard || strings.HasPrefix(value, "* ") || strings.HasPrefix(value, "*\t") {
		return Wildcard
	}
	if i := strings.IndexFunc(value, endsName); i >= 0 {
		value = value[:i]
	}
	for {
		value = syntax.TrimSpace(value)
		i := strings.LastIndexByte(value, ' ')
		if i < 0 || !isVersion(value[i+1:]) {
			return value
		}
		value = value[:i]
	}
}

func endsName(r rune) bool {
	switch r {
	case '/', '(', ')', '[', ';', ',', ':', '*', '+', '@', '<':
		return true
	}
	return r < ' '
}

// isVersion knows "2", "1.20b", "v2" and "v.2.2".
func isVersion(word string) bool {
	word = strings.TrimLeft(word, "vV.")
	rest := strings.TrimLeft(word, "0123456789")
	return rest != word && (rest == "" || rest[0] == '.')
}

// GoogleName cuts a name as Google's parser does, at anything but a letter, a
// hyphen or an underscore.
func GoogleName(name string) string {
	for i := range len(name) {
		if c := ascii.LowerByte(name[i]); (c < 'a' || c > 'z') && c != '-' && c != '_' {
			return name[:i]
		}
	}
	return name
}
