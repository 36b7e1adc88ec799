package guard

import (
	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/robots"
)

// policyFor returns what is enforced for a client.
func (g *Guard) policyFor(r *Request, asked *enforce.Request, excepted bool) enforce.Policy {
	if g.rules != nil {
		file := g.rules.Value()
		policy := g.policy(file, g.source)
		// Until the source has loaded, a blocked bot reads the site's file with the
		// block group, and that file may allow it some pages.
		if file != nil || g.publisher == nil || !policy.Block.Names(&asked.Identity) {
			return policy
		}
	}
	isPerson := asked.Identity.Kind == agent.Person
	switch {
	case isPerson && g.config.Challenge == nil && !g.config.Noindex:
		return g.policyOf(g.learner.ForBrowsers(r.Origin)) // This is only for the report.
	case excepted && !g.config.Noindex || r.Target == robots.Path:
		return g.policyOf(nil) // No rule applies, and reading the file must not cost the site a second request.
	}

	client, audience := g.siteClient(r), sitefile.AudienceOf(&asked.Identity, asked.Impostor)
	known, isCurrent := g.learner.Copy(&client, audience, r.Time)
	if isPerson && known.Value == nil {
		known = g.learner.ForBrowsers(r.Origin)
	}
	policy := g.policyOf(known)
	if isCurrent || excepted || !waitsForRules(asked, &policy) {
		return policy
	}
	known, unsure := g.learner.Await(&client, audience, r.Time)
	if other := g.policy(unsure, known.URL); unsure != nil && other.Decide(asked).Verdict == enforce.Allow {
		return other
	}
	return g.policyOf(known)
}

// waitsForRules is false for people. It is also false for the site's tools and
// services, unless the rules so far apply to them.
func waitsForRules(asked *enforce.Request, policy *enforce.Policy) bool {
	switch asked.Identity.Kind {
	case agent.Person:
		return false
	case agent.Crawler:
		return true
	default:
		return asked.Impostor || policy.Wildcard == enforce.WildcardBots || policy.ChosenName(&asked.Identity) != ""
	}
}

// policyOf returns the policy for a copy of the site's own file, which may be nil.
func (g *Guard) policyOf(known *sitefile.Copy) enforce.Policy {
	if known == nil {
		return g.policy(nil, "")
	}
	policy := g.policy(known.Value, known.URL)
	policy.Redirects = known.Redirects
	// Where the site refuses, a blocked bot reads the block group alone.
	policy.Published = g.publisher != nil && !g.isCovered && !known.Bypasses && (known.Value != nil || known.Note != "")
	if known.Bypasses && g.publisher != nil {
		g.warnedOfBypass.Do(func() {
			g.logger.Warn("a request for /robots.txt does not come to the robots directive, so block is not published; put the directive first in the site block, with no matcher",
				zap.String("source", known.URL))
		})
	}
	return policy
}

func (g *Guard) policy(file *robots.File, source string) enforce.Policy {
	policy := g.judge.Policy(file, source)
	policy.Published = g.publisher != nil && file != nil
	policy.DenyImpostors = g.config.Verify != nil && g.config.Verify.DenyImpostors
	return policy
}
