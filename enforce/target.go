package enforce

import (
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/robots"
)

// A target is a request target without scheme and host. The zero target is
// malformed.
type target struct {
	whole string // path and query
	path  string
}

// parseTarget reads a target as net/http does: "#" is no fragment, and a
// leading "//" is no host. An opaque target such as "http:private/x" has no
// path, though some backends find one in it.
func parseTarget(sent string) target {
	if !strings.HasPrefix(sent, "/") {
		_, rest, _ := strings.Cut(sent, ":")
		if authority, ok := strings.CutPrefix(rest, "//"); ok {
			rest = "/"
			if i := strings.IndexAny(authority, "/?"); i >= 0 {
				rest += strings.TrimPrefix(authority[i:], "/")
			}
		}
		if !strings.HasPrefix(rest, "/") {
			return target{}
		}
		sent = rest
	}
	path, _, _ := strings.Cut(sent, "?")
	return target{whole: sent, path: path}
}

// PathOf returns the path of a request target as it was sent, or "" if it has none.
func PathOf(sent string) string { return parseTarget(sent).path }

// IsExempt reports whether a request target is one that no rule applies to.
func IsExempt(sent string) bool { return parseTarget(sent).isExempt() }

func (t target) malformed() bool { return t.whole == "" }

func (t target) hasQuery() bool { return len(t.whole) > len(t.path) }

// isExempt reports whether t's path passes however it is read.
func (t target) isExempt() bool {
	return isExemptPath(t.path) && !slices.ContainsFunc(otherReadings(t.path), func(path string) bool { return !isExemptPath(path) })
}

// isExemptPath reports whether no rule applies to a path. A 403 on robots.txt tells
// Google that there are no rules, and one on the others stops certificate renewal.
func isExemptPath(path string) bool {
	return path == robots.Path ||
		strings.HasPrefix(path, "/.well-known/acme-challenge/") ||
		strings.HasPrefix(path, "/.well-known/pki-validation/")
}

// match returns the rule that decides t: a Disallow that any reading matches,
// or else the rule for t as it was sent.
func (t target) match(g group) robots.Rule {
	sent := g.match(t.whole)
	if sent.Effect == robots.Disallow {
		return sent
	}
	query := t.whole[len(t.path):]
	for _, path := range otherReadings(t.path) {
		if rule := g.match(path + query); rule.Effect == robots.Disallow && !spellsOut(sent, rule, path, query) {
			return rule
		}
	}
	return sent
}

// spellsOut reports whether allow, which matches a URL as it was sent, holds
// against deny, which matches another reading of it. It does if, with both
// rules read as servers read a URL, it matches that reading too and is the longer.
func spellsOut(allow, deny robots.Rule, path, query string) bool {
	if allow.Effect != robots.Allow {
		return false
	}
	allow.Pattern, deny.Pattern = readAsURL(allow.Pattern), readAsURL(deny.Pattern)
	return len(allow.Pattern) >= len(deny.Pattern) && allow.Matches(escapeDelimiters.Replace(decode(path))+query)
}

func readAsURL(pattern string) string {
	path, _, _ := strings.Cut(pattern, "?")
	return escapeDelimiters.Replace(clean(decode(path))) + pattern[len(path):]
}
