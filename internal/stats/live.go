package stats

import (
	"slices"
	"sync"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

// These are the sizes of the tables of the present part, and of one that has ended.
const presentSize, pastSize = 250, 120

// A Span is how far a live report looks back. It is kept in parts of equal
// length, and its chart has periods. All three are in seconds.
type Span struct{ length, part, period int64 }

// The spans.
var (
	Hour = Span{length: 3600, part: 5 * 60, period: 60}
	Day  = Span{length: 86400, part: 4 * 3600, period: 15 * 60}
)

// partAt returns the start of the part that holds a time.
func (s Span) partAt(unix int64) int64 { return unix - unix%s.part }

// start returns the start of the oldest part that the span has at some time.
func (s Span) start(unix int64) int64 { return s.partAt(unix) + s.part - s.length }

func (s Span) newTally() *Tally {
	return &Tally{size: presentSize, timeline: Timeline{Seconds: s.period}}
}

// A Live is the tally of one running site. It is safe for concurrent use.
//
// Requests are added to the present part of the hour. When that ends, it joins
// the parts of the hour and is merged into the last part of the day. Those never
// change, so a report holds up requests only while it reads the present part.
type Live struct {
	since          time.Time
	browsers, bots sampler // A flood of the one does not blur the other.

	mu        sync.Mutex
	totals    totals
	present   part
	hour, day []part // in order, and only those that have requests
}

type part struct {
	start int64 // in Unix time
	*Tally
}

// NewLive returns a Live that counts from now.
func NewLive(now time.Time) *Live {
	return &Live{since: now, totals: totals{byLabel: map[string]*[]Count{}}, present: part{Hour.partAt(now.Unix()), Hour.newTally()}}
}

// Weigh returns the Weight for the [Sample] of a request that has just come.
func (l *Live) Weigh(now time.Time, kind agent.Kind) int64 {
	if kind == agent.Person {
		return l.browsers.weigh(now)
	}
	return l.bots.weigh(now)
}

// Add counts a request. It keeps no part of e. One from a part that has ended is
// moved to the start of the present part.
func (l *Live) Add(e *Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance(e.Time.Unix())
	if e.Time.Unix() < l.present.start {
		late := *e
		late.Time = time.Unix(l.present.start, 0)
		e = &late
	}
	l.present.Add(e)
	l.totals.add(e)
}

// advance ends the present part if its time is over.
func (l *Live) advance(now int64) {
	if now < l.present.start+Hour.part {
		return
	}
	ended := l.present
	l.present = part{Hour.partAt(now), Hour.newTally()}
	if ended.Requests() > 0 {
		ofDay := part{Day.partAt(ended.start), Day.newTally()}
		if n := len(l.day); n > 0 && l.day[n-1].start == ofDay.start {
			ofDay.Merge(l.day[n-1].Tally)
			l.day = l.day[:n-1]
		}
		ofDay.Merge(ended.Tally)
		ofDay.trim(pastSize)
		ended.trim(pastSize)
		l.hour, l.day = append(l.hour, ended), append(l.day, ofDay)
	}
	l.hour = slices.DeleteFunc(l.hour, func(p part) bool { return p.start < Hour.start(now) })
	l.day = slices.DeleteFunc(l.day, func(p part) bool { return p.start < Day.start(now) })
}

// Report returns what has been counted in a span. Old requests leave in parts,
// so it may start later than the span would: see From.
func (l *Live) Report(now time.Time, span Span, setup Setup) *Report {
	sum := span.newTally()
	l.mu.Lock()
	l.advance(now.Unix())
	sum.Merge(l.present.Tally)
	past, day := slices.Clone(l.past(span)), slices.Clone(l.day)
	l.mu.Unlock()

	for _, p := range past {
		sum.Merge(p.Tally)
	}
	sum.bots.trim(presentSize)
	sum.bots.markReaders(day) // An honest crawler reads robots.txt only about once a day.
	return l.dated(sum.Report(setup), now, span)
}

// Summary returns a report that has only its Sums, which is quick.
func (l *Live) Summary(now time.Time, span Span) *Report {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance(now.Unix())
	r := &Report{Sums: l.present.sums, Sampled: l.present.sampled}
	for _, p := range l.past(span) {
		r.add(&p.sums)
		r.Sampled = r.Sampled || p.sampled
	}
	return l.dated(r, now, span)
}

func (l *Live) past(span Span) []part {
	if span == Day {
		return l.day
	}
	return l.hour
}

func (l *Live) dated(r *Report, now time.Time, span Span) *Report {
	r.From = time.Unix(max(span.start(now.Unix()), l.since.Unix()), 0).UTC()
	r.To = time.Unix(now.Unix(), 0).UTC()
	return r
}
