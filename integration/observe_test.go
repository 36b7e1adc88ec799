package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAuditLogAndMetricsAgree(t *testing.T) {
	t.Parallel()
	file, dir := tempFile(t, gptRules+"User-agent: LampBot\nUser-agent: *\nDisallow: /drafts/\n"), t.TempDir()
	logs := map[string]string{"json": filepath.Join(dir, "json.log"), "console": filepath.Join(dir, "console.log")}
	directives := "robots " + file + " {\nblock seo\ndry_run\n}\n"
	for format, path := range logs {
		directives += "log " + format + " {\noutput file " + path + "\nformat " + format + "\n}\n"
	}
	c := serve(t, directives)

	sent := 0
	for _, agent := range []string{browser, gptBot, googlebot, lampBot, "AhrefsBot/7.0", curl, ""} {
		for _, target := range []string{"/", "/robots.txt", "/private/a", "//drafts/?q=\"", "/x/../drafts/", "http://a.test/drafts/", "http:drafts"} {
			for _, r := range []request{{}, {method: "POST"}, {header: "Authorization: Basic eDp5"}} {
				r.agent, r.target = agent, target
				c.expect(200, r)
				sent++
			}
		}
	}

	logged, counted, total := map[string]int{}, map[string]int{}, 0
	for _, entry := range c.logged("would deny") {
		logged[entry["bot"].(string)]++
	}
	series := regexp.MustCompile(`caddy_robots_decisions_total{bot="(.*?)",dry_run="true",.*site="a.test",verdict="(\w+)"} (\d+)`)
	for _, m := range series.FindAllStringSubmatch(c.adminGet("/metrics"), -1) {
		n := must(strconv.Atoi(m[3]))
		if total += n; m[2] == "deny" {
			counted[m[1]] += n
		}
	}
	if want := map[string]int{"GPTBot": 6, "Googlebot": 4, "LampBot": 12, "AhrefsBot": 19}; !maps.Equal(logged, want) || !maps.Equal(counted, want) || total != sent {
		t.Errorf("the log has %v; the metrics have %v, of %d", logged, counted, total)
	}

	for format, path := range logs {
		eventually(t, "all is logged", func() bool { return strings.Count(read(path), "\n") == sent })
		output, _ := robotsCommand("", "audit", "--json", "--robots", file, "--block", "seo", path)
		var report struct {
			Requests, Denied, Skipped int
			Bots                      []struct {
				Name   string
				Denied int
			}
		}
		check(json.Unmarshal([]byte(output), &report))
		equal(t, format, fmt.Sprint(report.Requests, report.Denied, report.Skipped), fmt.Sprint(sent, 41, 0))
		for _, bot := range report.Bots {
			equal(t, format+" "+bot.Name, bot.Denied, logged[bot.Name])
		}
	}
}

func TestStatusAndMetrics(t *testing.T) {
	t.Parallel()
	file := tempFile(t, gptRules)
	sites := site("a.test", "robots "+file) + site("b.test", "handle {\nrobots "+file+" {\ndry_run\n}\nrobots\n}")
	c := start(t, "", sites)
	c.denies(gptBot, "/private/")
	c.allows("Bad\xff\"Bot/1", "/")
	c.do(request{agent: gptBot, target: "/private/", host: "b.test"})

	check(os.Remove(file))
	c.awaitLog("cannot load")
	check(c.load(sites))
	c.denies(gptBot, "/private/")
	contains(t, c.adminGet("/metrics"),
		`caddy_robots_decisions_total{bot="GPTBot",dry_run="false",impostor="false",site="a.test",verdict="deny"} 2`,
		`caddy_robots_decisions_total{bot="other",dry_run="false",impostor="false",site="a.test",verdict="allow"} 1`,
		`caddy_robots_decisions_total{bot="GPTBot",dry_run="true",impostor="false",site="b.test",verdict="deny"} 1`,
		`caddy_robots_reloads_total{result="ok",site="a.test"} 1`,
		`caddy_robots_failing_sources{site="a.test"} 1`,
		`caddy_robots_rules_age_seconds{site="b.test"} `)

	if c.load(sites+site("c.test", "robots {env.NO_SUCH_NAME}")) == nil {
		t.Error("a bad configuration was loaded")
	}
	var output string
	eventually(t, "the new admin server answers", func() bool {
		var code int
		output, code = robotsCommand("", "status", "--address", c.admin)
		return code == 0
	})
	contains(t, strings.Join(strings.Fields(output), " "),
		"a.test rules from "+file+": 1 group, 1 rule, loaded 2", "error: stat ", "GPTBot deny 2",
		"http://b.test/robots.txt", "GPTBot deny (dry run) 1")
	equal(t, "the refused site is listed", strings.Contains(output, "c.test"), false)
}

func TestThrottleInStatusAndMetrics(t *testing.T) {
	t.Parallel()
	var open atomic.Int64
	ended, end := context.WithCancel(t.Context())
	app := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		open.Add(1)
		<-ended.Done()
	}))
	defer app.Close()
	defer end()
	proxy := "reverse_proxy " + app.Listener.Addr().String()
	c := start(t, "", site("a.test", challenging("throttle 1\nchallenge")+reportForAll+proxy)+site("dry.test", challenging("throttle 1\ndry_run")+proxy))

	var clients sync.WaitGroup
	dry := request{agent: lampBot, host: "dry.test", target: "/"}
	for _, r := range []request{{agent: lampBot, target: "/"}, pageAt("/"), {agent: googlebot, target: "/"}, dry, dry, dry} {
		clients.Go(func() { c.expect(200, r) })
	}
	eventually(t, "all are at the site", func() bool { return open.Load() == 6 })
	c.expect(429, request{agent: gptBot, target: "/"})
	c.expect(429, pageAt("/"))
	clients.Go(func() { c.do(request{agent: googlebot, target: "/"}) })
	eventually(t, "Googlebot waits", func() bool {
		return strings.Contains(c.adminGet("/metrics"), `caddy_robots_throttle_waiting{row="Googlebot",site="a.test"} 1`)
	})
	contains(t, c.adminGet("/metrics"),
		`caddy_robots_throttle_places{site="a.test"} 1`,
		`caddy_robots_throttle_open{row="crawlers",site="a.test"} 1`,
		`caddy_robots_throttle_open{row="crawlers",site="dry.test"} 3`,
		`caddy_robots_throttle_refused_total{row="crawlers",site="a.test"} 1`,
		`caddy_robots_throttle_refused_total{row="browsers",site="a.test"} 1`,
		`caddy_robots_challenge_budget_empty{site="a.test"} 0`)
	contains(t, c.expect(200, reportAt("a.test", "").with("Sec-Fetch-Dest: empty")).body, "The site is busy", "1 by the throttle", "The throttle sent 1 to the check", "Most open at once")

	end()
	clients.Wait()
	c.awaitRequests(6)
	output, _ := robotsCommand("", "status", "--address", c.admin)
	contains(t, strings.Join(strings.Fields(output), " "), "crawlers 0 0 1 1 browsers 0 0 1 1", "1 refused: 1 by the throttle", "some would have waited", "crawlers 0 0 3 0")
}
