package stats

import (
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/examples/starters"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A request was slow because of a crowd if it took so long, with so many open at once.
const slowAnswer, crowd = 500 * time.Millisecond, 5

// evidence is what advice rests on: the requests that each change would have met.
type evidence struct {
	apps      table[textKey, Cost] // the requests that showed a starter's app
	starters  table[starterKey, Cost]
	unchecked Cost                    // browsers on disallowed pages, with no challenge
	crowded   [agent.Crawler + 1]Cost // by the kind of client
	proxies   table[networkKey, Cost]
}

// A starterKey is one rule of a starter, in the group that needs it. Browsers have no group.
type starterKey struct {
	starter     *starters.Starter
	group, rule string
}

func (k starterKey) clone() starterKey { return starterKey{k.starter, strings.Clone(k.group), k.rule} }

func (ev *evidence) add(e *Event, open int64, size int) {
	if e.ViaProxy && e.Addr.IsValid() {
		ev.proxies.get(networkOf(e.Addr), size).count(e)
	}
	if e.Refused || !enforce.IsRead(e.Method) {
		return
	}
	if e.checks(1).WouldChallenge > 0 {
		ev.unchecked.count(e)
	}
	if e.Backend >= slowAnswer && open >= crowd && !e.URL.isAsset {
		ev.crowded[e.Decision.Kind].count(e)
	}
	if e.NotFound {
		return // Scanners ask every site for the URLs of every app.
	}
	for _, m := range e.URL.starters {
		if m.IsSign {
			ev.apps.get(textKey(m.Name), size).count(e)
		}
		// The longer rule wins, so the starter's must be longer than an Allow that matched.
		if group, ok := groupThatAllows(e); ok && len(m.Disallow) > len(e.Decision.Rule.Pattern) {
			ev.starters.get(starterKey{m.Starter, group, m.Disallow}, size).count(e)
		}
	}
}

// groupThatAllows returns the group in which a new rule would stop a request, or
// "" for a browser's. It reports false if no rule could, or if one does already.
func groupThatAllows(e *Event) (group string, ok bool) {
	d := &e.Decision
	if d.Verdict != enforce.Allow || d.Cause != enforce.Rules {
		return "", false
	}
	switch d.Choice {
	case enforce.IsPerson:
		return "", e.IsPage
	case enforce.ByWildcard:
		return robots.Wildcard, true
	case enforce.ByName, enforce.ByFallback:
		return d.Group, d.Kind == agent.Crawler && isToken(d.Group)
	case enforce.NoGroup:
		return robots.Wildcard, d.Kind == agent.Crawler && (e.Client == nil || !e.Client.IgnoresWildcard)
	}
	return "", false
}

func (ev *evidence) merge(from *evidence) {
	ev.apps.merge(&from.apps, (*Cost).add)
	ev.starters.merge(&from.starters, (*Cost).add)
	ev.unchecked.add(&from.unchecked)
	for kind := range ev.crowded {
		ev.crowded[kind].add(&from.crowded[kind])
	}
	ev.proxies.merge(&from.proxies, (*Cost).add)
}

func (ev *evidence) trim(size int) {
	ev.apps.trim(size)
	ev.starters.trim(size)
	ev.proxies.trim(topNetworks)
}

// A floodMeter tells a flood from a bot that is merely most of a quiet site's traffic, such as a monitor.
type floodMeter struct {
	minute  int64
	busy    time.Duration
	flooded bool // in some minute it read twice a second, or had a request open all the time
}

func (m *floodMeter) count(e *Event) {
	if e.Time.IsZero() || !enforce.IsRead(e.Method) || e.URL.isAsset {
		return
	}
	if minute := e.Time.Unix() / 60; minute != m.minute {
		m.minute, m.busy = minute, 0
	}
	// One long download is no flood.
	m.busy += min(max(e.Backend, time.Second/2), 5*time.Second) * time.Duration(e.Weight)
	m.flooded = m.flooded || m.busy >= time.Minute
}
