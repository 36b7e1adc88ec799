// Package agent reads the User-Agent and Signature-Agent headers into an
// identity: the kind of client that sent them, and the names by which a
// robots.txt can address that client. It also holds the catalogue of known clients.
//
// An identity depends on no site's file. Where a header leaves doubt, the
// package takes a bot for a person rather than a person for a bot.
package agent

import (
	"slices"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// Identity is who sent a header. The zero Identity is a person's browser.
type Identity struct {
	Kind   Kind
	Client *Client // nil if not catalogued
	Signer Signer  // what its Signature-Agent header names, if that can be read

	// IsProgram marks a Person whose header looks like a browser's, but names no
	// engine or names a program, such as PowerShell or Excel. It cannot be expected
	// to pass a check. A few real browsers look the same, so it is not denied either.
	IsProgram bool

	count uint8
	names [8]string
}

// Named returns a crawler with exactly that name, and with the fallbacks that
// the catalogue gives it. There is no header that it could share with a twin.
func Named(name string) Identity {
	id := Identity{Kind: Crawler, Client: Lookup(name)}
	if id.Client != nil && id.Client.Twin != "" {
		id.Client = new(*id.Client)
		id.Client.Twin = ""
	}
	id.add(name)
	id.addClient(id.Client)
	return id
}

// Names returns every name by which a group may apply to the client, most specific
// first, in any case and without a version. A person has none.
func (id *Identity) Names() []string { return id.names[:id.count] }

// Name returns what to call the client in a log, or "" if it has no name.
func (id *Identity) Name() string {
	if id.Client != nil {
		return id.Client.Name
	}
	return id.names[0]
}

func (id *Identity) add(name string) {
	same := func(have string) bool { return ascii.EqualFold(have, name) }
	if name != "" && int(id.count) < len(id.names) && !slices.ContainsFunc(id.Names(), same) {
		id.names[id.count] = name
		id.count++
	}
}

// addClient adds the name and the fallbacks of c, which may be nil.
func (id *Identity) addClient(c *Client) {
	if c == nil {
		return
	}
	id.add(c.Name)
	for _, name := range c.Fallback {
		id.add(name)
	}
}
