package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

// maxPeriods is as many as a chart can show.
const maxPeriods = 130

// widths are the lengths of a period in seconds, up to a week. Each divides the
// next. After the last they double.
var widths = []int64{1, 5, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400}

// A Timeline is the requests in periods of equal length, which widen as the time that it spans grows.
type Timeline struct {
	Seconds int64    `json:"period_seconds"`
	Periods []Period `json:"periods"` // in order, and only those that have requests
}

// A Period is the requests that were answered in one stretch of time.
type Period struct {
	Start time.Time `json:"start"`

	Browsers int64 `json:"people"`
	Bots     int64 `json:"bots"`

	// Each request is in the first of these that fits it.
	Throttled     int64 `json:"throttled"`
	WouldRefuse   int64 `json:"would_refuse"`
	Denied        int64 `json:"denied"`
	Limited       int64 `json:"limited"`
	Checkable     int64 `json:"challenged"` // browsers on disallowed pages
	OtherBrowsers int64 `json:"other_browsers"`
	Crawlers      int64 `json:"crawlers"`
	Services      int64 `json:"services"`
	Tools         int64 `json:"tools"`

	Timed   int64         `json:"timed"`
	Backend time.Duration `json:"backend_ns"`
	Open    int64         `json:"open"` // the requests at the site at once, on average in the busiest second
}

func (p *Period) count(e *Event, u *Usage) {
	if e.isBrowser() {
		p.Browsers++
	} else {
		p.Bots++
	}
	switch {
	case e.isThrottled():
		p.Throttled++
	case u.WouldRefuse() > 0:
		p.WouldRefuse++
	case u.ToDeny > 0:
		p.Denied++
	case u.ToLimit > 0:
		p.Limited++
	case e.isCheckable():
		p.Checkable++
	case e.isBrowser():
		p.OtherBrowsers++
	case e.Decision.Kind == agent.Crawler:
		p.Crawlers++
	case e.Decision.Kind == agent.Service:
		p.Services++
	default:
		p.Tools++
	}
	p.Timed += u.Timed
	p.Backend += u.Backend
}

func (p *Period) add(more *Period) {
	p.Browsers += more.Browsers
	p.Bots += more.Bots
	p.Throttled += more.Throttled
	p.WouldRefuse += more.WouldRefuse
	p.Denied += more.Denied
	p.Limited += more.Limited
	p.Checkable += more.Checkable
	p.OtherBrowsers += more.OtherBrowsers
	p.Crawlers += more.Crawlers
	p.Services += more.Services
	p.Tools += more.Tools
	p.Timed += more.Timed
	p.Backend += more.Backend
	p.Open = max(p.Open, more.Open)
}

// at returns the period that holds a time, which it adds if need be.
func (t *Timeline) at(unix int64) *Period {
	if n := len(t.Periods); n > 0 {
		last := &t.Periods[n-1]
		if start := last.Start.Unix(); start <= unix && unix < start+t.Seconds {
			return last
		}
		for max(unix, t.Periods[len(t.Periods)-1].Start.Unix())-min(unix, t.Periods[0].Start.Unix()) >= maxPeriods*t.Seconds {
			t.widen()
		}
	}
	start := unix - unix%t.Seconds
	i, found := slices.BinarySearchFunc(t.Periods, start, func(p Period, start int64) int { return cmp.Compare(p.Start.Unix(), start) })
	if !found {
		t.Periods = slices.Insert(t.Periods, i, Period{Start: time.Unix(start, 0).UTC()})
	}
	return &t.Periods[i]
}

func (t *Timeline) widen() {
	narrow := *t
	*t = Timeline{Seconds: 2 * narrow.Seconds}
	if i := slices.Index(widths, narrow.Seconds); 0 <= i && i < len(widths)-1 {
		t.Seconds = widths[i+1]
	}
	t.merge(&narrow)
}

func (t *Timeline) merge(from *Timeline) {
	for t.Seconds < from.Seconds {
		t.widen()
	}
	for i := range from.Periods {
		t.at(from.Periods[i].Start.Unix()).add(&from.Periods[i])
	}
}
