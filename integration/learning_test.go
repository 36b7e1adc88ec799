package integration

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// awaits repeats a request until it gets a status. A bot waits only a second for
// the site's own file, which may not be enough on a busy machine.
func (c *caddy) awaits(status int, r request) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("%d for %+v", status, r), func() bool { return c.do(r).status == status })
}

const rarelyRefreshed = "robots {\nrefresh 1h\n}\n"

func TestOneClientsRouteChangesNoOthersRules(t *testing.T) {
	t.Parallel()
	const edge = "X-Forwarded-For: 192.0.2.1\r\nX-Secret: s"
	for name, odd := range map[string]string{
		"Forwarded":        edge + "\r\nForwarded: host=staging.test",
		"X-Forwarded-Host": edge + "\r\nX-Forwarded-Host: staging.test",
		"around the CDN":   "Accept: */*",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header["X-Secret"] == nil || strings.Contains(r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-Host"), "staging") {
					serves(disallow("/"))(w, r)
				} else {
					serves(disallow("/private/"))(w, r)
				}
			})
			c := start(t, trustLoopback, site("a.test", "robots {\nrefresh 1h\nchallenge\n}"+app.proxy()))
			for _, agent := range []string{browser, googlebot, lampBot} {
				c.awaits(403, request{agent: agent, target: "/", header: odd}.asPage())
				c.expect(200, request{agent: agent, target: "/", header: edge}.asPage())
				c.awaits(403, request{agent: agent, target: "/private/", header: edge}.asPage())
				c.expect(200, request{agent: agent, target: "/", header: edge}.asPage())
			}
		})
	}
}

func TestRuleAgainstOneBotLeavesTheRules(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"respond @bad 404", "respond @bad 503", "abort @bad"} {
		c := serve(t, rarelyRefreshed+"@bad header User-Agent *LampBot*\n"+action+newBackend(t, serves(disallow("/private/"))).proxy())
		for i := range 5 {
			_, _ = c.try(request{agent: fmt.Sprint("LampBot/", i), target: "/"}) // The site may drop it.
		}
		eventually(t, "the site has answered", func() bool { return strings.Contains(c.log(), `"source":"http://a.test/robots.txt"`) })
		c.denies(gptBot, "/private/")
		contains(t, c.adminGet("/metrics"), `caddy_robots_failing_sources{site="a.test"} 0`)
	}
}

func TestOneClientsFailureStopsNoLoading(t *testing.T) {
	t.Parallel()
	for _, odd := range []request{{agent: lampBot, target: "/", host: "a.test:99999"}, {agent: googlebot, target: "/"}} {
		app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Host != "a.test" || r.UserAgent() == googlebot {
				w.WriteHeader(http.StatusInternalServerError)
			}
			serves(disallow("/private/"))(w, r)
		})
		c := serve(t, rarelyRefreshed+app.proxy())
		c.expect(200, odd)
		c.awaitLog("cannot load")
		c.get(gptBot, "/")
		c.awaitLog("loaded rules")
		c.denies(gptBot, "/private/")
		contains(t, c.adminGet("/metrics"), `caddy_robots_failing_sources{site="a.test"} 0`)
	}
}

func TestAllowedCrawlerGoesAheadOfASlowFile(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := serve(t, "robots {\nrefresh 1ms\n}"+app.proxy())
	c.await(403, lampBot, "/private/")
	var overtaken atomic.Bool
	app.set(func(w http.ResponseWriter, r *http.Request) {
		before := app.pages.Load()
		time.Sleep(300 * time.Millisecond)
		overtaken.Store(app.pages.Load() > before)
		serves(disallow("/private/"))(w, r)
	})
	eventually(t, "a page is served while the file is on its way", func() bool {
		c.allows(lampBot, "/")
		return overtaken.Load()
	})
}

// Compiling takes at least one allocation for each group.
func TestPublishingCompilesNothing(t *testing.T) {
	t.Parallel()
	const groups, readers = 10_000, 10
	var large strings.Builder
	for i := range groups {
		fmt.Fprintf(&large, "User-agent: bot%d\nDisallow: /%[1]d/\n", i)
	}
	c := serve(t, "robots {\nblock GPTBot\n}"+newBackend(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "Sitemap: http://%s/map.xml\n%s", r.Host, large.String())
	}).proxy())
	allocations := func() int {
		return must(strconv.Atoi(regexp.MustCompile(`Mallocs = (\d+)`).FindStringSubmatch(c.adminGet("/debug/pprof/heap?debug=1"))[1]))
	}
	before := allocations()
	for port := range readers {
		contains(t, c.expect(200, request{agent: curl, target: "/robots.txt", host: fmt.Sprint("a.test:", port)}).body, "User-agent: GPTBot")
	}
	if each := (allocations() - before) / readers; each >= groups {
		t.Errorf("%d allocations for each reader", each)
	}
}

func TestLoginSeesOneFailureFromAPerson(t *testing.T) {
	t.Parallel()
	var fromPerson, fromOther atomic.Int64
	login := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header["Cookie"] != nil {
			return
		}
		if strings.HasPrefix(r.Header.Get("X-Forwarded-For"), listed) {
			fromPerson.Add(1)
		} else {
			fromOther.Add(1)
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	c := start(t, trustLoopback, site("a.test", "robots {\nchallenge\nrefresh 1ms\n}\nforward_auth "+login.addr+" {\nuri /robots.txt\n}\nrespond page"))
	for i := range 50 {
		c.expect(200, from(listed, browser, "/").with("Cookie: in=1").with(fmt.Sprintf("X-Part-%d: 1", i%3)))
	}
	eventually(t, "another network is tried", func() bool {
		c.expect(200, from(unlisted, browser, "/").with("Cookie: in=1"))
		return fromOther.Load() > 0
	})
	equal(t, "failed logins", fromPerson.Load(), 1)
}

func TestBrowsersAreCountedBeforeAnyCrawlerComes(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots"+newBackend(t, serves(disallow("/private/"))).proxy())
	eventually(t, "a disallowed page is counted", func() bool {
		c.expect(200, request{agent: browser, target: "/private/"}.asPage())
		return strings.Contains(c.adminGet("/robots/status"), "/private/")
	})
}

func TestEachBlockGroupHasItsLine(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")+"# The end\n"))
	c := serve(t, "robots {\nblock ai\n}\nrobots {\nblock LampBot\n}"+app.proxy())
	c.await(403, googlebot, "/private/")
	lines := strings.Split(c.allows(curl, "/robots.txt").body, "\n")
	for agent, name := range map[string]string{gptBot: "GPTBot", lampBot: "LampBot"} {
		named := slices.Index(lines, "User-agent: "+name)
		ban := named + slices.Index(lines[named:], "Disallow: /") + 1
		eventually(t, "the denial has a line", func() bool { return strings.Contains(c.denies(agent, "/").body, "line") })
		contains(t, c.denies(agent, "/").body, fmt.Sprintf("line %d)", ban))
	}
}
