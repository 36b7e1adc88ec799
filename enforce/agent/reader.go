package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// Reader identifies clients. The zero Reader knows the catalogue.
// A Reader is safe for concurrent use.
type Reader struct {
	crawlers *lexicon          // nil if it has none
	signers  map[Signer]string // the names of its own signers
}

// NewReader returns a Reader that also knows the given names as crawlers, even
// where they trail a browser's header or the catalogue has them as a tool or a
// service. It refuses a name that would turn people away or never match.
func NewReader(crawlers ...string) (Reader, error) {
	if len(crawlers) == 0 {
		return Reader{}, nil
	}
	r := Reader{crawlers: newLexicon()}
	for _, name := range crawlers {
		if IsBrowserName(name) || traitsOf(name).has(webView) {
			return Reader{}, fmt.Errorf("%q cannot name a crawler: people's browsers or apps send it", name)
		}
		t := r.crawlers.define(name)
		t.traits, t.client = listed, Lookup(name)

		id := r.parse(name + "/1.0")
		if id.Kind != Crawler || !ascii.EqualFold(id.names[0], name) || traitsOf(name).has(compatible|mention) {
			return Reader{}, fmt.Errorf("%q cannot be read from a header: want a name without version or URL, such as ExampleBot", name)
		}
	}
	return r, nil
}

// IdentifyHeaders reads all values of a request's User-Agent and
// Signature-Agent headers. No person sends the second.
func (r Reader) IdentifyHeaders(userAgent, signatureAgent []string) Identity {
	id := r.identifyAll(userAgent)
	if len(signatureAgent) == 0 {
		return id
	}
	values := slices.DeleteFunc(slices.Clone(signatureAgent), isBlank)
	if len(values) == 0 {
		return id
	}
	return r.withSignatureAgent(id, strings.Join(values, ", "))
}

func isBlank(value string) bool { return strings.TrimSpace(value) == "" }

// identifyAll reads a User-Agent header that may be repeated. No value can hide
// a crawler's, and only a crawler's outweighs a browser's.
func (r Reader) identifyAll(values []string) Identity {
	if len(values) == 1 {
		return r.Identify(values[0])
	}
	isPerson := func(value string) bool { return r.Identify(value).Kind == Person }
	others := slices.DeleteFunc(slices.Clone(values), isPerson)
	id := r.Identify(strings.Join(others, ", "))
	if i := slices.IndexFunc(values, isPerson); i >= 0 && id.Kind != Crawler {
		return r.Identify(values[i])
	}
	return id
}

// parse reads a header word by word.
func (r Reader) parse(header string) Identity {
	p := parser{scanner: scanner{text: header}}
	for p.next() {
		if p.isAddress {
			p.addAddress()
		} else {
			p.addWord(r.term(&p.scanner))
		}
	}
	return p.identity()
}

// term returns what is known of the scanner's word, which it first extends to
// the longest known name that starts there.
func (r Reader) term(s *scanner) (traits, *Client) {
	lexicons := [...]*lexicon{r.crawlers, knownTerms()}
	for _, l := range lexicons {
		if t := l.at(s); t != nil {
			return t.traits, t.client
		}
	}
	found := stemsIn(s.token())
	for _, l := range lexicons {
		if t := l.family(s.token(), found); t != nil {
			return found | t.traits, t.client
		}
	}
	return found, nil
}

// IsBrowserName reports whether name is made only of words that browsers send,
// such as Mozilla, Chrome or Mobile Safari. No client has such a name.
func IsBrowserName(name string) bool {
	words := strings.Fields(name)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return !traitsOf(word).has(browserWord)
	})
}

// traitsOf returns the traits of one word or catalogued name.
func traitsOf(name string) traits {
	if t := knownTerms().get(name); t != nil {
		return t.traits
	}
	return stemsIn(name)
}
