package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

const (
	// Advice is given for at least minRequests requests. One that shuts clients
	// out also needs one part in minShare of the cost, or in nameShare for one name.
	minRequests = 10
	minShare    = 100
	nameShare   = 10
)

// A Setup is what a site has already, which advice must fit and need not repeat.
type Setup struct {
	Challenge, Throttle, Verify bool
	DryRun, ServeOff            bool
	Block, Crawlers             []string // the words of those options
	NoFile                      bool     // the site has no robots.txt to add to

	// Advice for the file, or for Caddy's own options, may have been followed at
	// these times. It is given again once a later request shows that it was not.
	RulesChanged, Reloaded time.Time
}

// An AdviceKind is what a piece of advice would change.
type AdviceKind string

// The kinds of advice.
const (
	AddStarter     AdviceKind = "disallow"
	AddBlock       AdviceKind = "block"
	AddChallenge   AdviceKind = "challenge"
	AddThrottle    AdviceKind = "throttle"
	AddCrawlers    AdviceKind = "crawlers"
	AddVerify      AdviceKind = "verify"
	TrustProxy     AdviceKind = "trusted_proxies"
	StartEnforcing AdviceKind = "enforce"
)

// A Place is where the lines of some advice go.
type Place string

// The places.
const (
	InRobotsTxt     Place = "robots.txt"
	InDirective     Place = "directive"
	InGlobalOptions Place = "global_options"
)

// Advice is a change, and the requests that it would have met. Two pieces of
// advice may count the same request.
type Advice struct {
	Kind  AdviceKind `json:"kind"`
	Place Place      `json:"place"`
	Lines []string   `json:"lines"` // to be pasted; ending a dry run has none

	App     string   `json:"app,omitempty"`     // of a starter
	Purpose string   `json:"purpose,omitempty"` // of a block that is not for one name
	Bots    []string `json:"bots,omitempty"`    // the busiest of those that it is about

	Cost
	Browsers int64 `json:"browsers,omitempty"` // the part of a starter's requests that only the challenge stops
}

func (c Cost) advice(kind AdviceKind, lines ...string) Advice {
	return Advice{Kind: kind, Place: InDirective, Lines: append([]string{}, lines...), Cost: c}
}

// advise returns the advice about the most work first.
func (t *Tally) advise(setup *Setup) []Advice {
	starter, browsers := t.adviseStarter(setup)
	crawlers := t.adviseCrawlers(setup)
	advice := slices.Concat(
		starter, t.adviseChallenge(setup, browsers),
		t.adviseBlock(setup), crawlers, t.adviseVerify(setup),
		t.adviseThrottle(setup, len(crawlers) > 0),
	)
	slices.SortStableFunc(advice, func(a, b Advice) int {
		return cmp.Or(cmp.Compare(b.Backend, a.Backend), cmp.Compare(b.Requests, a.Requests))
	})
	advice = append(advice, t.adviseProxy(setup)...)
	if bots := &t.sums.ByBots; setup.DryRun && bots.WouldRefuse() > 0 {
		advice = append(advice, Cost{Requests: bots.WouldRefuse(), Bytes: bots.WouldDenyBytes, Backend: bots.WouldDenyBackend}.advice(StartEnforcing))
	}
	return append([]Advice{}, advice...)
}

// adviseChallenge also counts the browsers on the pages that a starter would disallow.
func (t *Tally) adviseChallenge(setup *Setup, browsers Cost) []Advice {
	browsers.add(&t.evidence.unchecked)
	if setup.Challenge || browsers.Requests < minRequests {
		return nil
	}
	return []Advice{browsers.advice(AddChallenge, "challenge")}
}

// adviseThrottle counts tools and services only if some are to become crawlers, as no others ever wait.
func (t *Tally) adviseThrottle(setup *Setup, withTools bool) []Advice {
	var sum Cost
	var lines []string
	crowded := &t.evidence.crowded
	if browsers := &crowded[agent.Person]; browsers.Requests >= minRequests && (!setup.Challenge || !setup.Throttle) {
		sum.add(browsers)
		if !setup.Challenge {
			lines = append(lines, "challenge")
		}
	}
	if !setup.Throttle {
		sum.add(&crowded[agent.Crawler])
		if withTools {
			sum.add(&crowded[agent.Tool])
			sum.add(&crowded[agent.Service])
		}
		lines = append(lines, "throttle 2") // That suits the smallest apps, such as php-fpm with its default of 5 workers.
	}
	if sum.Requests < minRequests {
		return nil
	}
	return []Advice{sum.advice(AddThrottle, lines...)}
}

func (t *Tally) adviseProxy(setup *Setup) []Advice {
	for _, proxy := range t.evidence.proxies.rows {
		// A few, such as a local health check, may come directly.
		if c := proxy.value; c.Requests >= max(minRequests, t.sums.Requests*9/10) && c.wentOnAfter(setup.Reloaded) {
			a := c.advice(TrustProxy, "servers {", "    trusted_proxies static "+proxy.key.String(), "}")
			a.Place = InGlobalOptions
			return []Advice{a}
		}
	}
	return nil
}
