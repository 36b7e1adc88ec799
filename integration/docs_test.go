package integration

import (
	"cmp"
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

func TestRecipes(t *testing.T) {
	t.Parallel()
	deniesAI := func(c *caddy) { c.denies(gptBot, "/") }
	checks := map[string]func(*caddy){
		"Static site":           nil,
		"Proxied app":           nil,
		"Let my office through": func(c *caddy) { c.allows(lampBot, "/feed.xml") },
		"A www redirect": func(c *caddy) {
			deniesAI(c)
			c.expect(301, request{agent: gptBot, target: "/robots.txt", host: "www.a.test"})
		},
		"A site with a login": func(c *caddy) {
			deniesAI(c)
			c.expect(401, request{agent: browser, target: "/"})
		},
		"Publish new rules a day before enforcing them": func(c *caddy) { c.allows(lampBot, "/feed.xml") },
		"Many sites from one snippet": func(c *caddy) {
			deniesAI(c)
			c.expect(403, request{agent: lampBot, target: "/private/", host: "b.example.test"})
		},
		"Stay in search, and out of AI training": func(c *caddy) {
			deniesAI(c)
			c.allows("OAI-SearchBot/1.3", "/")
			c.allows("bingbot/2.0", "/")
			contains(c.t, c.allows("bingbot/2.0", "/robots.txt").body, "\nUser-agent: __usage_ai-training\nDisallow: /\n")
		},
		"Block AI crawlers from a public list": func(c *caddy) { c.await(403, "MothBot/1", "/") },
		"Your own denial page":                 func(c *caddy) { contains(c.t, c.denies(lampBot, "/private/").body, "Sorry, LampBot.") },
		"A dropped connection": func(c *caddy) {
			if resp, err := c.try(request{agent: lampBot, target: "/private/"}); err == nil {
				c.t.Errorf("got %+v", resp)
			}
		},
		"Behind a CDN": func(c *caddy) {
			equal(c.t, "caching", c.denies(lampBot, "/private/").header.Get("Cache-Control"), "no-store")
		},
		"Send the check to another tool": func(c *caddy) {
			equal(c.t, "a disallowed page", c.expect(200, pageAt("/private/")).body, "Anubis")
			equal(c.t, "an allowed page", c.expect(200, pageAt("/")).body, "page")
		},
	}
	// The last recipe needs another plugin.
	recipes := strings.Split(read("../docs/recipes.md"), "\n## ")[1:]
	recipes = recipes[:len(recipes)-1]
	equal(t, "recipes", len(recipes), len(checks))
	for _, recipe := range recipes {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			c := startRecipe(t, caddyfileBlock.FindStringSubmatch(recipe)[1])
			equal(t, "a crawler gets", c.expect(200, request{agent: lampBot, target: "/", header: loggedIn}).body, "page")
			equal(t, "an image gets", c.expect(200, request{agent: browser, target: "/private/", header: loggedIn}.with("Sec-Fetch-Dest: image")).body, "page")
			contains(t, c.allows(lampBot, "/robots.txt").body, "Disallow: /feed.xml")
			if title != "A dropped connection" {
				c.denies(lampBot, "/private/")
			}
			check, isKnown := checks[title]
			equal(t, "the recipe has a check", isKnown, true)
			if check != nil {
				check(c)
			}
		})
	}
}

// startRecipe gives a recipe's hosts, ports and paths stand-ins.
func startRecipe(t *testing.T, caddyfile string) *caddy {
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
		"/srv/site", root, "/srv/yesterday.txt", tempFile(t, disallow("/private/")), "{$PASSWORD_HASH:replace-this}", passwordHash,
	).Replace(regexp.MustCompile(`https://raw\S+`).ReplaceAllString(caddyfile, list.url)))
}

func TestDocumentedJSONIsValid(t *testing.T) {
	t.Parallel()
	config := regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(read("../docs/configuration.md"))[1]
	cmd := exec.Command(binary, "validate", "--config", write(filepath.Join(t.TempDir(), "caddy.json"), config))
	cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s", output)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, heading, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for _, page := range slices.Concat(must(filepath.Glob("../docs/*.md")), must(filepath.Glob("../*.md"))) {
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

func TestDocumentedCaddyfilesAdapt(t *testing.T) {
	t.Parallel()
	for _, page := range append(must(filepath.Glob("../docs/*.md")), "../README.md") {
		for _, block := range caddyfileBlock.FindAllStringSubmatch(read(page), -1) {
			if output, err := exec.Command(binary, "adapt", "--adapter", "caddyfile", "--config", tempFile(t, block[1])).CombinedOutput(); err != nil {
				t.Errorf("%s: %s", page, output)
			}
		}
	}
}
