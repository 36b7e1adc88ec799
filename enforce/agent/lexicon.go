package agent

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// A term is a word, or a name of several words, that means something.
type term struct {
	text   string
	traits traits
	client *Client
	longer []*term // names of several words that start with this word, longest first
}

// A lexicon holds terms by their text, in any case.
type lexicon struct {
	terms   ascii.Map[*term]
	longest int // No longer text is looked up, so a huge word costs nothing.

	// seed is secret, so no client can aim at the hash of another header.
	seed maphash.Seed
}

func newLexicon() *lexicon { return &lexicon{terms: ascii.Map[*term]{}, seed: maphash.MakeSeed()} }

// knownTerms returns the word lists and the catalogue.
var knownTerms = sync.OnceValue(func() *lexicon {
	l := newLexicon()
	for meaning, list := range words {
		for word := range strings.FieldsSeq(list) {
			l.define(word).traits |= meaning
		}
	}
	for c := range Clients() {
		t := l.define(c.Name)
		t.client = c
		t.traits |= stemsIn(c.Name) &^ browserWord
		if c.distinct || t.traits.has(calledBot) {
			t.traits |= distinct
		}
		if c.Purpose == App {
			t.traits |= program
		}
	}
	return l
})

// define returns the term for text, which it adds if need be.
func (l *lexicon) define(text string) *term {
	if t := l.entry(text); t != nil {
		return t
	}
	t := &term{text: text}
	l.terms.Set(text, t)
	l.longest = max(l.longest, len(text))
	if word, _, ok := strings.Cut(text, " "); ok {
		first := l.define(word)
		first.longer = append(first.longer, t)
		slices.SortFunc(first.longer, func(a, b *term) int { return len(b.text) - len(a.text) })
	}
	return t
}

// entry returns the term for text, even if that only starts longer names, or
// nil. A nil lexicon is empty.
func (l *lexicon) entry(text string) *term {
	if l == nil || len(text) > l.longest {
		return nil
	}
	return l.terms.Get(text)
}

// get returns the term for text, or nil.
func (l *lexicon) get(text string) *term { return l.entry(text).defined() }

// at returns the longest term that starts with the scanner's word, and extends
// the word to cover it. It returns nil if there is none.
func (l *lexicon) at(s *scanner) *term {
	t := l.entry(s.token())
	if t == nil {
		return nil
	}
	for _, name := range t.longer {
		if s.continuesAs(name.text) {
			s.extendTo(name.text)
			return name
		}
	}
	return t.defined()
}

// defined returns nil for a word that only starts longer names.
func (t *term) defined() *term {
	if t == nil || t.traits == 0 && t.client == nil {
		return nil
	}
	return t
}

// family returns the crawler or service of which name is a hyphenated variant,
// or nil. SemrushBot-XY is a variant of SemrushBot, but SemrushBot-like and
// SemrushBot-app are not. stems are the traits of the stems in name.
func (l *lexicon) family(name string, stems traits) *term {
	if stems.has(mention | appName) {
		return nil
	}
	for i := strings.LastIndexByte(name, '-'); i >= 0; i = strings.LastIndexByte(name[:i], '-') {
		if t := l.get(name[:i]); t != nil && t.hasVariant(stems) {
			return t
		}
	}
	return nil
}

// hasVariant reports whether t can be the family of a word with these stems.
func (t *term) hasVariant(stems traits) bool {
	if t.traits.has(listed) || t.client.is(Service) {
		return true
	}
	// Blocking a company's crawler must not block its service, such as Acme-Webhooks.
	isService := (stems &^ t.traits).has(serves)
	return t.client.is(Crawler) && (!isService || t.client.Purpose == Search)
}
