package guard

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/throttle"
)

// throttle finds a place for an allowed request that needs one, or else changes its verdict.
func (g *Guard) throttle(r *enforce.Request, asked *enforce.Attempt, result *Result) {
	if !enforce.IsRead(r.Method) || result.Cause != enforce.Rules || enforce.IsExempt(r.Target) || g.places.IsMarked(r.HTTP.Header) {
		return
	}
	switch client := asked.Identity.Client; {
	case result.Kind == agent.Person && !asked.Identity.IsProgram:
		g.throttleBrowser(r, result)
	case result.Kind != agent.Crawler:
	case client != nil && !asked.Impostor && (client.Purpose == agent.Search || client.Purpose == agent.Ads):
		g.throttleCrawler(r, g.places.SearchEngine(client.Name), result)
	default:
		g.throttleCrawler(r, g.places.Crawlers, result)
	}
}

// throttleBrowser reads a pass only if no place is free, so on a quiet day it costs no budget.
func (g *Guard) throttleBrowser(r *enforce.Request, result *Result) {
	if g.config.Challenge == nil || result.answer.Outcome != challenge.Unchecked {
		return
	}
	if !g.shared.process.routes.IsPage(r) {
		return
	}
	result.place = g.places.Browsers.TryTake()
	if result.place != nil {
		return
	}
	if g.checker == nil {
		// Another tool does the check. No pass of ours would spare a person the wait on each page.
		g.places.Browsers.CountRefusal()
		g.refuse(enforce.Challenge, result)
		return
	}
	result.answer = g.checker.Admit(r, challenge.Busy)
	if result.answer.Outcome != challenge.Unchecked {
		return
	}
	result.place = g.places.Browsers.Take(r.HTTP.Context())
	if result.place == nil {
		result.answer, result.retryAfter = g.checker.Show(r, challenge.Busy), throttle.CalmAfter
		g.refuse(enforce.Challenge, result)
	}
}

func (g *Guard) throttleCrawler(r *enforce.Request, row *throttle.Row, result *Result) {
	result.place = row.Take(r.HTTP.Context())
	if result.place != nil {
		return
	}
	result.retryAfter = throttle.CalmAfter
	if g.config.Pace != nil {
		result.retryAfter = max(result.retryAfter, result.Delay.Interval) // It has spent its allowance.
	}
	g.refuse(enforce.Limit, result)
}

func (g *Guard) refuse(verdict enforce.Verdict, result *Result) {
	result.Decision = enforce.Decision{Verdict: verdict, Cause: enforce.Throttle, Kind: result.Kind, Bot: result.Bot, Group: result.Group, Choice: result.Choice}
	g.logBusy()
}

// logBusy says once that the site is busy, and then when that has ended.
func (g *Guard) logBusy() {
	if g.saidBusy.Swap(true) {
		return
	}
	logger := g.logger.With(zap.String("site", g.site.Name))
	logger.Warn("the site is busy; the throttle is holding robots back", zap.Int("places", g.places.Config.Places))
	go func() {
		for g.places.BusyFor() > 0 {
			select {
			case <-time.After(g.places.BusyFor()):
			case <-g.shared.ctx.Done():
				return // The next configuration goes on from here.
			}
		}
		logger.Info("the site is no longer busy")
		g.saidBusy.Store(false)
	}()
}

// takeOverPlaces gives each guard the throttle of an earlier one with the same
// options, so that a reload does not let twice as many robots in.
func takeOverPlaces(guards, earlier []*Guard) {
	earlier = slices.Clone(earlier)
	for _, g := range guards {
		i := slices.IndexFunc(earlier, func(old *Guard) bool {
			return g.places != nil && old.places != nil && old.places.Config == g.places.Config
		})
		if i >= 0 {
			g.places = earlier[i].places
			earlier = slices.Delete(earlier, i, i+1)
		}
	}
}
