package integration

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

const (
	reportPath     = "/report"
	reportForAll   = "robots_report " + reportPath + " no_login\n"
	reportForUsers = "basic_auth " + reportPath + " {\nme " + passwordHash + "\n}\nrobots_report " + reportPath + "\n"
)

func reportAt(host, query string) request {
	return request{agent: browser, host: host, target: reportPath + query}
}

func sitesIn(text string) []stats.SiteStatus {
	var status stats.Status
	check(json.Unmarshal([]byte(text), &status))
	return status.Sites
}

// awaitRequests returns the last hour once it has counted so many. A client may have its answer a moment before that.
func (c *caddy) awaitRequests(n int) (hour *stats.Report) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(n, " requests are counted"), func() bool {
		hour = c.siteStatus().Hour
		return hour.Requests >= int64(n)
	})
	equal(c.t, "requests", hour.Requests, int64(n))
	return hour
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q in:\n%s", word, text)
		}
	}
}

func TestReportNeedsALogin(t *testing.T) {
	t.Parallel()
	c := start(t, trustLoopback,
		site("a.test", challenging("")+reportForUsers)+
			site("unguarded.test", challenging("")+"robots_report "+reportPath)+
			site("open.test", challenging("")+reportForAll))

	// All of these come from loopback, which is also a trusted proxy.
	for _, header := range []string{"", loggedIn, "Remote-User: me\r\nX-Forwarded-User: me\r\nHttp.auth.user.id: me\r\nX-Forwarded-For: 127.0.0.1"} {
		for _, query := range []string{"", "?format=json", "?no_login=true"} {
			r := reportAt("unguarded.test", query)
			r.header = header
			refusal := c.expect(403, r)
			contains(t, refusal.body, "basic_auth", "no_login")
			equal(t, "caching", refusal.header.Get("Cache-Control"), "no-store")
		}
	}
	c.expect(401, reportAt("a.test", ""))
	contains(t, c.expect(200, reportAt("a.test", "").with(loggedIn)).body, "Robots report")
	contains(t, c.expect(200, reportAt("open.test", "")).body, "Robots report")
}

func TestReportAsPageAndJSON(t *testing.T) {
	t.Parallel()
	c := serve(t, challenging("")+reportForAll+"header >Cache-Control public")
	c.denies(lampBot, "/blame/a")

	for query, span := range map[string]string{"": "Last hour", "?span=hour": "Last hour", "?span=day": "Last day"} {
		page := c.expect(200, reportAt("a.test", query))
		contains(t, page.body, "LampBot", `aria-current="page">`+span)
		contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
		equal(t, "type", page.header.Get("Content-Type"), "text/html; charset=utf-8")
		equal(t, "caching", page.header.Get("Cache-Control"), "no-store")
	}
	for _, r := range []request{reportAt("a.test", "?format=json"), reportAt("a.test", "").with("Accept: application/json")} {
		answer := c.expect(200, r)
		equal(t, "type", answer.header.Get("Content-Type"), "application/json")
		equal(t, "caching", answer.header.Get("Cache-Control"), "no-store")
		got := sitesIn(answer.body)[0]
		for _, report := range []*stats.Report{got.Hour, got.Day} {
			equal(t, "the first bot", fmt.Sprint(report.Bots[0].Name, " ", report.Bots[0].Denied()), "LampBot 1")
		}
		equal(t, "both count since the start", got.Day.From.Equal(got.Hour.From) && time.Since(got.Day.From) < 10*time.Minute, true)
		equal(t, "requests, without those for the report", got.Hour.Requests, 1)
	}
}

func TestReportHasOnlyItsOwnSite(t *testing.T) {
	t.Parallel()
	c := start(t, "",
		site("a.test", challenging("")+reportForAll)+
			site("b.test", challenging("")+"handle "+reportPath+" {\nrobots_report no_login\n}")+
			site("bare.test", reportForAll))
	c.denies(lampBot, "/blame/a")
	c.expect(403, request{agent: gptBot, host: "b.test", target: "/blame/a"})

	for _, query := range []string{"", "?format=json"} {
		a, b := c.expect(200, reportAt("a.test", query)).body, c.expect(200, reportAt("b.test", query)).body
		contains(t, a, "a.test", "LampBot")
		lacks(t, a, "b.test", "GPTBot")
		contains(t, b, "b.test", "GPTBot")
		lacks(t, b, "a.test", "LampBot")
		contains(t, c.expect(404, reportAt("bare.test", query)).body, "no robots directive")

		contains(t, c.adminGet("/robots/report"+query), "a.test", "LampBot", "b.test", "GPTBot")
	}
	contains(t, c.adminGet("/robots/report?span=day"), `aria-current="page">Last day`)
	_, err := c.ask(http.MethodPost, "/robots/report", "")
	contains(t, fmt.Sprint(err), "405")
}

// A client's text loses its braces before it is counted. A rule that denies the client keeps them.
func TestTemplatesDoNotRunTextInTheReport(t *testing.T) {
	t.Parallel()
	const secret, action = "only-for-the-server", "{{env`HOME`}}"
	const handlers = reportForAll + "header /own Content-Type text/html\nrespond /own `{{env \"HOME\"}}`\n"
	common := "robots " + tempFile(t, disallow("/blame/", "/"+action)) + "\ntemplates\n"
	c := start(t, "", site("a.test", common+handlers)+site("inside.test", common+"handle {\n"+handlers+"}"), "HOME="+secret)
	for _, host := range []string{"a.test", "inside.test"} {
		equal(t, "the site's own template", c.expect(200, request{agent: browser, host: host, target: "/own"}).body, secret)
		c.expect(403, request{agent: `{{env "HOME"}}Bot/1.0`, host: host, target: `/blame/{{env%20"HOME"}}`})
		c.expect(403, request{agent: action + "Bot/1.0", host: host, target: "/" + action})
		for _, query := range []string{"", "?format=json"} {
			report := c.expect(200, reportAt(host, query)).body
			contains(t, html.UnescapeString(report), "Disallow: /"+action)
			lacks(t, report, secret)
		}
	}
}

func TestAuditAgreesInEachMode(t *testing.T) {
	t.Parallel()
	const rules = "User-agent: *\nDisallow: /blame/\nDisallow: /*action=history\n\nUser-agent: GPTBot\nDisallow: /\n"
	traffic := []request{
		{agent: gptBot, target: "/robots.txt"},
		{agent: gptBot, target: "/wiki/Lamp"},
		{agent: googlebot, target: "/wiki/Lamp"},
		{agent: lampBot, target: "/index.php?title=Lamp&action=history"},
		{agent: lampBot, target: "/index.php?title=Lamp&action=edit"},
		{agent: lampBot, target: "/blame/main/a.go", method: http.MethodHead},
		{agent: "CCBot/2.0", target: "/wiki/Lamp"},
		{agent: curl, target: "/blame/main/a.go"},
		{agent: "", target: "/wiki/Lamp"},
		{agent: lampBot, target: "/blame/main/a.go", header: "Authorization: Basic eDp5"},
		{agent: browser, target: "/wiki/Lamp", header: `Signature-Agent: "https://agent.example"`},
		pageAt("/index.php?title=Lamp&oldid=7"),
		pageAt("/wiki/Lamp"),
		pageAt("/blame/main/a.go"),
		pageAt("/index.php?title=Lamp&action=history"),
		{agent: browser, target: "/blame/main/a.png", header: "Sec-Fetch-Dest: image"},
	}
	const rounds = 10
	for name, mode := range map[string]struct {
		option string
		denied int64
	}{"dry run": {"dry_run", 0}, "enforcing": {"", 4}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, log := tempFile(t, rules), filepath.Join(t.TempDir(), "access.log")
			c := serve(t, "robots "+file+" {\nblock CCBot\n"+mode.option+"\n}\nlog {\noutput file "+log+"\n}"+newBackend(t, answers(404)).proxy())
			for _, r := range slices.Repeat(traffic, rounds) {
				c.do(r)
			}
			// A request is logged after it is counted.
			eventually(t, "all is logged", func() bool { return strings.Count(read(log), "\n") == rounds*len(traffic) })

			output, _ := robotsCommand("", "audit", "--json", "--robots", file, "--block", "CCBot", log)
			var audited audit.Report
			check(json.Unmarshal([]byte(output), &audited))
			live := c.siteStatus().Hour
			equal(t, "the audit", gist(&audited.Report), gist(live))
			equal(t, "to deny", live.ToDeny, 4*rounds)
			equal(t, "denied", live.Denied(), mode.denied*rounds)
			equal(t, "would_challenge", live.WouldChallenge, 2*rounds)
		})
	}
}

func TestDenyPassCountsOnlyRealRefusals(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots {\n"+text(disallow("/"))+"deny pass\n}\nrespond /refused 403\nabort /aborted\nredir /moved /\nrespond /missing 404\nrespond page")
	c.allows(lampBot, "/served")
	c.expect(200, request{agent: lampBot, target: "/served", method: http.MethodHead})
	c.expect(302, request{agent: lampBot, target: "/moved"})
	c.expect(404, request{agent: lampBot, target: "/missing"})
	c.denies(lampBot, "/refused")
	_, err := c.send(request{agent: lampBot, target: "/aborted"})
	equal(t, "aborted", err != nil, true)
	hour := c.siteStatus().Hour
	equal(t, "denied, and served all the same", fmt.Sprint(hour.Denied(), hour.WouldDeny), "2 4")
}

// What the clients got is held against the report, while the owner tries one set-up after another.
func TestReportAgreesWithWhatClientsGot(t *testing.T) {
	t.Parallel()
	const rules = "User-agent: *\nDisallow: /blame/\n\nUser-agent: LampBot\nDisallow: /blame/\nCrawl-delay: 1000\n"
	directive := func(options string) string { return "robots {\n" + text(rules) + options + "\n}\n" }
	app := newBackend(t, answers(404))
	c := serve(t, directive("dry_run")+app.proxy())

	random, want := rand.New(rand.NewPCG(1, 2)), map[string]int64{}
	names := map[string]string{gptBot: "GPTBot", googlebot: "Googlebot", lampBot: "LampBot", curl: "curl", browser: "browsers"}
	agents := slices.Sorted(maps.Keys(names))
	for _, setup := range []string{
		directive("dry_run"),
		directive("crawl_delay\nchallenge"),
		directive("dry_run\ncrawl_delay\nchallenge"),
		directive("deny pass"),
		directive("deny pass") + "@denied vars {http.robots.verdict} deny\nrespond @denied 403\n",
		directive("deny error"),
		"route {\n" + directive("dry_run") + directive("challenge") + "}\n",
		"route {\n" + directive("dry_run") + "robots {\n" + text(disallow("/other/")) + "}\n}\n",
	} {
		check(c.load(site("a.test", setup+reportForAll+app.proxy())))
		for range 60 {
			r := request{agent: agents[random.IntN(len(agents))], target: []string{"/blame/a", "/wiki/a"}[random.IntN(2)]}.asPage()
			got, name := c.do(r), names[r.agent]
			want["requests"]++
			want[name]++
			want[path.Dir(r.target)+"/*"]++
			switch isDisallowed := r.target == "/blame/a" && r.agent != curl; {
			case got.status != 200:
				want[fmt.Sprint(name, " got ", got.status)]++
			case isDisallowed:
				want[name+" served against a rule"]++
			}
			if got.status == 200 {
				want["bytes"] += int64(len(got.body))
			}
		}
		c.expect(200, reportAt("a.test", ""))
	}

	c.awaitRequests(int(want["requests"]))
	for _, r := range []*stats.Report{c.siteStatus().Hour, c.siteStatus().Day} {
		got := map[string]int64{
			"requests": r.Requests, "bytes": r.Bytes,
			"browsers": r.Browsers, "browsers got 403": r.Shown, "browsers served against a rule": r.WouldChallenge,
		}
		for _, b := range r.Bots {
			got[b.Name], got[b.Name+" got 403"], got[b.Name+" got 429"], got[b.Name+" served against a rule"] = b.Requests, b.Denied(), b.Limited(), b.WouldDeny
		}
		for _, p := range r.Patterns {
			got[p.Text] = p.Requests
		}
		maps.DeleteFunc(got, func(_ string, n int64) bool { return n == 0 })
		equal(t, "the figures", fmt.Sprint(got), fmt.Sprint(want))
	}
	contains(t, fmt.Sprint(want), "LampBot got 429", "browsers got 403", "GPTBot served against a rule")
}

func TestAdviceWorksWhenPastedAndThenGoes(t *testing.T) {
	t.Parallel()
	file := tempFile(t, "User-agent: *\nDisallow: /private/")
	sites := func(options string) string { return site("a.test", "robots "+file+" {\n"+options+"\n}\nrespond page") }
	c := start(t, "", sites(""))
	flood := []request{
		{agent: googlebot, target: "/ann/app/blame/branch/main/a.go"},
		{agent: "PerplexityBot/1.0", target: "/ann/app"},
		{agent: "python-requests/2.32", target: "/private/a"},
		pageAt("/private/a"),
	}
	// Twice the least that is a flood, as a minute may end halfway.
	for _, r := range slices.Repeat(flood, 240) {
		c.expect(200, r.with("X-Forwarded-For: 192.0.2.1"))
	}

	var kinds []stats.AdviceKind
	pasted := map[stats.Place]string{}
	for _, a := range c.awaitRequests(240 * len(flood)).Advice {
		kinds = append(kinds, a.Kind)
		pasted[a.Place] += strings.Join(a.Lines, "\n") + "\n"
	}
	slices.Sort(kinds)
	equal(t, "the advice", fmt.Sprint(kinds), "[block challenge crawlers disallow trusted_proxies verify]")

	write(file, read(file)+pasted[stats.InRobotsTxt])
	c.options = pasted[stats.InGlobalOptions]
	// That keeps the test from fetching the operators' lists.
	check(c.load(sites(strings.Replace(pasted[stats.InDirective], "verify", "verify {\nbuiltin off\nranges Googlebot 192.0.2.0/24\n}", 1))))
	c.await(403, googlebot, flood[0].target)
	for _, r := range flood {
		c.expect(403, r.with("X-Forwarded-For: 192.0.2.1"))
	}
	equal(t, "advice that is left", fmt.Sprint(c.siteStatus().Hour.Advice), "[]")
}

func TestStatusOfManySites(t *testing.T) {
	t.Parallel()
	var sites string
	for i := range 25 {
		sites += site(fmt.Sprintf("s%02d.test:{$PORT}, http://www.s%02d.test", i, i), challenging(""))
	}
	c := start(t, "", sites)
	for i := range 25 {
		for range 1 + i/5 {
			c.expect(403, request{agent: lampBot, host: fmt.Sprintf("s%02d.test", i), target: "/blame/a"})
		}
	}
	for i, site := range sitesIn(c.adminGet(stats.StatusPath)) {
		isBusy := i >= 5
		equal(t, site.Name, fmt.Sprint(site.Hour.Refused, !site.Brief, len(site.Hour.Bots) > 0, site.Day != nil), fmt.Sprint(1+i/5, isBusy, isBusy, isBusy))
	}
	contains(t, c.adminGet("/robots/report?span=day"), "s00.test")
	contains(t, c.adminGet("/metrics"), `site="s00.test",verdict="deny"} 1`)

	for _, name := range []string{"s00.test", "www.s00.test"} {
		output, _ := robotsCommand("", "status", "--address", c.admin, "--site", name)
		contains(t, output, "s00.test", "The busiest bots: LampBot (1)")
		lacks(t, output, "s01.test")
	}
	output, code := robotsCommand("", "status", "--address", c.admin, "--site", "no.test")
	equal(t, "exit code", code, 2)
	contains(t, output, "no site")
}
