package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

// A recount is the plain way to the report's figures: a number under each name.
type recount map[string]int64

func (c recount) add(name string, n int64) {
	if n != 0 {
		c[name] += n
	}
}

func recountOf(events []*Event, from time.Time, period time.Duration) recount {
	c := recount{}
	for _, e := range events {
		if e.Time.Before(from) {
			continue
		}
		rows := []string{"all", "pattern " + e.URL.pattern}
		if e.Decision.Kind == agent.Person {
			c.add("header "+e.UserAgent, 1)
		} else {
			rows = append(rows, "bots", "bot "+e.Decision.Bot)
		}
		for _, row := range rows {
			c.add(row+" requests", 1)
			c.add(row+" bytes", e.Bytes)
			c.add(row+" backend", int64(e.Backend))
			switch verdict := e.Decision.Verdict; {
			case e.Decision.Cause == enforce.Throttle:
				c.add(row+" throttled", 1)
			case e.Refused:
				c.add(row+" "+verdict.String(), 1)
			case verdict != enforce.Allow:
				c.add(row+" would refuse", 1)
			}
		}
		c.add("network "+netip.PrefixFrom(e.Addr, 24).Masked().String(), 1)
		c.add(fmt.Sprint("period ", e.Time.Truncate(period).Unix()), 1)
		c.add(fmt.Sprint("backend in ", e.Time.Truncate(period).Unix()), int64(e.Backend))
		c.add("in the chart", 1)
		if e.Refused {
			c.add("refused", 1)
			c.add("refused in the chart", 1)
		}
	}
	return c
}

func figuresOf(r *Report) recount {
	c, rows := recount{}, map[string]Usage{"all": r.Usage, "bots": r.ByBots}
	for _, p := range r.Patterns {
		rows["pattern "+p.Text] = p.Usage
	}
	for _, b := range r.Bots {
		rows["bot "+b.Name] = b.Usage
	}
	for row, u := range rows {
		for name, n := range map[string]int64{
			"requests": u.Requests, "bytes": u.Bytes, "backend": int64(u.Backend),
			"throttled": u.Throttled, "deny": u.Denied(), "limit": u.Limited(), "would refuse": u.WouldRefuse(),
		} {
			c.add(row+" "+name, n)
		}
	}
	for _, h := range r.Headers {
		c.add("header "+h.Text, h.Requests)
	}
	for _, n := range r.Networks {
		c.add("network "+n.Prefix.String(), n.Requests)
	}
	for _, p := range r.Timeline.Periods {
		c.add(fmt.Sprint("period ", p.Start.Unix()), p.Browsers+p.Bots)
		c.add("in the chart", p.Throttled+p.WouldRefuse+p.Denied+p.Limited+p.Checkable+p.OtherBrowsers+p.Crawlers+p.Services+p.Tools)
		c.add(fmt.Sprint("backend in ", p.Start.Unix()), int64(p.Backend))
		c.add("refused in the chart", p.Denied+p.Limited+p.Throttled)
	}
	c.add("refused", r.Refused)
	return c
}

// The owner ends a dry run and starts it again every few hours, and looks at the report all the time.
func TestFiguresAgreeWithARecountThroughADay(t *testing.T) {
	began := start.Add(100 * time.Minute)
	random, live, now := rand.New(rand.NewPCG(1, 2)), NewLive(began), began
	policy := policyOf("User-agent: *\nDisallow: /*&action=\n\nUser-agent: GPTBot\nDisallow: /\n")
	var events []*Event
	for i, v := range sites["MediaWiki"].visits(12_000) {
		now = now.Add(time.Duration(random.IntN(18_000)) * time.Millisecond)
		if i == 9000 {
			now = now.Add(5 * time.Hour) // No one comes at night.
		}
		e := judged(policy, v.header, v.target)
		e.Time, e.DryRun, e.Addr = now, i/1000%2 == 0, netip.AddrFrom4([4]byte{192, 0, byte(random.IntN(15)), byte(i)})
		if !e.Refused && e.Decision.Kind == agent.Crawler && random.IntN(10) == 0 {
			e.Decision.Verdict = enforce.Limit
			if !e.DryRun && random.IntN(2) == 0 {
				e.Decision.Cause = enforce.Throttle
			}
		}
		e.Refused = e.Decision.Verdict != enforce.Allow && !e.DryRun
		e.Timed, e.Bytes, e.Backend = false, 0, 0
		if !e.Refused {
			e.Timed, e.Bytes, e.Backend = true, random.Int64N(9000), time.Duration(random.IntN(1e9))
		}
		events = append(events, e)
		live.Add(e)
		if i%500 != 0 {
			continue
		}
		for _, span := range []Span{Hour, Day} {
			r := live.Report(now, span, Setup{})
			equal(t, "the figures", figuresOf(r), recountOf(events, r.From, time.Duration(span.period)*time.Second))
			covered, length := now.Sub(r.From), time.Duration(span.length)*time.Second
			if r.Approximate || r.Sampled || r.From.Before(began) || covered > length || covered < min(length*5/6, now.Sub(began)) || t.Failed() {
				t.Fatalf("at %v: from %v, approximate %t, sampled %t", now, r.From, r.Approximate, r.Sampled)
			}
		}
	}
}

func TestANewBusyPatternSurvivesRefreshes(t *testing.T) {
	live, now := NewLive(start), start
	add := func(target string) {
		e := judged(usualPolicy, gptBot, target)
		e.Time = now
		live.Add(e)
	}
	for i := range 40 * 400 {
		add(fmt.Sprintf("/%c%c/a", 'a'+i%20, 'a'+i/20%20))
	}
	for range 880 {
		now = now.Add(4 * time.Second)
		add("/articles/a")
		add("/articles/b")
		if now.Second() == 0 {
			live.Report(now, Day, Setup{})
		}
	}
	r := live.Report(now, Day, Setup{})
	equal(t, "the pattern", []any{r.Patterns[0].Text, r.Patterns[0].Requests, r.Approximate}, []any{"/articles/*", int64(1760), true})
	equal(t, "in the bot's row", r.Bots[0].Patterns[0].Requests, int64(1760))
}

func TestAFloodIsSampled(t *testing.T) {
	const each = 100_000
	live, sampled := NewLive(start), 0
	kinds := []*Event{judged(usualPolicy, browser, "/a/x"), judged(usualPolicy, browser, "/b/x"), judged(usualPolicy, gptBot, "/private/x")}
	for e := range slices.Values(slices.Repeat(kinds, each)) {
		e.Weight = live.Weigh(start, e.Decision.Kind)
		sampled += int(min(e.Weight, 1))
		live.Add(e)
	}
	r := live.Report(start, Hour, Setup{})
	equal(t, "exact counts", []int64{r.Browsers, r.Refused, r.Bots[0].Refused}, []int64{2 * each, each, each})
	// An estimate's standard deviation is 1.3% here.
	for _, estimate := range []int64{r.Patterns[0].Requests, r.Patterns[1].Requests, r.Patterns[2].Requests, r.Headers[0].Requests / 2, r.Bytes / 2000} {
		if math.Abs(float64(estimate)/each-1) > 0.1 {
			t.Errorf("%d stands for %d", estimate, each)
		}
	}
	if !r.Sampled || sampled > each/2 {
		t.Errorf("%d requests were looked at, and the report says %t", sampled, r.Sampled)
	}
	equal(t, "the weight in the next minute", live.Weigh(start.Add(time.Minute), agent.Person), int64(1))
}
