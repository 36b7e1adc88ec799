// Package enforce decides what a robots.txt means for a request.
//
// Package agent says who is asking. [Policy.Decide] chooses the group that
// applies to that client and judges the URL by it. The handler, the command
// line and the log audit all call it, so they cannot disagree.
package enforce

import (
	"net/http"
	"slices"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Policy is a file and how to apply it.
type Policy struct {
	File     *robots.File // must not be nil; the zero File allows everything
	Source   string       // where File is from, as a decision is to tell it
	Block    *Blocklist   // may be nil
	Wildcard Wildcard

	// Published says that crawlers read Block below File. Only then does its
	// rule stand on a line that anyone could look up.
	Published bool

	// Before holds the blocklists of earlier directives, which are published
	// between File and Block. They are not enforced here.
	Before []*Blocklist

	// Redirects holds the targets that /robots.txt leads to. They always pass.
	Redirects []string

	// DenyImpostors denies them everything but the exempt paths.
	DenyImpostors bool
}

// An Attempt is a client's request for a URL, as far as a decision depends on it.
type Attempt struct {
	Identity agent.Identity
	Method   string
	Target   string // the request target exactly as it was sent

	Authorized bool // it has an Authorization header that is not empty
	Impostor   bool // the client is known not to be who it says
}

// IsRead reports whether a method is GET or HEAD.
func IsRead(method string) bool { return method == http.MethodGet || method == http.MethodHead }

// Decide judges a request. A person's is always allowed. It allocates only for
// an odd spelling of a URL.
func (p *Policy) Decide(r *Attempt) (d Decision) {
	if r.Identity.Kind == agent.Person {
		return d
	}
	g, choice := p.choose(r)
	d.Kind, d.Bot, d.Choice = r.Identity.Kind, r.Identity.Name(), choice
	if g.exists() {
		d.Group = g.name()
	} else if !r.Impostor {
		return d
	}
	if choice == ByName && r.Identity.Client == nil {
		d.Bot = d.Group
	}

	t := parseTarget(r.Target)
	cause := p.exemption(r, t)
	if cause == Rules {
		p.judgeBot(&d, r, g, t)
		return d
	}
	otherwise := d
	p.judgeBot(&otherwise, r, g, t)
	d.Cause = Exempt
	if otherwise.Verdict == Deny {
		d.Cause = cause
	}
	return d
}

// DecideBrowser judges a request for a page as the challenge does. The verdict
// is Challenge where the * group disallows the target, and otherwise Allow.
// A program that only looks like a browser could not pass the check, so it gets none.
func (p *Policy) DecideBrowser(r *Attempt) (d Decision) {
	if r.Identity.IsProgram {
		return Decision{Choice: IsProgram}
	}
	g := p.wildcardGroup()
	if !IsRead(r.Method) || !g.exists() {
		return Decision{}
	}
	t := parseTarget(r.Target)
	p.judge(&d, g, ByChallenge, t)
	if d.Verdict == Allow {
		return Decision{}
	}
	switch p.exemption(r, t) {
	case Exempt:
		return Decision{}
	case ExemptPath:
		return Decision{Cause: ExemptPath}
	}
	d.Verdict, d.Delay = Challenge, Delay{}
	return d
}

// exemption returns the cause by which a target passes if the rules deny it, or else Rules.
func (p *Policy) exemption(r *Attempt, t target) Cause {
	switch {
	case !IsRead(r.Method):
		return Rules
	case slices.Contains(p.Redirects, t.whole):
		return Exempt
	case !t.isExempt():
		return Rules
	case t.hasQuery():
		return ExemptPath
	}
	return Exempt
}

// judgeBot completes d by the chosen group and by those that may overrule it.
func (p *Policy) judgeBot(d *Decision, r *Attempt, chosen group, t target) {
	if r.Impostor && p.DenyImpostors {
		d.Verdict, d.Cause = Deny, Impostor
		return
	}
	if chosen.exists() {
		p.judge(d, chosen, d.Choice, t)
	}
	client := r.Identity.Client
	if d.Verdict == Deny && client != nil {
		p.liftDenial(d, r, t)
	}
	switch {
	case r.Impostor && d.Verdict == Allow:
		p.holdToWildcard(d, r, t)
	case !r.Impostor && client != nil && client.IgnoresDelay:
		d.Delay = Delay{}
	}
}

// liftDenial tries the other groups that an obedient crawler may be following.
func (p *Policy) liftDenial(d *Decision, r *Attempt, t target) {
	try := func(g group, choice Choice) {
		if d.Verdict != Deny || !g.exists() {
			return
		}
		other := *d
		p.judge(&other, g, choice, t)
		if other.Verdict == Allow {
			*d = other
		}
	}
	client := r.Identity.Client
	if client.Twin != "" {
		try(p.group(client.Twin), ByTwin)
	}
	if d.Choice == ByWildcard && client.Operator == "Google" {
		try(p.googleGroup(&r.Identity), ByGoogleName)
	}
	if d.Choice == ByFallback && client.AnyFallback {
		for _, name := range client.Fallback {
			try(p.group(name), ByFallback)
		}
		g, choice := p.chooseWildcard(r)
		try(g, choice)
		if d.Verdict == Deny && !g.exists() {
			*d = Decision{Kind: d.Kind, Bot: d.Bot, Choice: choice}
		}
	}
}

// holdToWildcard applies * where that is stricter, so that a false name gives no advantage.
func (p *Policy) holdToWildcard(d *Decision, r *Attempt, t target) {
	g, choice := p.chooseWildcard(r)
	if !g.exists() {
		return
	}
	other := *d
	p.judge(&other, g, choice, t)
	if other.Verdict == Deny || other.Delay.Interval > d.Delay.Interval {
		*d = other
	}
}

// judge sets in d what g, which must exist, says of t.
func (p *Policy) judge(d *Decision, g group, choice Choice, t target) {
	d.Group, d.Choice, d.Source, d.Delay = g.name(), choice, p.Source, g.delay()
	d.Verdict, d.Cause = Allow, Rules
	if t.malformed() {
		if !g.allowsAll() {
			d.Verdict, d.Cause = Deny, Malformed
		}
		return
	}
	d.Rule = t.match(g)
	if d.Rule.Effect == robots.Disallow {
		d.Verdict = Deny
	}
	if d.Rule == ban {
		d.Source = BlockSource
		if p.Published {
			d.Rule.Line = p.banLine()
		}
	}
}
