package guard

import (
	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/robots"
)

// policyFor returns what is enforced for a client.
func (g *Guard) policyFor(r *enforce.Request, asked *enforce.Attempt, excepted bool) enforce.Policy {
	if !g.usesSiteFile(&asked.Identity) {
		return g.policy(g.rules.Value(), g.source)
	}
	if excepted && !g.config.Noindex || r.Target == robots.Path {
		return g.policy(nil, "") // No rule applies, and reading the file must not cost the site a second request.
	}
	caller := g.caller(r)
	known := g.learner.Copy(&caller, sitefile.AudienceOf(&asked.Identity, asked.Impostor), func(stale *sitefile.Copy) sitefile.Effect {
		if excepted {
			return sitefile.NoEffect
		}
		return effectOf(g.policyOf(stale), asked)
	})
	return g.policyOf(known)
}

// usesSiteFile is also true for a blocked bot until another source has loaded. It
// then reads the site's file with the block group, and that may allow it some pages.
func (g *Guard) usesSiteFile(id *agent.Identity) bool {
	return g.rules == nil || g.block != "" && g.rules.Value() == nil && g.judge.Blocker.Blocklist().Names(id)
}

// effectOf leaves out people, and the site's tools and services unless a group applies to them.
func effectOf(policy enforce.Policy, asked *enforce.Attempt) sitefile.Effect {
	id := &asked.Identity
	switch {
	case id.Kind == agent.Person:
		return sitefile.NoEffect
	case policy.Decide(asked).Verdict == enforce.Deny:
		return sitefile.Denies
	case id.Kind == agent.Crawler || asked.Impostor || policy.Wildcard == enforce.WildcardBots || policy.ChosenName(id) != "":
		return sitefile.Allows
	default:
		return sitefile.NoEffect
	}
}

// policyOf returns the policy for a copy of the site's own file.
func (g *Guard) policyOf(known *sitefile.Copy) enforce.Policy {
	policy := g.policy(known.Value, known.URL)
	policy.Redirects = known.Redirects
	policy.Before, policy.Published = known.BlocksBefore(g.block)
	return policy
}

func (g *Guard) policy(file *robots.File, source string) enforce.Policy {
	policy := g.judge.Policy(file, source)
	policy.Published = g.publisher != nil && file != nil
	policy.DenyImpostors = g.config.Verify != nil && g.config.Verify.DenyImpostors
	return policy
}
