// Package safetext makes text from a request, a file or a log safe to show and to keep.
package safetext

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable escapes what a terminal would take as a command, and what changes the direction of text.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// Clip returns text if it has at most n bytes, and else its start and "...".
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n] + "..."
}
