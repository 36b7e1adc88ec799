package agent

import (
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strings"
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

// network is where one operator's requests come from.
type network struct{ ranges, domains []string }

// A clientList holds what the lines of a catalogue define. A line can refer
// only to those above it, which rules out a circle of fallbacks.
type clientList struct {
	clients  []*Client
	prefixes []*Client          // those with the prefix option
	contacts map[string]*Client // by the host in their contact option
	signers  []*Client          // those with the signs option
	networks map[string]network
}

// parseCatalogue reads the format that docs/catalogue.md describes.
func parseCatalogue(text string) (*clientList, error) {
	list := &clientList{contacts: map[string]*Client{}, networks: map[string]network{}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := list.addLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return list, nil
}

func (l *clientList) addLine(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	var columns [4]string
	for i := range columns {
		columns[i], line, _ = strings.Cut(line, "|")
		columns[i] = strings.TrimSpace(columns[i])
	}
	if line != "" {
		return fmt.Errorf("%q is past the last column", line)
	}
	if strings.HasPrefix(columns[0], "@") {
		l.networks[columns[0]] = network{strings.Fields(columns[1]), strings.Fields(columns[2])}
		return nil
	}

	c := &Client{Name: columns[0], Operator: columns[1]}
	if err := c.Purpose.UnmarshalText([]byte(columns[2])); err != nil {
		return err
	}
	for option := range strings.FieldsSeq(columns[3]) {
		if err := l.setOption(c, option); err != nil {
			return err
		}
	}
	l.clients = append(l.clients, c)
	return nil
}

func (l *clientList) setOption(c *Client, option string) error {
	key, value, _ := strings.Cut(option, "=")
	switch key {
	case "fallback":
		i := slices.IndexFunc(l.clients, func(above *Client) bool { return above.Name == value })
		if i < 0 {
			return fmt.Errorf("fallback %q is not on a line above", value)
		}
		c.Fallback = slices.Concat(c.Fallback, []string{value}, l.clients[i].Fallback)
	case "alias":
		c.Fallback = append(c.Fallback, value)
	case "contact":
		l.contacts[value] = c
	case "prefix":
		l.prefixes = append(l.prefixes, c)
	case "shared":
		c.shared = true
	case "signs":
		c.Signer = Signer(value)
		l.signers = append(l.signers, c)
	case "always-signs":
		c.AlwaysSigns = true
	case "any-fallback":
		c.AnyFallback = true
	case "twin":
		c.Twin = value
	case "ignores-wildcard":
		c.IgnoresWildcard = true
	case "ignores-delay":
		c.IgnoresDelay = true
	case "on-devices":
		c.OnDevices = true
	case "distinct":
		c.distinct = true
	default:
		n, ok := l.networks[option]
		if !ok {
			return fmt.Errorf("%q is neither an option nor a network on a line above", option)
		}
		c.Ranges = slices.Concat(c.Ranges, n.ranges)
		c.Domains = slices.Concat(c.Domains, n.domains)
	}
	return nil
}
