package audit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/robots"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func line(after time.Duration, host, header, target string) string {
	return fmt.Sprintf("%s 192.0.2.1 - - [%s] \"GET %s HTTP/1.1\" 200 10 \"-\" %q\n", host, start.Add(after).Format("02/Jan/2006:15:04:05 -0700"), target, header)
}

const usualRules = "User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /private/\n"

// policiesOf takes hosts, each followed by its robots.txt.
func policiesOf(pairs ...string) Policies {
	policies := Policies{}
	for pair := range slices.Chunk(pairs, 2) {
		file, err := robots.Parse(pair[1])
		if err != nil {
			panic(err)
		}
		policies.Add(pair[0], enforce.Policy{File: file, Source: pair[0] + ".txt"})
	}
	return policies
}

func run(a Audit, logs ...string) (*Report, error) {
	if a.Policies == nil {
		a.Policies = policiesOf("", usualRules)
	}
	for i, log := range logs {
		if err := a.Read(fmt.Sprint("log", i), strings.NewReader(log)); err != nil {
			return nil, err
		}
	}
	return a.Report()
}

func mustRun(t *testing.T, a Audit, logs ...string) *Report {
	t.Helper()
	report, err := run(a, logs...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestReport(t *testing.T) {
	const day = 24 * time.Hour
	report := mustRun(t, Audit{Hosts: []string{"A.test"}},
		line(0, "a.test:443", browser, "/private/")+line(0, "a.test", "GPTBot/1.2", "/robots.txt")+line(0, "b.test", "GPTBot/1.2", "/"),
		"",
		line(30*day, "a.test", "GPTBot/1.2", "/a?1")+"\nbroken\nalso broken\n"+line(day, "a.test", "gptbot", "/a?2")+
			strings.Replace(line(day, "a.test", "LampBot/1", "/private/x"), " 200 ", " 403 ", 1))
	equal(t, "usage", report.Usage, stats.Usage{Requests: 5, ToDeny: 3, WouldDeny: 2, Refused: 1, Bytes: 40, WouldDenyBytes: 20})
	equal(t, "browsers, skipped, other hosts", []int64{report.Browsers, report.Skipped, report.OtherHosts}, []int64{1, 2, 1})
	equal(t, "first skipped", report.FirstSkipped, &Skipped{"log2", 3, "broken"})
	equal(t, "span", []time.Time{report.From, report.To}, []time.Time{start, start.Add(30 * day)})
	gpt := report.Bots[0]
	equal(t, "first bot", []any{gpt.Name, gpt.Operator, gpt.Group, gpt.FetchedRobots}, []any{"GPTBot", "OpenAI", "GPTBot", true})
	equal(t, "its paths", fmt.Sprint(gpt.Paths), "[{/a 0 {2 2 0}} {/robots.txt 0 {1 0 0}}]")
	equal(t, "its rules", fmt.Sprint(gpt.Rules), "[{Disallow: / 2 {2 2 0}}]")
	equal(t, "unnamed", []any{len(report.Unnamed), report.Unnamed[0].Name, report.Approximate, len(report.Hosts)}, []any{1, "LampBot", false, 0})
	equal(t, "timeline", report.Timeline, stats.Timeline{Seconds: 6 * 3600, Periods: []stats.Period{
		{Start: start, Browsers: 1, Bots: 1, Checkable: 1, Crawlers: 1},
		{Start: start.Add(day), Bots: 2, WouldRefuse: 1, Denied: 1},
		{Start: start.Add(30 * day), Bots: 1, WouldRefuse: 1},
	}})
}

func TestHosts(t *testing.T) {
	log := strings.Repeat(line(0, "a.test", "bingbot", "/search?q=a"), 10) + line(0, "A.test:443", "GPTBot", "/") +
		line(0, "b.test", "GPTBot", "/") + line(0, "b.test", "GPTBot", "/") + line(0, "b.test:8080", "GPTBot", "/") + line(0, "c.test", "GPTBot", "/")
	for _, c := range []struct {
		files Policies
		want  string
	}{
		{policiesOf("", usualRules), "a.test .txt 1/11 1, b.test .txt 2/2 0, b.test:8080 .txt 1/1 0, c.test .txt 1/1 0, 5 denied, 0 left out, 4 share"},
		{policiesOf("B.test", "", "a.test", usualRules), "a.test a.test.txt 1/11 1, b.test B.test.txt 0/2 0, b.test:8080 B.test.txt 0/1 0, 1 denied, 1 left out, 0 share"},
		{
			policiesOf("b.test:8080", usualRules, "b.test", "", "", usualRules, "c.test", ""),
			"a.test .txt 1/11 1, b.test b.test.txt 0/2 0, b.test:8080 b.test:8080.txt 1/1 0, c.test c.test.txt 0/1 0, 2 denied, 0 left out, 0 share",
		},
	} {
		report, got := mustRun(t, Audit{Policies: c.files}, log), ""
		for _, h := range report.Hosts {
			got += fmt.Sprintf("%s %s %d/%d %d, ", h.Host, h.Robots, h.ToDeny, h.Requests, len(h.Advice))
		}
		equal(t, "hosts", fmt.Sprintf("%s%d denied, %d left out, %d share", got, report.ToDeny, report.OtherHosts, len(report.SharedFile)), c.want)
	}
}

func caddyLine(scheme, userAgent, headers string) string {
	return fmt.Sprintf(`{"request":{"client_ip":"192.0.2.7","method":"GET","host":"a.test","uri":"/private/a","headers":{"User-Agent":[%q]%s}%s}}`+"\n",
		userAgent, headers, map[string]string{"https": `,"tls":{}`}[scheme])
}

func TestWouldChallenge(t *testing.T) {
	const page, image = `,"Sec-Fetch-Dest":["document"]`, `,"Sec-Fetch-Dest":["image"]`
	const referer, language, proxy = `,"Referer":["https://a.test/"]`, `,"Accept-Language":["en"]`, `,"Via":["1.1 cdn"]`
	for name, c := range map[string]struct {
		log           string
		want, guessed int64
	}{
		"a page":                      {caddyLine("https", browser, page), 1, 0},
		"an image":                    {caddyLine("https", browser, image), 0, 0},
		"a signed agent":              {caddyLine("https", browser, page+`,"Signature-Agent":["\"https://agent.example\""]`), 0, 0},
		"a scraper with a Referer":    {caddyLine("http", browser, referer), 1, 0},
		"no metadata over https":      {caddyLine("https", browser, referer+language), 1, 0},
		"which is usual over http":    {caddyLine("http", browser, referer+language), 0, 0},
		"a proxy may have dropped it": {caddyLine("https", browser, referer+language+proxy), 0, 0},
		"no headers":                  {line(0, "a.test", browser, "/private/a") + line(0, "a.test", browser, "/private/a.png") + line(0, "a.test", browser, "/"), 1, 1},
	} {
		report := mustRun(t, Audit{}, c.log)
		equal(t, name, []int64{report.WouldChallenge, report.Networks[0].WouldChallenge, report.GuessedPages}, []int64{c.want, c.want, c.guessed})
	}
}

func TestLogOfAChallengeThatIsOn(t *testing.T) {
	asked := func(host, target string, status int) string {
		return fmt.Sprintf(`{"request":{"method":"GET","host":%q,"uri":%q,"headers":{"User-Agent":[%q]}},"status":%d}`+"\n", host, target, browser, status)
	}
	visit := asked("a.test", "/private/a", 403) + asked("a.test", "/private/a?robots_check=a", 302) + asked("a.test", "/private/a", 200)
	hosts := mustRun(t, Audit{}, strings.Repeat(visit, 20)+strings.Repeat(asked("b.test", "/private/a", 200), 20)).Hosts
	equal(t, "where it is on", hosts[0].Checks, stats.Checks{WouldChallenge: 1, Shown: 19, Passed: 20, Admitted: 20})
	equal(t, "pieces of advice", []int{len(hosts[0].Advice), len(hosts[1].Advice)}, []int{0, 1})
}

func TestWholeDurations(t *testing.T) {
	for durations, want := range map[string]time.Duration{"12 8000": 8012 * time.Millisecond, "20000 8000": 28 * time.Microsecond} {
		var log string
		for duration := range strings.FieldsSeq(durations) {
			log += `{"request":{"method":"GET","uri":"/"},"duration":` + duration + "}\n"
		}
		equal(t, durations, mustRun(t, Audit{}, log).Backend, want)
	}
}

func TestAllValuesOfTheHeadersCount(t *testing.T) {
	report := mustRun(t, Audit{}, strings.Replace(caddyLine("http", "GPTBot/1", ""), `["GPT`, `["","GPT`, 1)+
		caddyLine("http", browser, `,"Signature-Agent":["\"https://agent.example\""]`))
	equal(t, "bots", []any{report.ToDeny, report.NoHeader, report.NoTime, report.Bots[0].Name, report.Bots[1].Name}, []any{int64(2), int64(0), int64(2), "GPTBot", "agent.example"})
}

func TestSinceAndUntil(t *testing.T) {
	log := line(0, "a.test", browser, "/") + line(time.Hour, "a.test", browser, "/") + line(2*time.Hour, "a.test", browser, "/") + caddyLine("http", browser, "")
	for _, c := range []struct {
		since, until time.Time
		want         int64
	}{{want: 4}, {since: start.Add(time.Hour), want: 2}, {until: start.Add(time.Hour), want: 1}, {start.Add(time.Second), start.Add(2 * time.Hour), 1}} {
		report := mustRun(t, Audit{Since: c.since, Until: c.until}, log)
		equal(t, fmt.Sprint(c), []int64{report.Requests, report.OtherTimes}, []int64{c.want, 4 - c.want})
	}
	if _, err := run(Audit{Until: start}, log); err == nil || !strings.Contains(err.Error(), "UTC") {
		t.Errorf("got %v", err)
	}
}

func TestAFloodOfBrowsersOnAllowedPages(t *testing.T) {
	var log string
	for i := range 600 {
		log += fmt.Sprintf(`{"ts":%.3f,"request":{"remote_ip":"10.0.0.2","client_ip":"10.0.0.2","method":"GET","uri":"/wiki/P%d",`+
			`"headers":{"User-Agent":[%q],"X-Forwarded-For":["192.0.2.1"]}},"duration":2.0}`+"\n", float64(start.Unix())+float64(i)/20, i, browser)
	}
	log += `{"request":{"method":"GET","uri":"/events"},"duration":900.5,"resp_headers":{"Content-Type":["text/event-stream"]}}`
	report := mustRun(t, Audit{}, log)
	equal(t, "the lists", fmt.Sprint(report.Patterns[0].Text, " ", report.Patterns[0].Backend, report.Networks[0].Prefix, " ", report.Headers[0].Text),
		"/wiki/* 20m0s 10.0.0.0/24 "+browser)
	equal(t, "open at once", report.Timeline.Periods[10].Open, int64(40))
	equal(t, "advice", fmt.Sprint(report.Advice[0].Lines, report.Advice[1].Kind), "[challenge throttle 2]trusted_proxies")
}

func TestNothingToReport(t *testing.T) {
	good := line(0, "a.test", browser, "/")
	for _, logs := range [][]string{{""}, {good, "not a log\n"}} {
		if _, err := run(Audit{}, logs...); !errors.Is(err, errUnreadable) {
			t.Errorf("%q: got %v", logs, err)
		}
	}
	if _, err := run(Audit{Hosts: []string{"b.test"}}, good); err == nil || !strings.Contains(err.Error(), "b.test") {
		t.Errorf("got %v", err)
	}
}

func TestEndlessVariety(t *testing.T) {
	rounds := 20 * tableSize
	var log strings.Builder
	for i := range rounds {
		log.WriteString(line(0, fmt.Sprint("h", i), fmt.Sprintf("N%dBot/1", i), "/") + line(0, "h", "GPTBot/1", fmt.Sprint("/", i)))
		if i%100 == 0 {
			log.WriteString(line(0, "h", "LampBot/1", "/private/") + line(0, "h", "GPTBot/1", "/often"))
		}
	}
	report := mustRun(t, Audit{}, log.String(), line(0, "h", "bingbot", "/late"))
	if !report.Approximate || len(report.Bots) > 2*tableSize+2 || len(report.Hosts) > 2*maxHosts || report.ToDeny != int64(rounds+2*rounds/100) {
		t.Errorf("approximate %t, %d bots, %d hosts, %d denied", report.Approximate, len(report.Bots), len(report.Hosts), report.ToDeny)
	}
	often := int64(rounds / 100)
	equal(t, "what is frequent", []any{report.Bots[0].Paths[0], report.Bots[1].ToDeny, report.Hosts[0].ToDeny},
		[]any{stats.Item{Text: "/often", Hits: stats.Hits{Requests: often, ToDeny: often}}, often, report.ToDeny})
	late := slices.IndexFunc(report.Bots, func(b stats.Bot) bool { return b.Name == "bingbot" })
	equal(t, "a late bot's paths", fmt.Sprint(report.Bots[late].Paths), "[{/late 0 {1 0 0}}]")
}

func TestEachHostHasItsPaths(t *testing.T) {
	log := line(0, "a.test", "GPTBot", "/a") + line(0, "b.test", "GPTBot", "/b") + line(0, "a.test", "GPTBot", "/a")
	var got []any
	for _, host := range mustRun(t, Audit{}, log).Hosts {
		got = append(got, host.Bots[0].Paths)
	}
	equal(t, "paths", fmt.Sprint(got), "[[{/a 0 {2 2 0}}] [{/b 0 {1 1 0}}]]")
}

func TestLogOfAMachineWithoutAClock(t *testing.T) {
	report := mustRun(t, Audit{}, `192.0.2.1 - - [01/Jan/1970:00:00:05 +0000] "GET / HTTP/1.1" 200 10 "-" "GPTBot" 10.000`)
	equal(t, "backend time", report.Backend, 10*time.Second)
}
