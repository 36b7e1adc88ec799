package agent

import (
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// A stem is a run of letters that gives traits to any word that holds it.
type stem struct {
	text       string
	traits     traits
	startsPart bool
	endsPart   bool
	endsWord   bool
}

// stemsByStart holds the stems by the places of their first two letters in the alphabet.
var stemsByStart = func() (index [32][32][]stem) {
	for meaning, patterns := range stems {
		for pattern := range strings.FieldsSeq(patterns) {
			s := stem{traits: meaning}
			s.text, s.startsPart = strings.CutPrefix(pattern, "<")
			s.text, s.endsPart = strings.CutSuffix(s.text, ">")
			s.text, s.endsWord = strings.CutSuffix(s.text, "$")
			list := &index[s.text[0]%32][s.text[1]%32]
			*list = append(*list, s)
		}
	}
	return index
}()

// stemsIn returns the traits of all the stems in a word or an address.
func stemsIn(text string) traits {
	var found traits
	for i := range len(text) - 1 {
		for _, s := range stemsByStart[text[i]%32][text[i+1]%32] {
			if ascii.HasPrefixFold(text[i:], s.text) && s.fits(text, i) {
				found |= s.traits
			}
		}
	}
	if found.has(notBot | appName) {
		found &^= calledBot | crawls
	}
	if found.has(calledBot | crawls) {
		found &^= browserWord // BrowserBot is no browser.
	}
	return found
}

// fits reports whether the stem, which text has at start, may stand in that place.
func (s stem) fits(text string, start int) bool {
	end := start + len(s.text)
	return (!s.startsPart || isBoundary(text, start)) &&
		(!s.endsPart || isBoundary(text, end)) &&
		(!s.endsWord || end == len(text) || classes[text[end]] != letter)
}

// isBoundary reports whether a part of a word starts or ends before text[i].
// The parts of RSSFeedBot-v2 are RSS, Feed, Bot and v.
func isBoundary(text string, i int) bool {
	if i == 0 || i == len(text) || classes[text[i-1]] != letter || classes[text[i]] != letter {
		return true
	}
	return isUpper(text[i]) && (isLower(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
}
