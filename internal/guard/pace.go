package guard

import (
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
)

// PaceConfig says how crawlers are kept to their Crawl-delay.
type PaceConfig struct {
	Burst int
	PerIP bool
	Store *pace.Remote // from Shared.ShareAllowances, or nil
}

// ShareAllowances returns allowances that are kept in store while that works.
func (s *Shared) ShareAllowances(store pace.Store, logger *zap.Logger) *pace.Remote {
	return &pace.Remote{Store: store, Local: s.process.allowances(), Report: func(err error) {
		if err != nil {
			logger.Error("the crawl_delay store is away; limiting locally", zap.Error(err))
		} else {
			logger.Info("the crawl_delay store is back")
		}
	}}
}

// pace charges an allowed request to its crawler, and limits it if it is too early.
func (g *Guard) pace(r *enforce.Request, result *Result) {
	config := g.config.Pace
	if config == nil || result.Verdict != enforce.Allow || result.Delay.Interval == 0 {
		return
	}
	if !g.config.DryRun {
		// Two directives must not charge one request to one allowance.
		const paced = "robots.paced"
		if caddyhttp.GetVar(r.HTTP.Context(), paced) != nil {
			return
		}
		caddyhttp.SetVar(r.HTTP.Context(), paced, true)
	}
	key := pace.Key{Origin: r.Origin, Bot: strings.ToLower(result.Bot), DryRun: g.config.DryRun, AnyHost: !r.Named}
	if result.Authenticity == verify.Impostor {
		key.Naming = pace.Impostor
	} else if result.client == nil && result.Choice != enforce.ByName {
		key.Naming = pace.Unknown
	}
	// Anyone can send a search engine's name, and must not use up the real one's allowance.
	isUnprovedSearch := result.client != nil && result.client.Purpose == agent.Search && result.Authenticity == verify.Unknown
	if config.PerIP || isUnprovedSearch {
		key.Network = pace.NetworkOf(r.Addr())
	}

	rate := pace.Rate{Interval: result.Delay.Interval, Burst: config.Burst}
	if config.Store != nil {
		result.retryAfter = config.Store.Take(g.shared.ctx, key, rate)
	} else {
		result.retryAfter = g.shared.process.allowances().Take(key, rate)
	}
	if result.retryAfter > 0 {
		result.Verdict = enforce.Limit
	}
}
