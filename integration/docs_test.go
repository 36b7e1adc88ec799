package integration

import (
	"cmp"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var caddyfileBlock = regexp.MustCompile("(?s)```caddyfile\n(.*?)```")

// startDocumented starts a whole Caddyfile, with the test's global options added to its own.
func startDocumented(t *testing.T, caddyfile string) *caddy {
	var options string
	if m := regexp.MustCompile(`(?ms)^\{\n(.*?)^\}\n`).FindStringSubmatchIndex(caddyfile); m != nil {
		options, caddyfile = caddyfile[m[2]:m[3]], caddyfile[m[1]:]
	}
	return start(t, options, caddyfile)
}

func TestExample(t *testing.T) {
	t.Parallel()
	proxy, dry := freePort(), freePort()
	c := startDocumented(t, strings.NewReplacer(
		":8080", ":{$PORT}", ":8081", ":"+proxy, ":8082", ":"+dry, ":8083", ":"+freePort(), "default_bind", "#",
	).Replace(read("../examples/Caddyfile")))

	lines := regexp.MustCompile(`curl -i -A '?(.*?)'? http://localhost:8080(\S+) +# (\d+)`).FindAllStringSubmatch(read("../README.md"), -1)
	if len(lines) != 2 || lines[0][3] != "403" || lines[1][3] != "200" {
		t.Fatalf("the README has %q", lines)
	}
	c.denies(lines[0][1], lines[0][2])
	c.allows(lines[1][1], lines[1][2])

	contains(t, c.expect(403, pageAt("/drafts/")).body, "<form")
	contains(t, c.allows(browser, "/report").body, "GPTBot")

	c.port = proxy
	c.denies("ClaudeBot/1.0", "/")
	c.denies(lampBot, "/drafts/")
	c.port = dry
	c.allows("ClaudeBot/1.0", "/")
	equal(t, "dry-run entries", len(c.logged("would deny")), 1)
}

// manual returns the paths of all pages.
func manual() []string {
	return slices.Concat(must(filepath.Glob("../*.md")), must(filepath.Glob("../docs/*.md")), must(filepath.Glob("../docs/*/*.md")))
}

// caddyfiles returns the manual's Caddyfiles, each under the heading before it.
// Those for a proxy are left to the tests that start one.
func caddyfiles(t *testing.T) map[string]string {
	all, heading := map[string]string{}, regexp.MustCompile(`(?m)^#+ `)
	for _, page := range slices.DeleteFunc(manual(), func(page string) bool { return filepath.Base(page) == "proxies.md" }) {
		for _, part := range heading.Split(read(page), -1) {
			title, _, _ := strings.Cut(part, "\n")
			for _, block := range caddyfileBlock.FindAllStringSubmatch(part, -1) {
				equal(t, "an earlier Caddyfile under "+title, all[title], "")
				all[title] = block[1]
			}
		}
	}
	return all
}

// caddyfileChecks show that each Caddyfile does what its page says.
var caddyfileChecks = map[string]func(*caddy){
	"Use it on your site": func(c *caddy) {
		c.allows(gptBot, "/")
		c.expect(200, pageAt("/private/"))
		equal(c.t, "dry-run entries", len(c.logged("would deny"))+len(c.logged("would challenge")), 2)
	},
	"The report": func(c *caddy) {
		c.denies(lampBot, "/private/")
		c.expect(401, request{agent: browser, target: "/bots"})
		contains(c.t, c.expect(200, request{agent: browser, target: "/bots?span=day", header: loggedIn}).body, "LampBot")
	},
	"Check browsers": func(c *caddy) {
		contains(c.t, c.expect(403, pageAt("/private/")).body, "<form")
		c.expect(200, pageAt("/feed.xml"))
		c.expect(200, pageAt("/private/").with("Cookie: wordpress_logged_in_1=a"))
	},
	"Add the throttle": func(c *caddy) {
		metrics := c.adminGet("/metrics")
		contains(c.t, metrics, `caddy_robots_throttle_places{site="a.test"} 2`)
		alerts := regexp.MustCompile(`caddy_robots_\w+`).FindAllString(section("../docs/reference/monitoring.md", "Alerts"), -1)
		equal(c.t, "alerts", len(alerts), 4)
		for _, name := range alerts {
			contains(c.t, metrics, "\n"+name+"{")
		}
		for _, m := range regexp.MustCompile(`# TYPE caddy_robots_(\w+)`).FindAllStringSubmatch(metrics, -1) {
			contains(c.t, section("../docs/reference/monitoring.md", "Metrics"), "`"+m[1]+"`")
		}
	},
	"Verify options": func(c *caddy) {
		c.denies(lampBot, "/")
		contains(c.t, c.log(), `"rule":"impostor"`)
	},
	"Stay in search, and out of AI training": func(c *caddy) {
		c.denies(gptBot, "/")
		c.allows("OAI-SearchBot/1.3", "/")
		c.allows("bingbot/2.0", "/")
		contains(c.t, c.allows("bingbot/2.0", "/robots.txt").body, "\nUser-agent: __usage_ai-training\nDisallow: /\n")
	},
	"Block AI crawlers from a public list": func(c *caddy) { c.await(403, "MothBot/1", "/") },
	"Many sites from one snippet": func(c *caddy) {
		c.denies(gptBot, "/")
		c.expect(403, request{agent: lampBot, target: "/private/", host: "b.example.test"})
		c.expect(301, request{agent: gptBot, target: "/robots.txt", host: "www.a.test"})
	},
	"A site with a login": func(c *caddy) {
		c.denies(gptBot, "/")
		c.denies(lampBot, "/private/")
		c.expect(401, request{agent: browser, target: "/"})
	},
	"Publish new rules a day before enforcing them": func(c *caddy) {
		c.denies(lampBot, "/private/")
		c.allows(lampBot, "/feed.xml")
	},
	"Your own denial page": func(c *caddy) { contains(c.t, c.denies(lampBot, "/private/").body, "Sorry, LampBot.") },
	"A dropped connection": func(c *caddy) {
		if resp, err := c.try(request{agent: lampBot, target: "/private/"}); err == nil {
			c.t.Errorf("got %+v", resp)
		}
	},
	"Send the check to another tool": func(c *caddy) {
		c.denies(lampBot, "/private/")
		equal(c.t, "a disallowed page", c.expect(200, pageAt("/private/")).body, "Anubis")
		equal(c.t, "an allowed page", c.expect(200, pageAt("/")).body, "page")
	},
}

// section returns the text of a page from one heading to the next.
func section(page, heading string) string {
	_, text, _ := strings.Cut(read(page), "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

func TestDocumentedCaddyfiles(t *testing.T) {
	t.Parallel()
	all := caddyfiles(t)
	equal(t, "the Caddyfiles", fmt.Sprintf("%q", slices.Sorted(maps.Keys(all))), fmt.Sprintf("%q", slices.Sorted(maps.Keys(caddyfileChecks))))
	for title, check := range caddyfileChecks {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			c := startWithStandIns(t, all[title])
			equal(t, "a crawler gets", c.expect(200, request{agent: "WickBot/1", target: "/", header: loggedIn}).body, "page")
			equal(t, "an image gets", c.expect(200, request{agent: browser, target: "/private/", header: loggedIn}.with("Sec-Fetch-Dest: image")).body, "page")
			contains(t, c.allows(lampBot, "/robots.txt").body, "Disallow: /feed.xml")
			check(c)
		})
	}
}

// startWithStandIns replaces a Caddyfile's hosts, ports and paths, so that it reaches nothing outside the test.
func startWithStandIns(t *testing.T, caddyfile string) *caddy {
	rules := disallow("/private/", "/feed.xml")
	app, list, anubis := newBackend(t, serves(rules)), newBackend(t, serves("User-agent: MothBot\nDisallow: /")), httptest.NewServer(serves("Anubis"))
	t.Cleanup(anubis.Close)
	root := filepath.Dir(tempFile(t, rules))
	for _, page := range []string{"private/index.html", "index.html", "feed.xml"} {
		write(filepath.Join(root, page), "page")
	}
	return startDocumented(t, strings.NewReplacer(
		"https://example.com", "https://a.test", "www.example.com", "http://www.a.test:{$PORT}", "example.com", "http://a.test:{$PORT}",
		"*.example.org", "http://*.example.test:{$PORT}", "localhost:8080", app.addr, "localhost:8923", anubis.Listener.Addr().String(),
		"/srv/site", root, "/etc/caddy", root, "/srv/yesterday.txt", tempFile(t, disallow("/private/")),
		"{$PASSWORD_HASH:replace-this}", passwordHash, "verify {", "verify {\nbuiltin off",
	).Replace(regexp.MustCompile(`https://raw\S+`).ReplaceAllString(caddyfile, list.url)))
}

func TestDocumentedCheckPage(t *testing.T) {
	t.Parallel()
	page := regexp.MustCompile("(?s)```html\n(.*?)```").FindStringSubmatch(read("../docs/reference/challenge.md"))[1]
	c := serve(t, "robots {\n"+text(disallow("/private/"))+"challenge {\npage "+tempFile(t, page)+"\n}\n}")
	contains(t, c.expect(403, pageAt("/private/")).body, "<title>a.test</title>", "Weiter")
}

func TestDocumentedJSONIsValid(t *testing.T) {
	t.Parallel()
	config := regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(read("../docs/reference/configuration.md"))[1]
	cmd := exec.Command(binary, "validate", "--config", write(filepath.Join(t.TempDir(), "caddy.json"), config))
	cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s", output)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, heading, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for _, page := range manual() {
		for _, m := range link.FindAllStringSubmatch(read(page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(m[1], filepath.Base(page)))
			_, err := os.Stat(target)
			isAnchor := func(h []string) bool {
				return "#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}
			if err != nil || m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(target), -1), isAnchor) {
				t.Errorf("%s: %s%s is not there", page, m[1], m[2])
			}
		}
	}
}
