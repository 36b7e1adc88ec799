package syntax

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NoBreakSpace is what web pages and word processors put in place of a space.
const NoBreakSpace = "\u00a0"

// Decode returns a file as it is read: without a byte order mark, with UTF-16
// decoded, and with plain spaces for no-break ones.
func Decode(saved string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return "", fmt.Errorf("decoding: %w", err)
	}
	return strings.ReplaceAll(text, NoBreakSpace, " "), nil
}

// IsForeign reports whether text has lines besides comments, and none of them
// has a known field or looks like a rule with a misspelt one.
func IsForeign(text string) bool {
	foreign := false
	for l := range Lines(text) {
		if l.Field > Unknown || l.looksLikeRule() {
			return false
		}
		foreign = foreign || l.Field == Unknown
	}
	return foreign
}

// IsHTML reports whether text starts with markup and has no real group.
func IsHTML(text string) bool {
	if !StartsWithMarkup(text) {
		return false
	}
	for l := range Lines(text) {
		if l.Block > 0 && l.isPlainlyMeant() {
			return false
		}
	}
	return true
}

// StartsWithMarkup reports whether text starts as a web page does.
func StartsWithMarkup(text string) bool { return strings.HasPrefix(TrimSpace(text), "<") }

// isPlainlyMeant tells a line of a real group from one of a page's script, such as "userAgent: ua,".
func (l Line) isPlainlyMeant() bool {
	switch l.Field {
	case UserAgent:
		return strings.HasPrefix(l.Value, "*")
	case CrawlDelay:
		_, ok := ParseDelay(l.Value)
		return ok
	case Allow, Disallow, Noindex:
		return IsPath(l.Value)
	}
	return false
}
