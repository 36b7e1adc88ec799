package agent

import (
	_ "embed"
	"iter"
	"slices"
	"sync"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// Client is one line of the catalogue. It is shared and must not be changed.
type Client struct {
	Name     string
	Operator string // empty if not known
	Purpose  Purpose

	// Fallback holds the names it obeys, in order, when no group has its own.
	// Some of them may not be in the catalogue.
	Fallback []string
	// AnyFallback is set when its operator does not say which fallback it
	// obeys, so that the group of any of them, or *, may allow a request.
	AnyFallback bool
	// Twin is another crawler that sends this one's header, so that the
	// group of either may allow a request.
	Twin string
	// IgnoresWildcard is set when its operator documents that * does not apply.
	IgnoresWildcard bool
	// IgnoresDelay is set for Google's crawlers, which do not read Crawl-delay
	// and take a 429 for a failing site.
	IgnoresDelay bool
	// OnDevices is set when people's devices send this name for link previews,
	// so that no address makes it an impostor.
	OnDevices bool

	// Ranges holds the URLs of the operator's address lists, or else its ranges.
	Ranges []string
	// Domains holds the operator's reverse DNS suffixes, with no leading dot.
	Domains []string
	// Signer is what it signs its requests as, such as "https://you.com". A star
	// in the host makes it a pattern for several, whose keys cannot be fetched.
	Signer Signer
	// AlwaysSigns is set when a request without its signature is not its own.
	AlwaysSigns bool

	// distinct marks a name that no app, device or add-on shares, so that it
	// outweighs a browser's header.
	distinct bool
	// shared marks a name that another client also sends, before its own.
	shared bool
}

// spelling returns the catalogue's spelling of name if it is that of c, which may be nil.
func (c *Client) spelling(name string) string {
	if c != nil && ascii.EqualFold(c.Name, name) {
		return c.Name
	}
	return name
}

// is reports whether c is catalogued and of that kind.
func (c *Client) is(kind Kind) bool { return c != nil && c.Purpose.Kind() == kind }

//go:embed catalogue.txt
var catalogueText string

// catalogue is parsed on first use, so that a command that needs none does not pay for it.
var catalogue = sync.OnceValue(func() *clientList {
	list, err := parseCatalogue(catalogueText)
	if err != nil {
		panic("agent: catalogue.txt: " + err.Error()) // No test passes with such a file.
	}
	return list
})

// Clients yields every catalogued client, in the catalogue's order.
func Clients() iter.Seq[*Client] { return slices.Values(catalogue().clients) }

// Lookup returns the client with that whole name, compared without case, or
// nil. An uncatalogued variant of a crawler gives that crawler.
func Lookup(name string) *Client {
	if t := knownTerms().get(name); t != nil {
		return t.client
	}
	stems := stemsIn(name)
	if t := knownTerms().family(name, stems); t != nil && t.client.is(Crawler) {
		return t.client
	}
	if stems.has(crawls) {
		return clientByPrefix(name)
	}
	return nil
}

// clientByPrefix returns the client whose group a crawler follows because of
// how its name starts, or nil.
func clientByPrefix(name string) *Client {
	for _, c := range catalogue().prefixes {
		if ascii.HasPrefixFold(name, c.Name) {
			return c
		}
	}
	return nil
}
