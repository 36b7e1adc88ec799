package agent

import (
	"fmt"
	"slices"
	"strings"
)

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
