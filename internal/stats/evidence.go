package stats

import (
	"maps"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A request was slow because of a crowd if it took so long, with so many open at once.
const slowAnswer, crowd = 500 * time.Millisecond, 5

// evidence is what advice rests on: the requests that each change would have met.
type evidence struct {
	apps      map[string]bool // the starters whose app has shown itself
	starters  table[cost]     // under a starter's name, a group and a rule; browsers have no group
	unchecked cost            // browsers on disallowed pages, with no challenge
	crowded   [agent.Crawler + 1]cost
	proxies   table[cost] // under their network
}

func (ev *evidence) add(e *Event, open int64, size int) {
	if e.ViaProxy && e.Addr.IsValid() {
		ev.proxies.get(networkOf(e.Addr).String(), size).count(e)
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
			ev.noteApps(map[string]bool{m.Name: true})
		}
		// The longer rule wins, so the starter's must be longer than an Allow that matched.
		if group, ok := groupThatAllows(e); ok && len(m.Disallow) > len(e.Decision.Rule.Pattern) {
			ev.starters.get(m.Name+"\n"+group+"\n"+m.Disallow, size).count(e)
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

func (ev *evidence) noteApps(apps map[string]bool) {
	if ev.apps == nil {
		ev.apps = map[string]bool{}
	}
	maps.Copy(ev.apps, apps)
}

func (ev *evidence) merge(from *evidence) {
	ev.noteApps(from.apps)
	ev.starters.merge(&from.starters, (*cost).add)
	ev.unchecked.add(&from.unchecked)
	for kind := range ev.crowded {
		ev.crowded[kind].add(&from.crowded[kind])
	}
	ev.proxies.merge(&from.proxies, (*cost).add)
}

func (ev *evidence) trim(size int) {
	ev.starters.trim(size)
	ev.proxies.trim(topNetworks)
}

// A cost is what some requests took from the site.
type cost struct {
	requests, bytes int64
	backend         time.Duration
	last            int64 // the time of the latest, in Unix milliseconds
}

func (c cost) weight() int64 { return c.requests + c.backend.Milliseconds() }

func (c *cost) count(e *Event) {
	u := e.usage(e.Weight)
	c.add(&cost{u.Requests, u.Bytes, u.Backend, e.Time.UnixMilli()})
}

func (c *cost) add(more *cost) {
	c.requests += more.requests
	c.bytes += more.bytes
	c.backend += more.backend
	c.last = max(c.last, more.last)
}

// wentOnAfter reports whether any of the requests came after a change, which so has not stopped them.
func (c cost) wentOnAfter(change time.Time) bool { return c.last >= change.UnixMilli() }

// isPartOf reports whether c is enough for advice, and at least one part in share of the whole by any measure.
func (c cost) isPartOf(whole *Usage, share int64) bool {
	return c.requests >= minRequests &&
		(c.requests >= whole.Requests/share || c.bytes > whole.Bytes/share || c.backend > whole.Backend/time.Duration(share))
}

// A pressure tells a flood from a bot that is merely most of a quiet site's traffic, such as a monitor.
type pressure struct {
	minute  int64
	busy    time.Duration
	flooded bool // in some minute it read twice a second, or had a request open all the time
}

func (p *pressure) count(e *Event) {
	if e.Time.IsZero() || !enforce.IsRead(e.Method) || e.URL.isAsset {
		return
	}
	if minute := e.Time.Unix() / 60; minute != p.minute {
		p.minute, p.busy = minute, 0
	}
	// One long download is no flood.
	p.busy += min(max(e.Backend, time.Second/2), 5*time.Second) * time.Duration(e.Weight)
	p.flooded = p.flooded || p.busy >= time.Minute
}
