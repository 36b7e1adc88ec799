package integration

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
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
