package caddymodule

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/caddyserver/caddy/v2"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/guard"
)

const placeholderPrefix = "http.robots."

// placeholders holds the facts behind the placeholders. Few are read, so each is
// made on demand.
type placeholders struct {
	enforce.Decision
	identity  verify.Authenticity
	onlyTrial bool // The verdict gets the prefix "would_".
}

var placeholderValues = map[string]func(placeholders) string{
	"verdict": func(p placeholders) string {
		if p.onlyTrial && p.Verdict != enforce.Allow {
			return "would_" + p.Verdict.String()
		}
		return p.Verdict.String()
	},
	"kind":     func(p placeholders) string { return p.Kind.String() },
	"bot":      func(p placeholders) string { return p.Bot },
	"group":    func(p placeholders) string { return p.Group },
	"identity": func(p placeholders) string { return p.identity.String() },
	"rule": func(p placeholders) string {
		rule, _ := p.Reason()
		return rule
	},
	"line": func(p placeholders) string {
		if _, line := p.Reason(); line > 0 {
			return strconv.Itoa(line)
		}
		return ""
	},
}

// get has a value receiver so that p.get is one allocation, not two.
func (p placeholders) get(key string) (any, bool) {
	name, ours := strings.CutPrefix(key, placeholderPrefix)
	if value := placeholderValues[name]; ours && value != nil {
		return value(p), true
	}
	return nil, false
}

var personPlaceholders caddy.ReplacerFunc = placeholders{}.get

func (h *Handler) setPlaceholders(r *http.Request, result *guard.Result) {
	repl := r.Context().Value(caddy.ReplacerCtxKey).(*caddy.Replacer)
	if result.Kind == agent.Person && result.Group == "" && result.Verdict == enforce.Allow {
		repl.Map(personPlaceholders)
		return
	}
	// With deny pass the site's own routes act on the verdict, so a dry run must
	// neither look like a denial nor hide one.
	p := placeholders{result.Decision, result.Authenticity, h.position.isBesidePass}
	if result.Verdict == enforce.Allow || h.DryRun || !isSet(repl) {
		repl.Map(p.get)
		return
	}
	// Set overrides what an earlier robots handler has said; Map does not.
	for name, value := range placeholderValues {
		repl.Set(placeholderPrefix+name, value(p))
	}
}

func isSet(repl *caddy.Replacer) bool {
	_, ok := repl.Get(placeholderPrefix + "verdict")
	return ok
}
