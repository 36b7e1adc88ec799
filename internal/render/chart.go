package render

import (
	"time"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// minBars keeps the first minute after a start from filling a chart.
const minBars = 10

// A chart is stacked bars. Its lengths are in percent of its width and height.
type chart struct {
	Title, Note string
	Top, Half   string
	Times       [3]string // at its start, middle and end
	Key         []layer   // with the sums of all bars; nil if it has one colour
	Bars        []bar
}

type bar struct {
	Label       string
	Left, Width float64
	Layers      []layer
}

// A layer is one colour of a bar, or of the whole chart.
type layer struct {
	Class, Name string
	Value       int64
	Top, Height float64
}

// requestLayers splits a period, from the bottom of a bar to its top.
func requestLayers(p stats.Period) []layer {
	return []layer{
		{Class: "denied", Name: "denied", Value: p.Denied},
		{Class: "limited", Name: "refused over Crawl-delay", Value: p.Limited},
		{Class: "throttled", Name: "held back by the throttle", Value: p.Throttled},
		{Class: "spared", Name: "would be refused", Value: p.WouldRefuse},
		{Class: "challenged", Name: "browsers on disallowed pages", Value: p.Checkable},
		{Class: "crawlers", Name: "allowed crawlers", Value: p.Crawlers},
		{Class: "tools", Name: "services and tools", Value: p.Services + p.Tools},
		{Class: "browsers", Name: "other browsers", Value: p.OtherBrowsers},
	}
}

// chartsOf returns the chart of requests, and those of speed if that is known.
func chartsOf(r *stats.Report) []*chart {
	if len(r.Timeline.Periods) == 0 {
		return nil
	}
	requests := newChart(r, requestLayers, comma)
	requests.Title, requests.Note = "Requests", "in periods of "+periodName(r.Timeline.Seconds)
	if r.Timed == 0 {
		return []*chart{requests}
	}
	speed := newChart(r,
		func(p stats.Period) []layer {
			return []layer{{Class: "load", Name: "an answer", Value: int64(mean(p.Backend, p.Timed))}}
		},
		func(n int64) string { return duration(time.Duration(n)) })
	speed.Title, speed.Note, speed.Key = "Time for an answer", "on average", nil
	open := newChart(r, func(p stats.Period) []layer { return []layer{{Class: "load", Name: "open", Value: p.Open}} }, comma)
	open.Title, open.Note, open.Key = "Requests open at once", "in a period's busiest second", nil
	return []*chart{requests, speed, open}
}

func newChart(r *stats.Report, layersOf func(stats.Period) []layer, format func(int64) string) *chart {
	periods, step := r.Timeline.Periods, r.Timeline.Seconds
	start := min(periods[0].Start.Unix(), r.From.Unix()/step*step)
	end := max(periods[len(periods)-1].Start.Unix(), r.To.Unix()/step*step) + step
	end = max(end, start+minBars*step)
	c := &chart{Key: layersOf(stats.Period{}), Times: [3]string{timeIn(start, step), timeIn((start+end)/2, step), timeIn(end, step)}}

	var highest int64
	for _, p := range periods {
		var height int64
		for i, l := range layersOf(p) {
			height += l.Value
			c.Key[i].Value += l.Value
		}
		highest = max(highest, height)
	}
	half := roundUp(max((highest+1)/2, 1))
	c.Top, c.Half = format(2*half), format(half)

	across := func(seconds int64) float64 { return 100 * float64(seconds) / float64(end-start) }
	for _, p := range periods {
		b := bar{Label: timeIn(p.Start.Unix(), step) + " UTC", Left: across(p.Start.Unix() - start), Width: 0.84 * across(step)}
		top := 100.0
		for _, l := range layersOf(p) {
			if l.Value > 0 {
				l.Height = 100 * float64(l.Value) / float64(2*half)
				top -= l.Height
				l.Top = top
				b.Layers = append(b.Layers, l)
				b.Label += "\n" + l.Name + ": " + format(l.Value)
			}
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// timeIn shows as much of a time as tells the periods of that length apart.
func timeIn(unix, step int64) string {
	t := time.Unix(unix, 0).UTC()
	switch {
	case step < 60:
		return t.Format(time.TimeOnly)
	case step == 60:
		return t.Format("15:04")
	case step >= 86400:
		return t.Format(time.DateOnly)
	}
	return dateTime(t)
}

// roundUp leaves one significant digit, or a 5 after it.
func roundUp(n int64) int64 {
	unit := int64(1)
	for unit*10 < n {
		unit *= 10
	}
	unit = (unit + 1) / 2
	return (n + unit - 1) / unit * unit
}

func periodName(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"day", 86400}, {"hour", 3600}, {"minute", 60}} {
		if seconds >= unit.seconds {
			return count(seconds/unit.seconds, unit.name)
		}
	}
	return count(seconds, "second")
}
