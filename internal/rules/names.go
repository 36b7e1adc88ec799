package rules

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

// namesOf returns the names that a word of the block option stands for: those
// of the catalogue for "ai" or a purpose, or else the word itself.
func namesOf(word string) ([]string, error) {
	var purpose agent.Purpose
	isPurpose := purpose.UnmarshalText([]byte(strings.ToLower(word))) == nil
	switch {
	case strings.EqualFold(word, "ai"):
		return catalogued(agent.Purpose.IsAI), nil
	case isPurpose && !isVital(purpose):
		return catalogued(func(p agent.Purpose) bool { return p == purpose }), nil
	case isPurpose && (purpose == agent.Search || word == purpose.String()):
		return nil, fmt.Errorf("cannot block all of %q, which sites depend on; expected the name of each client to block", word)
	case word == "" || word == robots.Wildcard || robots.Name(word) != word || strings.Contains(word, "#"):
		return nil, fmt.Errorf("cannot block %q; expected ai, a purpose such as seo, a name such as GPTBot, or a list's path or URL", word)
	case agent.IsBrowserName(word):
		return nil, fmt.Errorf("cannot block %q, which browsers send; expected a bot's name", word)
	}
	return []string{word}, nil
}

// catalogued returns the names for some purposes. Search engines that also
// train models must stay, so only the training token can speak to them.
func catalogued(wanted func(agent.Purpose) bool) []string {
	var names []string
	if wanted(agent.AITraining) {
		names = append(names, syntax.TrainingToken)
	}
	for client := range agent.Clients() {
		if wanted(client.Purpose) {
			names = append(names, client.Name)
		}
	}
	return names
}

// listNames returns the names that someone else's robots.txt bans from
// everything. Those that would let it take a site out of search, or cut off
// its services and tools, are skipped.
func listNames(list *robots.File) (names, skipped []string) {
	for group := range list.Groups() {
		switch name := group.Name(); {
		case !group.DisallowsAll():
		case name == robots.Wildcard || isProtected(name):
			skipped = append(skipped, name)
		default:
			names = append(names, name)
		}
	}
	return names, skipped
}

// isProtected reports whether a group of that name may apply to a vital client.
func isProtected(name string) bool {
	id := agent.Reader{}.Identify(name)
	client := cmp.Or(agent.Lookup(name), id.Client)
	if client == nil && (id.Kind == agent.Service || agent.IsBrowserName(name)) {
		return true
	}
	asGoogleReads := agent.Lookup(robots.GoogleName(name))
	return client != nil && isVital(client.Purpose) ||
		asGoogleReads != nil && asGoogleReads.Purpose.Kind() != agent.Tool && isVital(asGoogleReads.Purpose) ||
		vitalFallbacks().Get(name)
}

// isVital reports whether a site depends on clients of this purpose.
func isVital(p agent.Purpose) bool { return p == agent.Search || p.Kind() != agent.Crawler }

// vitalFallbacks holds the names whose groups vital clients follow.
var vitalFallbacks = sync.OnceValue(func() ascii.Map[bool] {
	names := ascii.Map[bool]{}
	for client := range agent.Clients() {
		for _, name := range client.Fallback {
			if isVital(client.Purpose) {
				names.Set(name, true)
			}
		}
	}
	return names
})
