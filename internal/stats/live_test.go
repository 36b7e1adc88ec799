package stats

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/robots"
)

const day = 24 * time.Hour

var usualPolicy = policyOf("User-agent: *\nDisallow: /private/\n\nUser-agent: OwnBot\nDisallow: /own/\n")

func TestLiveReport(t *testing.T) {
	live := NewLive(start)
	add := func(header, target string, change func(*Event)) {
		e := judged(usualPolicy, header, target)
		change(e)
		live.Add(e)
	}
	same := func(*Event) {}
	refuse := func(e *Event, verdict enforce.Verdict) {
		e.Decision.Verdict, e.Refused, e.Timed, e.Bytes, e.Backend = verdict, true, false, 0, 0
	}
	add(browser, "/", same)
	add(gptBot, "/robots.txt", func(e *Event) { e.Authenticity = verify.Verified })
	add(gptBot, "/private/a", func(e *Event) { e.Authenticity = verify.Impostor })
	add(gptBot, "/slow/a", func(e *Event) { e.Backend = time.Second })
	add("LampBot/1", "/", func(e *Event) { refuse(e, enforce.Limit) })
	add("LampBot/2", "/", same)
	add("OwnBot/1", "/", same)
	add("", "/", same)
	add("", "/", func(e *Event) { e.NoUserAgent, e.Decision.Kind = false, agent.Crawler })
	add(browser, "/private/a", func(e *Event) { e.Backend = time.Second / 2 })
	add(browser, "/private/a", func(e *Event) { e.Challenge = challenge.Shown; refuse(e, enforce.Challenge) })
	add(browser, "/private/a", func(e *Event) { e.Challenge, e.Addr = challenge.PassedByClick, netip.MustParseAddr("::ffff:192.0.2.9") })
	add(browser, "/private/a", func(e *Event) { e.Challenge, e.Addr = challenge.Admitted, netip.MustParseAddr("2001:db8:1:2::3") })

	r := live.Report(start, Hour, Setup{})
	equal(t, "totals", []int64{r.Requests, r.Browsers, r.ByBots.Requests, r.Denied(), r.Limited(), r.Refused, r.NoHeader}, []int64{13, 5, 8, 1, 1, 2, 1})
	equal(t, "checks", r.Checks, Checks{1, 1, 1, 1})
	equal(t, "networks", fmt.Sprint(r.Networks), "[{192.0.2.0/24 {12 4 1.57s {1 1 1 0}}} {2001:db8:1::/48 {1 1 10ms {0 0 0 1}}}]")
	equal(t, "headers", r.Headers, []Header{{browser, Traffic{5, 5, 530 * time.Millisecond, r.Checks}}})
	equal(t, "timeline", r.Timeline, Timeline{60, []Period{
		{Start: start, Browsers: 5, Bots: 8, Denied: 1, Limited: 1, Checkable: 4, OtherBrowsers: 1, Crawlers: 5, Tools: 1, Timed: 10, Backend: 1580 * time.Millisecond, Open: 2},
	}})
	equal(t, "the costliest pattern", r.Patterns[0].Text, "/slow/*")
	equal(t, "the next", []any{r.Patterns[1].Text, r.Patterns[1].Requests, r.Patterns[1].Browsers}, []any{"/private/*", int64(5), int64(4)})
	var names []string
	for _, b := range r.Bots {
		names = append(names, fmt.Sprint(b.Name, " ", b.Requests))
	}
	equal(t, "bots", names, []string{"GPTBot 3", "LampBot 2", "(crawler with no name) 1", "(no User-Agent) 1", "OwnBot 1"})
	gpt := r.Bots[0]
	equal(t, "GPTBot", []any{gpt.FetchedRobots, gpt.Verified, gpt.Impostors, gpt.Backend, gpt.Rules},
		[]any{true, int64(1), int64(1), 1010 * time.Millisecond, []Item{{"Disallow: /private/", 2, Hits{1, 1, 1}}}})
	equal(t, "LampBot's rules", r.Bots[1].Rules, []Item{{"Crawl-delay: 0", 0, Hits{1, 0, 1}}})
	equal(t, "the summary", live.Summary(start, Hour).Sums, r.Sums)

	totals := live.Totals()
	equal(t, "challenges", totals.Challenges, Challenges{Shown: 1, PassedByClick: 1})
	equal(t, "decisions", fmt.Sprint(totals.Decisions), "[{person allow false false 4} {other allow false false 3} {GPTBot allow false false 2} "+
		"{GPTBot deny false true 1} {OwnBot allow false false 1} {other limit false false 1} {person challenge false false 1}]")

	text, err := json.Marshal(r)
	decoded := new(Report)
	if err != nil || json.Unmarshal(text, decoded) != nil {
		t.Fatalf("%s, %v", text, err)
	}
	equal(t, "after JSON", decoded, r)
}

func TestABotsBusiestPatternIsListed(t *testing.T) {
	tally := NewTally(presentSize)
	policy := policyOf("User-agent: *\nDisallow: /private")
	for _, v := range slices.Concat(repeated(500, gptBot, "/articles/a"), repeated(1, gptBot, "/private/a", "/private1/a", "/private2/a", "/private3/a", "/private4/a")) {
		tally.Add(judged(policy, v.header, v.target))
	}
	equal(t, "the first", tally.Report(Setup{}).Bots[0].Patterns[0], Item{Text: "/articles/*", Hits: Hits{Requests: 500}})
}

func TestOpenAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		clients, each int
		took          time.Duration
		want          int64
	}{
		"one after another": {1, 50, 900 * time.Millisecond, 1},
		"a burst":           {96, 1, 10 * time.Second, 96},
		"a lasting flood":   {40, 100, 130 * time.Millisecond, 40},
	} {
		tally := NewTally(presentSize)
		for i := range c.clients * c.each {
			e := judged(usualPolicy, browser, "/")
			e.Time, e.Backend = start.Add(time.Duration(1+i/c.clients)*c.took), c.took
			tally.Add(e)
		}
		periods := tally.Report(Setup{}).Timeline.Periods
		equal(t, name, slices.MaxFunc(periods, func(a, b Period) int { return int(a.Open - b.Open) }).Open, c.want)
	}
}

func TestLabelsAreBounded(t *testing.T) {
	live := NewLive(start)
	for _, name := range append([]string{"person", "\xff", strings.Repeat("a", maxName+1)}, strings.Fields(fmt.Sprint(rand.Perm(1000)))...) {
		live.Add(&Event{Time: start, Decision: enforce.Decision{Kind: agent.Crawler, Choice: enforce.ByName, Bot: name, Group: name}})
	}
	counts := live.Totals().Decisions
	equal(t, "labels", len(counts), maxFileNames+1)
	equal(t, "the rest", counts[0], Count{Bot: otherLabel, Requests: 1003 - maxFileNames})
}

func TestNothingIsLostBetweenGoroutines(t *testing.T) {
	const workers, each = 4, 3000
	live := NewLive(start)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			events := []*Event{judged(usualPolicy, gptBot, "/private/"), judged(usualPolicy, browser, "/")}
			for i := range each {
				for _, e := range events {
					e.Time = start.Add(time.Duration(i) * time.Second)
					e.Weight = live.Weigh(e.Time, e.Decision.Kind)
					live.Add(e)
				}
				if i%100 == 0 {
					live.Report(events[0].Time, Day, Setup{})
					live.Totals()
				}
			}
		})
	}
	group.Wait()
	r := live.Report(start.Add(each*time.Second), Hour, Setup{})
	equal(t, "browsers and denials", []int64{r.Browsers, r.Denied(), r.Bots[0].Denied()}, slices.Repeat([]int64{workers * each}, 3))
}

func TestTheHourKnowsWhoReadRobotsEarlier(t *testing.T) {
	live := NewLive(start)
	live.Add(judged(usualPolicy, "LampBot/1", "/robots.txt"))
	later := judged(usualPolicy, "LampBot/1", "/")
	later.Time = start.Add(5 * time.Hour)
	live.Add(later)
	bot := live.Report(later.Time, Hour, Setup{}).Bots[0]
	equal(t, "LampBot", []any{bot.Requests, bot.FetchedRobots}, []any{int64(1), true})
}

func TestRequestsOutsideTheSampleDoNotAllocate(t *testing.T) {
	live := NewLive(start)
	for _, header := range []string{gptBot, "A-Rather-Long-Name-Of-An-Unknown-CrawlerBot/1", browser} {
		for _, target := range []string{"/private/a", "/index.php?title=Cat&action=history"} {
			made := judged(usualPolicy, header, target)
			made.Sample = Sample{}
			allocations := testing.AllocsPerRun(100, func() {
				e := *made
				live.Weigh(start, e.Decision.Kind)
				live.Add(&e)
			})
			equal(t, header+" "+target, allocations, 0.0)
		}
	}
}

func heapSize() int64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

var catalogue = slices.Collect(agent.Clients())

// invented returns a request of a flood, in which all that can be long or new is so.
func invented(random *rand.Rand) *Event {
	word := func() string {
		letters := make([]byte, maxWord)
		for i := range letters {
			letters[i] = 'a' + byte(random.IntN(26))
		}
		return string(letters)
	}
	long := strings.Repeat(word(), 20)
	e := &Event{Time: start, Method: "GET", Target: "/" + word() + "/" + word() + ".php?" + word() + "=&" + word() + "=&action=" + word()}
	e.Sample = Sample{Weight: 1, URL: ReadURL(e.Target), UserAgent: long, Addr: netip.AddrFrom16([16]byte([]byte(long))), ViaProxy: true}
	e.Decision = enforce.Decision{Kind: agent.Crawler, Choice: enforce.ByName, Bot: long, Group: long[:maxName]}
	switch random.IntN(4) {
	case 0:
		e.Decision = enforce.Decision{Choice: enforce.ByChallenge}
	case 1:
		e.Client = catalogue[random.IntN(len(catalogue))]
	}
	if !e.isBrowser() && random.IntN(2) == 0 {
		e.Decision.Verdict, e.Decision.Rule = enforce.Deny, robots.Rule{Effect: robots.Disallow, Pattern: long}
	}
	return e
}

func TestMemoryInAFlood(t *testing.T) {
	random, before := rand.New(rand.NewPCG(1, 2)), heapSize()
	live, most := NewLive(start), int64(0)
	steady := judged(usualPolicy, "LampBot/1", "/steady/a")
	var now time.Time
	// A flood fills each part of the day, and then each part of the last hour.
	for after := time.Duration(0); after < day; after += 5 * time.Minute {
		if after%(2*time.Hour) != 0 && after < day-time.Hour {
			continue
		}
		now = start.Add(after)
		steady.Time = now
		for i := range 5000 {
			e := invented(random)
			e.Time = now
			live.Add(e)
			if i%100 == 0 {
				live.Add(steady)
			}
		}
		most = max(most, heapSize()-before)
	}
	t.Logf("%.1f MB", float64(most)/1e6)
	if most > 20e6 {
		t.Errorf("took %d bytes", most)
	}
	r := live.Report(now, Hour, Setup{})
	i := slices.IndexFunc(r.Bots, func(b Bot) bool { return b.Name == "LampBot" })
	if !r.Approximate || r.Requests != 12*5050 || i < 0 || r.Bots[i].Requests != 12*50 {
		t.Errorf("approximate %t, %d requests, the steady bot at %d", r.Approximate, r.Requests, i)
	}
}

func TestALateBotIsSeenInAFlood(t *testing.T) {
	random, tally := rand.New(rand.NewPCG(1, 2)), NewTally(presentSize)
	for i := range 30_000 {
		tally.Add(invented(random))
		if i >= 20_000 && i%50 == 0 {
			tally.Add(judged(usualPolicy, "LateBot/1", "/"))
		}
	}
	bots := tally.Report(Setup{}).Bots
	if i := slices.IndexFunc(bots, func(b Bot) bool { return b.Name == "LateBot" }); i < 0 || bots[i].Requests < 190 {
		t.Errorf("too few of its 200 requests were counted; it is at %d", i)
	}
}

// A quiet site has a request every 90 seconds.
func TestMemoryOfQuietSites(t *testing.T) {
	var events []*Event
	for i, v := range sites["WordPress"].visits(int(day / (90 * time.Second))) {
		e := judged(usualPolicy, v.header, v.target)
		e.Time = start.Add(time.Duration(i) * 90 * time.Second)
		events = append(events, e)
	}
	before, lives := heapSize(), make([]*Live, 100) // The sites share nothing, so a tenth of them tells.
	for i := range lives {
		lives[i] = NewLive(start)
		for _, e := range events {
			lives[i].Add(e)
		}
	}
	taken := (heapSize() - before) * 1000 / int64(len(lives))
	t.Logf("%.1f MB for 1,000 sites", float64(taken)/1e6)
	const limit = 160e6 * 1.05 // The race detector makes small objects larger.
	if r := lives[0].Report(events[len(events)-1].Time, Day, Setup{}); taken > limit || r.Approximate {
		t.Errorf("1,000 sites take %d bytes; approximate %t", taken, r.Approximate)
	}
}

func BenchmarkReportInAFlood(b *testing.B) {
	random, live := rand.New(rand.NewPCG(1, 2)), NewLive(start)
	for i := range 240_000 {
		e := invented(random)
		e.Time = start.Add(time.Duration(i/10_000) * time.Hour)
		live.Add(e)
	}
	for b.Loop() {
		live.Report(start.Add(day-time.Second), Day, Setup{})
	}
}

func BenchmarkAdd(b *testing.B) {
	random, flood := rand.New(rand.NewPCG(1, 2)), make([]*Event, 100_000)
	for i := range flood {
		flood[i] = judged(usualPolicy, fmt.Sprintf("N%xBot/1", random.Uint32()), invented(random).Target[:30])
	}
	for _, c := range []struct {
		name   string
		events []*Event
	}{
		{"allowed", []*Event{judged(usualPolicy, gptBot, "/blog/2026/hello")}},
		{"denied", []*Event{judged(usualPolicy, gptBot, "/private/a")}},
		{"trap", []*Event{judged(usualPolicy, gptBot, "/index.php?title=Cat&action=history")}},
		{"browser", []*Event{judged(usualPolicy, browser, "/private/a")}},
		{"invented", flood},
	} {
		b.Run(c.name, func(b *testing.B) {
			live := NewLive(start)
			for _, v := range sites["MediaWiki"].visits(1000) {
				live.Add(judged(usualPolicy, v.header, v.target))
			}
			b.ReportAllocs()
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for i := 0; pb.Next(); i++ {
					e := *c.events[i%len(c.events)]
					e.Weight = live.Weigh(start, e.Decision.Kind)
					if e.Weight > 0 {
						e.URL = ReadURL(e.Target)
					}
					live.Add(&e)
				}
			})
		})
	}
}
