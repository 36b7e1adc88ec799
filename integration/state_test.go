package integration

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestOneHostOnTwoListeners(t *testing.T) {
	onlyOnLinux(t)
	t.Parallel()
	bound := func(addr, rules string) string {
		return site("a.test", "bind "+addr+"\nrobots\nrespond /robots.txt `"+rules+"`")
	}
	c := start(t, "", bound("127.0.0.1", disallow("/"))+bound("127.0.0.2", disallow("/private/")))
	c.await(403, googlebot, "/")
	c.expect(200, request{agent: googlebot, target: "/", addr: "127.0.0.2:" + c.port})
}

func TestAllowancesAreByListener(t *testing.T) {
	t.Parallel()
	paced := func(delay string) string {
		return "robots {\n" + text("User-agent: *\nCrawl-delay: "+delay) + "crawl_delay {\nburst 1\n}\n}\n"
	}
	inner, fast := "127.0.0.1:"+freePort(), "127.0.0.1:"+freePort()
	onPort := func(addr, directives string) string {
		return strings.Replace(site("a.test", directives), ":{$PORT}", strings.TrimPrefix(addr, "127.0.0.1"), 1)
	}
	c := start(t, "", site("a.test", paced("3600")+"reverse_proxy "+inner)+onPort(inner, paced("3600"))+onPort(fast, paced("0.000001")))
	c.allows(lampBot, "/")
	c.expect(200, request{agent: lampBot, target: "/", addr: fast})
	contains(t, c.expect(429, request{agent: lampBot, target: "/"}).header.Get("Retry-After"), "3")
}

func TestNewAliasKeepsRulesAndCounts(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := serve(t, "robots"+app.proxy())
	c.await(403, gptBot, "/private/")
	app.set(answers(503))
	check(c.load("http://0.test:{$PORT}, " + site("a.test", "robots"+app.proxy())))
	c.denies(gptBot, "/private/")
	contains(t, c.adminGet("/metrics"), `{bot="GPTBot",dry_run="false",impostor="false",site="0.test",verdict="deny"} 2`)
}

func TestTextCorrectedToFile(t *testing.T) {
	t.Parallel()
	file := tempFile(t, disallow("/"))
	c := serve(t, "robots {\ntext "+file+"\n}")
	c.allows(lampBot, "/")
	check(c.load(site("a.test", "robots {\nfile "+file+"\n}")))
	c.denies(lampBot, "/")
}

func TestDryRunInANamedRoute(t *testing.T) {
	t.Parallel()
	c := start(t, "", "&(trial) {\nrobots {\n"+text(disallow("/"))+"dry_run\n}\n}\n"+site("a.test",
		"route {\ninvoke trial\nrobots {\n"+text("#")+"deny pass\n}\n@no vars {http.robots.verdict} deny\nrespond @no 403\nrespond {http.robots.verdict}\n}"))
	equal(t, "verdict", c.allows(lampBot, "/").body, "would_deny")
}

func TestDryRunOnASiteWithoutDenyPass(t *testing.T) {
	t.Parallel()
	c := start(t, "", site("a.test", "robots {\n"+text(disallow("/"))+"dry_run\n}\nrespond {http.robots.verdict}")+site("b.test", "robots {\ndeny pass\n}"))
	equal(t, "verdict", c.allows(lampBot, "/").body, "deny")
}

func TestFailingHostsAreAllCounted(t *testing.T) {
	t.Parallel()
	c := start(t, "", site("*.test", "robots\nrespond /robots.txt 500"))
	eventually(t, "all are counted", func() bool {
		for i := range 30 {
			c.expect(200, request{agent: lampBot, target: "/", host: fmt.Sprint(i, ".test")})
		}
		return strings.Contains(c.adminGet("/metrics"), `caddy_robots_failing_sources{site="*.test"} 30`)
	})
}

func TestReloadsTotalNeverFalls(t *testing.T) {
	t.Parallel()
	file := tempFile(t, disallow("/"))
	c := serve(t, "robots "+file+" {\nblock "+tempFile(t, "")+"\n}")
	check(os.Remove(file))
	c.awaitLog("cannot load")
	check(c.load(site("a.test", "robots {\n"+text("#")+"}")))
	metrics := c.adminGet("/metrics")
	contains(t, metrics, `caddy_robots_reloads_total{result="ok",site="a.test"} 3`)
	equal(t, "the failures are forgotten", strings.Contains(metrics, `{result="error",site="a.test"} 0`), false)
}

func TestExcept(t *testing.T) {
	t.Parallel()
	c := start(t, trustLoopback, site("a.test", "robots {\n"+text(disallow("/")+"Allow: /slow\nCrawl-delay: 3600")+`
		block GPTBot
		challenge
		crawl_delay {
			burst 1
		}
		except client_ip 192.0.2.0/24
		except {
			path /feed
			method GET
		}
	}`))
	for _, agent := range []string{gptBot, lampBot, browser} {
		c.expect(403, from(unlisted, agent, "/").asPage())
		c.expect(200, from(listed, agent, "/").asPage())
		c.expect(200, from(unlisted, agent, "/feed").asPage())
		c.expect(200, from(listed, agent, "/slow"))
		c.expect(200, from(listed, agent, "/slow"))
	}
	c.expect(403, request{agent: gptBot, target: "/feed", method: http.MethodPost})
	contains(t, c.expect(200, from(listed, gptBot, "/robots.txt")).body, "User-agent: GPTBot")
}
