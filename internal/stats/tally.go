package stats

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/safetext"
)

// A report has so many rows.
const (
	topPatterns = 100
	topNetworks = 20
	topHeaders  = 20
)

// Longer text is cut to so many bytes.
const (
	maxName = 64
	maxText = 200
)

// A Tally adds up events. It is not safe for concurrent use.
type Tally struct {
	size       int // of its tables
	keepsPaths bool

	sums        Sums
	sampled     bool
	first, last int64 // in Unix time, or 0
	timeline    Timeline
	busy        *busySeconds // nil until a request has a backend time

	bots     bots
	patterns table[textKey, Pattern]
	networks table[networkKey, Traffic]
	headers  table[textKey, Traffic]
	evidence evidence
}

// NewTally returns an empty Tally for a log, whose tables have that size. Unlike
// those of a [Live], it lists each bot's paths beside its patterns.
func NewTally(size int) *Tally {
	return &Tally{size: size, keepsPaths: true, timeline: Timeline{Seconds: 1}}
}

// Add counts an event. It keeps no part of e.
func (t *Tally) Add(e *Event) {
	u := e.usage(1)
	t.sums.Usage.add(&u)
	t.sampled = t.sampled || e.Weight != 1
	open := t.addToTimeline(e, &u)
	if e.isBrowser() {
		t.sums.Browsers++
		t.sums.Checks.add(new(e.checks(1)))
	} else {
		t.sums.ByBots.add(&u)
		t.addToBot(e, &u)
	}
	if e.NoUserAgent {
		t.sums.NoHeader++
	}
	if e.Weight > 0 {
		t.addSample(e)
		t.evidence.add(e, open, t.size)
	}
}

// addToTimeline returns how many requests were open with this one, or 0 if that is not known.
func (t *Tally) addToTimeline(e *Event, u *Usage) (open int64) {
	unix := e.Time.Unix()
	if unix <= 0 {
		return 0
	}
	t.first, t.last = min(cmp.Or(t.first, unix), unix), max(t.last, unix)
	period := t.timeline.at(unix)
	period.count(e, u)
	if u.Timed == 0 {
		return 0
	}
	if t.busy == nil {
		t.busy = new(busySeconds)
	}
	open = t.busy.add(e.Time, e.Backend, e.Weight)
	period.Open = max(period.Open, open)
	return open
}

func (t *Tally) addSample(e *Event) {
	u := e.usage(e.Weight)
	traffic := Traffic{Requests: u.Requests, Backend: u.Backend, Checks: e.checks(e.Weight)}
	if e.isBrowser() {
		traffic.Browsers = u.Requests
		t.headers.get(textKey(safetext.Clip(e.UserAgent, maxText)), t.size).add(&traffic)
	}
	if e.Addr.IsValid() {
		t.networks.get(networkOf(e.Addr), t.size).add(&traffic)
	}
	t.patterns.get(textKey(e.URL.pattern), t.size).add(&Pattern{Usage: u, Browsers: traffic.Browsers})
}

type networkKey struct{ netip.Prefix }

func (k networkKey) clone() networkKey { return k }

func networkOf(addr netip.Addr) networkKey {
	addr = addr.Unmap()
	bits := 48
	if addr.Is4() {
		bits = 24
	}
	prefix, _ := addr.Prefix(bits) // Those lengths fit.
	return networkKey{prefix}
}

// Merge adds all that another Tally has counted, with no regard for its own size.
func (t *Tally) Merge(from *Tally) {
	t.sums.add(&from.sums)
	t.sampled = t.sampled || from.sampled
	t.first, t.last = min(cmp.Or(t.first, from.first), cmp.Or(from.first, t.first)), max(t.last, from.last)
	t.timeline.merge(&from.timeline)
	t.bots.merge(&from.bots)
	t.patterns.merge(&from.patterns, (*Pattern).add)
	t.networks.merge(&from.networks, (*Traffic).add)
	t.headers.merge(&from.headers, (*Traffic).add)
	t.evidence.merge(&from.evidence)
}

// trim makes a Tally that is complete small, since a server may have thousands.
func (t *Tally) trim(size int) {
	t.busy = nil
	t.timeline.Periods = slices.Clone(t.timeline.Periods)
	t.bots.trim(size)
	t.patterns.trim(size)
	t.networks.trim(2 * topNetworks)
	t.headers.trim(2 * topHeaders)
	t.evidence.trim(size)
}

// Requests returns how many events have been counted.
func (t *Tally) Requests() int64 { return t.sums.Requests }

// Report returns what has been counted, with advice for a site that has that setup.
func (t *Tally) Report(setup Setup) *Report {
	r := &Report{
		Sums: t.sums, Sampled: t.sampled,
		Approximate: t.bots.forgot() || t.patterns.forgotten+t.networks.forgotten+t.headers.forgotten > 0,
		Advice:      t.advise(&setup),
		Timeline:    Timeline{t.timeline.Seconds, append([]Period{}, t.timeline.Periods...)},
	}
	if t.first > 0 {
		r.From, r.To = time.Unix(t.first, 0).UTC(), time.Unix(t.last, 0).UTC()
	}
	r.Bots, r.Unnamed = t.bots.report()
	r.Networks = heaviest(&t.networks, topNetworks, func(k networkKey, traffic Traffic) Network { return Network{k.Prefix, traffic} })
	r.Headers = heaviest(&t.headers, topHeaders, func(k textKey, traffic Traffic) Header { return Header{string(k), traffic} })
	r.Patterns = heaviest(&t.patterns, topPatterns, func(k textKey, p Pattern) Pattern { return Pattern{string(k), p.Usage, p.Browsers} })
	slices.SortStableFunc(r.Patterns, func(a, b Pattern) int { return cmp.Compare(b.Backend, a.Backend) })
	return r
}
