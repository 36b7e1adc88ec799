package agent

import (
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// A scanner cuts a header into words and addresses, and passes over versions
// and punctuation. It gives four words and an address for
//
//	Mozilla/5.0 (compatible; Quartz Spider 2.1; +https://quartz.example/)
//
// Headers do not keep to RFC 9110, so nothing is an error: a comment may stay
// open, and any byte that cannot be in a name separates names.
type scanner struct {
	text       string
	start, end int  // the current token
	pos        int  // where the search for the next one starts
	depth      int  // how many comments are open
	gap        gap  // what came between the previous token and this one
	isAddress  bool // the token is a URL or an e-mail address
}

// A gap is the strongest separator between two tokens.
type gap uint8

const (
	space  gap = iota // the two may be words of one name
	pause             // a version, or punctuation such as a dash
	clause            // a semicolon, a comma, a tab or a bracket
)

// Classes of bytes. Those from inner up can be in a word.
const (
	other = iota
	blank
	separator
	opener
	closer
	inner // cannot start a word
	digit
	letter
)

var classes = func() (table [256]uint8) {
	for class, members := range [...]string{
		blank: " ", separator: ";,\"<>\t", opener: "([{", closer: ")]}", inner: ".-_!'&%", digit: "0123456789",
	} {
		for _, c := range []byte(members) {
			table[c] = uint8(class)
		}
	}
	for c := range table {
		if c >= 0x80 || isLower(byte(c)) || isUpper(byte(c)) {
			table[c] = letter
		}
	}
	return table
}()

// next moves to the next token, and reports whether there is one.
func (s *scanner) next() bool {
	text, between := s.text, space
	for i := s.pos; i < len(text); {
		switch classes[text[i]] {
		case letter, digit:
			end := wordEnd(text, i)
			taken := s.take(i, end)
			if taken {
				s.gap = between
				return true
			}
			i, between = end, max(between, pause)
			continue
		case blank:
		case opener:
			s.depth++
			between = clause
		case closer:
			s.depth = max(s.depth-1, 0)
			between = clause
		case separator:
			between = clause
		default:
			between = max(between, pause)
		}
		i++
	}
	return false
}

// take makes text[start:end] the current token, unless it is a version.
func (s *scanner) take(start, end int) bool {
	word := s.text[start:end]
	if classes[word[0]] == digit && s.at(start-1) == '/' {
		return false
	}
	if startsAddress(s.text[:start], word, s.text[end:]) {
		for end < len(s.text) && (classes[s.text[end]] == other || classes[s.text[end]] >= inner) {
			end++
		}
		s.start, s.end, s.pos, s.isAddress = start, end, end, true
		return true
	}
	if isVersion(word) && s.at(end) != '/' { // 008/0.83 is a crawler.
		return false
	}
	s.start, s.end, s.pos, s.isAddress = start, start+len(trimVersion(word)), end, false
	return true
}

// continuesAs reports whether the header has all of name where the word starts.
func (s *scanner) continuesAs(name string) bool {
	end := s.start + len(name)
	return end <= len(s.text) && classes[s.at(end)] < digit && ascii.EqualFold(s.text[s.start:end], name)
}

// extendTo makes name, which starts where the word does, the current word.
func (s *scanner) extendTo(name string) {
	s.end = s.start + len(name)
	s.pos = s.end
}

func (s *scanner) token() string { return s.text[s.start:s.end] }

// versioned reports whether the word is written as a product: Name/1.0.
func (s *scanner) versioned() bool { return s.at(s.pos) == '/' }

// isValue reports whether the word stands where a version would: Build/KOT49H.
func (s *scanner) isValue() bool { return s.at(s.start-1) == '/' }

// isLabel reports whether the word introduces a value, as in "agent: Acme".
func (s *scanner) isLabel() bool { return s.at(s.pos) == ':' }

// followsLabel reports whether the token is such a value.
func (s *scanner) followsLabel() bool {
	return s.at(s.start-1) == ':' || s.at(s.start-1) == ' ' && s.at(s.start-2) == ':'
}

// hasPlus reports whether the token has the sign that bots put before their address.
func (s *scanner) hasPlus() bool { return s.at(s.start-1) == '+' }

// isMarkedAsContact reports whether the address is for mail, or has a plus sign.
func (s *scanner) isMarkedAsContact() bool { return s.hasPlus() || strings.Contains(s.token(), "@") }

// isBareAddress reports whether the address is only a host and a path.
func (s *scanner) isBareAddress() bool {
	return !s.isMarkedAsContact() && !strings.Contains(s.token(), ":/") && !startsWithWWW(s.token())
}

// at returns text[i], or 0 outside the text.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func wordEnd(text string, i int) int {
	for i < len(text) && classes[text[i]] >= inner {
		i++
	}
	return i
}

// startsAddress reports whether word, between before and rest, starts a URL or
// an e-mail address. A bare domain does not: some clients are called by theirs.
func startsAddress(before, word, rest string) bool {
	if strings.HasSuffix(before, " +") && strings.Contains(word, ".") {
		return true
	}
	if startsWithWWW(word) {
		return true
	}
	if len(rest) < 3 {
		return false
	}
	switch rest[0] {
	case ':':
		return rest[1] == '/' || ascii.EqualFold(word, "mailto")
	case '@':
		return classes[rest[1]] == letter // A version follows in android@101.0.
	case '+':
		return strings.HasPrefix(rest[wordEnd(rest, 1):], "@")
	case '/':
		return isLower(rest[1]) && isLower(rest[2]) && strings.Contains(word, ".") && !strings.Contains(word, "_")
	}
	return false
}

func startsWithWWW(word string) bool {
	return len(word) > len("www.") && ascii.HasPrefixFold(word, "www.")
}

// splitAddress returns the host of a URL and its path, or the host of an
// e-mail address and its mailbox.
func splitAddress(address string) (host, rest string) {
	if _, after, ok := strings.Cut(address, "://"); ok {
		address = after
	}
	host, path, hasPath := strings.Cut(address, "/")
	if mailbox, domain, ok := strings.Cut(host, "@"); ok && !hasPath {
		return domain, mailbox
	}
	return host, path
}

// isVersion reports whether word is like 7, v2, 10_15_7 or 1.2e, and unlike
// 360Spider or 50.nu.
func isVersion(word string) bool {
	i := 0
	if ascii.LowerByte(word[0]) == 'v' {
		i++
	}
	digits := i
	for i < len(word) && classes[word[i]] == digit {
		i++
	}
	return i > digits && (i == len(word) || classes[word[i]] == inner && (i+1 == len(word) || classes[word[i+1]] == digit))
}

// trimVersion drops closing punctuation and an attached version, as in
// larbin_2.6.3. A number without a dot is part of the name, as in Win64.
func trimVersion(word string) string {
	end := len(word)
	for i := end - 1; i > 0 && classes[word[i]] != letter; i-- {
		if word[i] == '.' {
			end = i
		}
	}
	if end < len(word)-1 {
		for end > 1 && classes[word[end-1]] == digit {
			end--
		}
	}
	for classes[word[end-1]] == inner && word[end-1] != '!' {
		end--
	}
	return word[:end]
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
