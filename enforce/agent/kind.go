package agent

import "github.com/caddyrobots/caddy-robots/enforce/enum"

// Kind says which groups of a robots.txt can apply to a client.
type Kind uint8

const (
	// Person is a browser or a web view. No group applies to it.
	Person Kind = iota
	// Tool is a program that someone runs, such as curl or a feed reader.
	// Only a group that names it applies to it.
	Tool
	// Service is a monitor, a webhook, a link preview or the like.
	// Only a group that names it applies to it.
	Service
	// Crawler follows a group that names it, or else *.
	Crawler
)

var kinds = [...]string{Person: "person", Tool: "tool", Service: "service", Crawler: "crawler"}

// String returns "person", "tool", "service" or "crawler".
func (k Kind) String() string { return kinds[k] }

// MarshalText returns the same word as String.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error { return enum.Parse(k, kinds[:], text) }

// Purpose is what a catalogued client fetches pages for.
type Purpose uint8

// The purposes of crawlers, then of services, then of tools.
const (
	Unknown     Purpose = iota // a crawler whose purpose is not known
	Search                     // a search engine's index
	AITraining                 // training data for models
	AISearch                   // an index that a model answers from
	AIAssistant                // pages that a model fetches for a user
	SEO                        // link and ranking databases
	Archive                    // web archives
	Ads                        // landing page and placement checks
	Research                   // academic crawls
	Data                       // other collections: news, brands, prices, jobs
	OwnSite                    // audits and indexes that an owner orders for their own site

	Monitor   // uptime, speed and link checks
	Preview   // link previews and image proxies
	Feed      // hosted feed readers and podcast directories
	Webhook   // deliveries of events
	Fediverse // federating servers
	Security  // certificate checks and scanners
	Utility   // other work that an owner or a user asks for

	Library // HTTP libraries and command-line clients
	App     // programs on a person's device
)

var purposes = [...]string{
	Unknown: "unknown", Search: "search", AITraining: "ai-training", AISearch: "ai-search", AIAssistant: "ai-assistant",
	SEO: "seo", Archive: "archive", Ads: "ads", Research: "research", Data: "data", OwnSite: "own-site",
	Monitor: "monitor", Preview: "preview", Feed: "feed", Webhook: "webhook", Fediverse: "fediverse", Security: "security", Utility: "utility",
	Library: "library", App: "app",
}

// String returns the purpose as the catalogue spells it, such as "ai-training".
func (p Purpose) String() string { return purposes[p] }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Purpose) UnmarshalText(text []byte) error { return enum.Parse(p, purposes[:], text) }

// Kind returns the kind of every client that has this purpose.
func (p Purpose) Kind() Kind {
	switch {
	case p < Monitor:
		return Crawler
	case p < Library:
		return Service
	}
	return Tool
}

// IsAI reports whether p is AI training, search or assistance.
func (p Purpose) IsAI() bool { return p == AITraining || p == AISearch || p == AIAssistant }
