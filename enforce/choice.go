package enforce

import (
	"slices"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/enum"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Choice says why a group applies to a client, or why none does.
type Choice uint8

// The choices. Those that start with By come with a group.
const (
	IsPerson Choice = iota
	ByName
	ByFallback
	ByTwin
	ByGoogleName
	ByWildcard
	ByChallenge
	NoGroup
	WildcardOff
	NotACrawler
	IgnoresWildcard
	NotARead
	IsAuthorized
	IsExcepted
	IsProgram
)

// String explains the choice in a few words.
func (c Choice) String() string {
	const unnamed = "no group names it, and "
	return [...]string{
		IsPerson:        "no group denies a person",
		ByName:          "the group names it",
		ByFallback:      "no group has its own name, so it follows this one",
		ByTwin:          "the crawler of this name sends the same header, so its group may allow",
		ByGoogleName:    "Google cuts this name down to the crawler's, so the group may allow",
		ByWildcard:      unnamed + "* applies to it",
		ByChallenge:     "the challenge checks a browser where * disallows",
		NoGroup:         unnamed + "there is no * group",
		WildcardOff:     unnamed + "wildcard is none",
		NotACrawler:     unnamed + "* applies only to crawlers",
		IgnoresWildcard: unnamed + "its operator documents that it ignores *",
		NotARead:        unnamed + "* applies only to GET and HEAD",
		IsAuthorized:    unnamed + "* applies to no request with an Authorization header",
		IsExcepted:      "the except option matches the request",
		IsProgram:       "its header is like a browser's, so no group denies it, but is a program's, so it gets no check",
	}[c]
}

// ChosenName returns the one of a client's names that chooses its group, or ""
// if no group names the client. A header can hold several names, and this is
// the one that has to be true.
func (p *Policy) ChosenName(id *agent.Identity) string {
	_, name := p.namedGroup(id)
	return name
}

func (p *Policy) namedGroup(id *agent.Identity) (g group, name string) {
	for _, name := range id.Names() {
		if g := p.group(name); g.exists() {
			return g, name
		}
	}
	return group{}, ""
}

// choose returns the group for a client that is not a person.
func (p *Policy) choose(r *Attempt) (group, Choice) {
	g, name := p.namedGroup(&r.Identity)
	switch client := r.Identity.Client; {
	case !g.exists():
		return p.chooseWildcard(r)
	case client != nil && slices.Contains(client.Fallback, name):
		return g, ByFallback
	default:
		return g, ByName
	}
}

// chooseWildcard returns the * group if it applies. An impostor is taken for an
// unknown crawler with no login, whatever it claims.
func (p *Policy) chooseWildcard(r *Attempt) (group, Choice) {
	g, client := p.wildcardGroup(), r.Identity.Client
	switch {
	case !g.exists():
		return group{}, NoGroup
	case p.Wildcard == WildcardNone:
		return group{}, WildcardOff
	case !IsRead(r.Method):
		return group{}, NotARead
	case r.Impostor:
		return g, ByWildcard
	case p.Wildcard == WildcardCrawlers && r.Identity.Kind != agent.Crawler:
		return group{}, NotACrawler
	case client != nil && client.IgnoresWildcard:
		return group{}, IgnoresWildcard
	case r.Authorized:
		return group{}, IsAuthorized
	}
	return g, ByWildcard
}

// googleGroup returns a group that one of Google's crawlers follows in place of
// *, because Google's parser cuts a name such as "Googlebot Bingbot" short.
func (p *Policy) googleGroup(id *agent.Identity) group {
	for _, name := range id.Names() {
		for g := range p.File.Groups() {
			if ascii.HasPrefixFold(g.Name(), name) && len(robots.GoogleName(g.Name())) == len(name) {
				return p.group(g.Name())
			}
		}
	}
	return group{}
}

// Wildcard says whom the * group applies to.
type Wildcard uint8

// The values of the wildcard option. The zero value is the default.
const (
	WildcardCrawlers Wildcard = iota
	WildcardBots              // everything that is not a person
	WildcardNone
)

var wildcards = []string{WildcardCrawlers: "crawlers", WildcardBots: "bots", WildcardNone: "none"}

// MarshalText implements encoding.TextMarshaler.
func (w Wildcard) MarshalText() ([]byte, error) { return []byte(wildcards[w]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Wildcard) UnmarshalText(text []byte) error { return enum.Parse(w, wildcards, text) }
