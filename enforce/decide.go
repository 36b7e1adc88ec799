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

	// Published says that crawlers read [Policy.Text]. Only then does the rule
	// of Block stand on a line that anyone could look up.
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
func (p *Policy) Decide(r *Attempt) Decision {
	if r.Identity.Kind == agent.Person {
		return Decision{}
	}
	g, choice := p.choose(r)
	d := Decision{Kind: r.Identity.Kind, Bot: r.Identity.Name(), Group: g.name, Choice: choice}
	if choice == ByName && r.Identity.Client == nil {
		d.Bot = g.name
	}
	if !g.exists() && !r.Impostor {
		return d
	}

	t := parseTarget(r.Target)
	judged := p.judgeBot(d, r, g, t)
	if !IsRead(r.Method) || !t.isExempt() && !slices.Contains(p.Redirects, t.whole) {
		return judged
	}
	d.Cause = Exempt
	if judged.Verdict == Deny && t.hasQuery() && t.isExempt() {
		d.Cause = ExemptPath
	}
	return d
}

// DecideBrowser judges a request for a page as the challenge does. The verdict
// is Challenge where the * group disallows the target, and otherwise Allow.
// A program that only looks like a browser could not pass the check, so it gets none.
func (p *Policy) DecideBrowser(r *Attempt) Decision {
	if r.Identity.IsProgram {
		return Decision{Choice: IsProgram}
	}
	g := p.group(robots.Wildcard)
	if !IsRead(r.Method) || !g.exists() {
		return Decision{}
	}
	t := parseTarget(r.Target)
	d := p.judge(Decision{}, g, ByChallenge, t)
	switch {
	case d.Verdict == Allow || slices.Contains(p.Redirects, t.whole):
		return Decision{}
	case t.isExempt() && t.hasQuery():
		return Decision{Cause: ExemptPath}
	case t.isExempt():
		return Decision{}
	}
	d.Verdict, d.Delay = Challenge, Delay{}
	return d
}

// judgeBot completes d by the chosen group and by those that may overrule it.
func (p *Policy) judgeBot(d Decision, r *Attempt, chosen group, t target) Decision {
	if r.Impostor && p.DenyImpostors {
		d.Verdict, d.Cause = Deny, Impostor
		return d
	}
	d = p.judge(d, chosen, d.Choice, t)

	// An obedient crawler may be following another group, which then lifts a denial.
	if d.Verdict == Deny {
		d = allowedOr(p.judge(d, p.twinGroup(r), ByTwin, t), d)
	}
	if d.Verdict == Deny && d.Choice == ByWildcard {
		d = allowedOr(p.judge(d, p.googleGroup(r), ByGoogleName, t), d)
	}

	if d.Verdict == Deny && d.Choice == ByFallback && r.Identity.Client.AnyFallback {
		d = p.judgeByAnyFallback(d, r, t)
	}

	// A false name must give no advantage, so the stricter of its group and * applies.
	if r.Impostor && d.Verdict == Allow {
		g, choice := p.chooseWildcard(r)
		if star := p.judge(d, g, choice, t); star.Verdict == Deny || star.Delay.Interval > d.Delay.Interval {
			d = star
		}
	}
	if client := r.Identity.Client; client != nil && client.IgnoresDelay && !r.Impostor {
		d.Delay = Delay{}
	}
	return d
}

// judgeByAnyFallback lifts a denial unless * and the group of each fallback agree with it.
func (p *Policy) judgeByAnyFallback(denial Decision, r *Attempt, t target) Decision {
	for _, name := range r.Identity.Client.Fallback {
		if d := p.judge(denial, p.group(name), ByFallback, t); d.Verdict == Allow {
			return d
		}
	}
	g, choice := p.chooseWildcard(r)
	return allowedOr(p.judge(Decision{Kind: denial.Kind, Bot: denial.Bot, Choice: choice}, g, choice, t), denial)
}

func allowedOr(first, second Decision) Decision {
	if first.Verdict == Allow {
		return first
	}
	return second
}

// judge returns what g says of t to the client of d, or d if there is no such group.
func (p *Policy) judge(d Decision, g group, choice Choice, t target) Decision {
	if !g.exists() {
		return d
	}
	d = Decision{Kind: d.Kind, Bot: d.Bot, Group: g.name, Choice: choice, Source: p.Source, Delay: g.delay()}
	if t.malformed() {
		if !g.allowsAll() {
			d.Verdict, d.Cause = Deny, Malformed
		}
		return d
	}
	d.Rule = t.match(g)
	if d.Rule.Effect != robots.Disallow {
		return d
	}
	d.Verdict = Deny
	if d.Rule == g.ban {
		d.Source = BlockSource
	}
	return d
}
