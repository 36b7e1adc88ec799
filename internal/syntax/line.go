// Package syntax reads the lines of a robots.txt. The compiler, the linter and
// the publisher all use it, so they cannot disagree about what a line means.
package syntax

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// TrainingToken is the name of the group that says whether pages may be used to
// train AI models (draft-kelley-aipref-training-preference-signal). No client
// has that name, so the group says nothing about fetching.
const TrainingToken = "__usage_ai-training"

// A Field is the meaning of the word before a line's colon.
type Field uint8

// The fields.
const (
	Blank   Field = iota // a blank line or a comment
	Unknown              // another word, or text with no field at all
	Sitemap
	Other // a field that is in use and has no meaning here, such as Comment
	UserAgent

	// The rest speak to the group that they stand in.
	Allow
	Disallow
	Noindex
	CrawlDelay
	ContentSignal
	ContentUsage
	OtherInGroup // such as Clean-param
	NumFields
)

// SpeaksToGroup reports whether a line ends a run of User-agent lines. To Google
// only Allow and Disallow do, but crawlers that know the other fields disagree,
// and their reading denies less.
func (f Field) SpeaksToGroup() bool { return f >= Allow }

// spellings holds what a key may start with. Google knows the same mistakes.
var spellings = [...]struct {
	prefix string
	field  Field
}{
	{"disallow", Disallow},
	{"allow", Allow},
	{"user-agent", UserAgent},
	{"sitemap", Sitemap},
	{"noindex", Noindex},
	{"crawl-delay", CrawlDelay},
	{"useragent", UserAgent},
	{"user agent", UserAgent},
	{"dissallow", Disallow},
	{"dissalow", Disallow},
	{"disalow", Disallow},
	{"diasllow", Disallow},
	{"disallaw", Disallow},
	{"site-map", Sitemap},
}

// fieldOf returns the meaning of the word before a colon.
func fieldOf(key string) Field {
	for i := range spellings {
		if ascii.HasPrefixFold(key, spellings[i].prefix) {
			return spellings[i].field
		}
	}
	switch ascii.Lower(key) {
	case "content-signal":
		return ContentSignal
	case "content-usage":
		return ContentUsage
	case "clean-param", "request-rate", "visit-time", "host", "license":
		return OtherInGroup
	case "robot-version", "comment", "schemamap", "llms", "llms-txt":
		return Other
	}
	if ascii.HasPrefixFold(key, "acap-") {
		return Other
	}
	return Unknown
}

// A Line is one line of a file. A block is a run of User-agent lines and what stands under it.
type Line struct {
	Number     int
	Block      int    // the number of its block, counted from 1; 0 above the first
	Text       string // without its comment and outer spaces
	Field      Field
	Key, Value string
}

// Lines yields every line of text. A line ends in LF, CRLF or CR.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var number, block int
		inRun := false
		for chunk := range strings.Lines(text[markLength(text):]) {
			chunk = strings.TrimSuffix(strings.TrimSuffix(chunk, "\n"), "\r")
			for more := true; more; {
				var raw string
				raw, chunk, more = strings.Cut(chunk, "\r")
				l := readLine(raw)
				switch {
				case l.Field == UserAgent && !inRun:
					block++
					inRun = true
				case l.Field.SpeaksToGroup():
					inRun = false
				}
				number++
				l.Number, l.Block = number, block
				if !yield(l) {
					return
				}
			}
		}
	}
}

// markLength returns how much of a byte order mark text starts with. Google
// also skips one that is cut short.
func markLength(text string) int {
	mark := "\ufeff"
	for !strings.HasPrefix(text, mark) {
		mark = mark[:len(mark)-1]
	}
	return len(mark)
}

func readLine(raw string) Line {
	raw, _, _ = strings.Cut(raw, "#")
	l := Line{Text: TrimSpace(raw)}
	if l.Text == "" {
		return l
	}
	l.Field = Unknown
	key, value, ok := strings.Cut(l.Text, ":")
	if !ok {
		// A forgotten colon is forgiven when there are exactly two words.
		i := strings.IndexAny(l.Text, " \t")
		if i < 0 || strings.ContainsAny(TrimSpace(l.Text[i:]), " \t") {
			return l
		}
		key, value = l.Text[:i], l.Text[i:]
	}
	l.Key, l.Value = TrimSpace(key), TrimSpace(value)
	l.Field = fieldOf(l.Key)
	return l
}

// looksLikeRule reports whether the line is a word, a colon and a path, whatever the word.
func (l Line) looksLikeRule() bool {
	return strings.Contains(l.Text, ":") && IsKey(strings.ToLower(l.Key)) &&
		strings.HasPrefix(l.Value, "/") && !strings.HasPrefix(l.Value, "//") && !strings.ContainsAny(l.Value, " \t")
}

// IsKey reports whether word has only the characters that a key may have.
func IsKey(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_-.*") == ""
}

// IsPath reports whether the value of a rule can match a URL at all.
func IsPath(value string) bool { return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "*") }

// spaces holds only those of ASCII, as crawlers know no others.
const spaces = " \t\n\v\f\r"

// IsSpace reports whether crawlers take c for a space.
func IsSpace(c byte) bool { return strings.IndexByte(spaces, c) >= 0 }

// TrimSpace returns s without such spaces at its ends.
func TrimSpace(s string) string { return strings.Trim(s, spaces) }

// maxDelay keeps sums of delays far from overflow.
const maxDelay = 30 * 24 * time.Hour

// ParseDelay reads the value of a Crawl-delay line, which is in seconds.
func ParseDelay(value string) (time.Duration, bool) {
	seconds, err := strconv.ParseFloat(value, 64)
	if err != nil || strings.Trim(value, "0123456789.") != "" {
		return 0, false
	}
	return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second)), true
}
