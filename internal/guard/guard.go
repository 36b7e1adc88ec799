// Package guard takes one request from start to end, and holds what sites share.
// [Guard.Check] decides, and [Guard.Respond] does what it has decided.
package guard

import (
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/throttle"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
)

// A Guard applies one robots directive.
type Guard struct {
	config Config
	shared *Shared
	site   *Site
	logger *zap.Logger

	ruleSources

	verifier *verify.Verifier   // nil without verify
	checker  *challenge.Checker // nil unless the challenge shows its page
	places   *throttle.Throttle // nil without throttle

	warnedOfWholeSite sync.Once
	saidBusy          atomic.Bool
}

// Check decides what becomes of a request, and changes nothing in it. It spends
// allowances, and may wait for the rules or for a place. The caller must then call
// [Guard.Respond], which gives the place back.
func (g *Guard) Check(r *enforce.Request) (result Result) {
	if sitefile.IsOwn(r.HTTP) {
		return g.checkOwn(r)
	}

	// Identify the client.
	asked := enforce.Attempt{Identity: g.identify(r), Method: r.Method, Target: r.Target, Authorized: r.Header("Authorization") != ""}
	result.client = asked.Identity.Client

	// Leave alone what the owner has excepted, and the fetch of the url option.
	excepted := g.isExcepted(r) || g.isURLFetch(r.HTTP)

	// Prove the client's name, and find the rules that it is given.
	if !excepted {
		g.prove(r, &asked, "", &result)
	}
	policy := g.policyFor(r, &asked, excepted)

	// Apply the rules: the challenge to a browser, and the verdict and pace to a bot.
	switch {
	case excepted:
		result.Decision = enforce.Decision{Kind: asked.Identity.Kind, Bot: asked.Identity.Name(), Choice: enforce.IsExcepted}
	case asked.Identity.Kind == agent.Person:
		g.challenge(r, &asked, &policy, &result)
	default:
		g.proveChosenName(r, &asked, &policy, &result)
		result.Decision = policy.Decide(&asked)
		g.pace(r, &result)
	}

	// What the rules allow must still take its turn at the site.
	if g.places != nil && !excepted && result.Verdict == enforce.Allow {
		g.throttle(r, &asked, &result)
	}

	// Note what the response needs of the rules.
	if g.config.Noindex && !g.config.DryRun {
		result.robotsTags = enforce.RobotsTags(policy.File, r.Target)
	}
	result.isBlocked = r.ReadsRules() && !excepted && policy.Block.Names(&asked.Identity)
	return result
}

func (g *Guard) identify(r *enforce.Request) agent.Identity {
	return g.judge.Reader.IdentifyHeaders(r.HTTP.Header["User-Agent"], r.HTTP.Header[agent.SignatureAgent])
}

func (g *Guard) isExcepted(r *enforce.Request) bool {
	return g.config.Except != nil && g.config.Except(r.HTTP)
}
