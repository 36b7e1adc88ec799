package integration

import (
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const blameRules = "User-agent: *\nDisallow: /blame/\n"

// with returns the request with one more header line.
func (r request) with(line string) request {
	r.header = strings.TrimPrefix(r.header+"\r\n"+line, "\r\n")
	return r
}

// asPage adds what a browser sends for an address that is typed.
func (r request) asPage() request {
	return r.with("Sec-Fetch-Dest: document\r\nSec-Fetch-Mode: navigate\r\nSec-Fetch-Site: none")
}

func pageAt(target string) request { return request{agent: browser, target: target}.asPage() }

// cookie returns the name and value of the first cookie that a response sets.
func (r response) cookie() string {
	cookie, _, _ := strings.Cut(r.header.Get("Set-Cookie"), ";")
	return cookie
}

// marked returns the request that the check page's script sends.
func (r request) marked() request {
	if strings.Contains(r.target, "?") {
		r.target += "&robots_check=a"
	} else {
		r.target += "?robots_check=a"
	}
	return r
}

// submit returns the request that the check page's form sends.
func (r request) submit(page response) request {
	value := regexp.MustCompile(`id="robots_check"[^>]* value="(.*?)"`).FindStringSubmatch(page.body)[1]
	path, _, _ := strings.Cut(r.target, "?")
	r.target = path + "?robots_check=" + url.QueryEscape(html.UnescapeString(value))
	return r
}

// follow sends the request, and returns the one that its redirect leads to.
func (c *caddy) follow(r request) request {
	c.t.Helper()
	r.target = must(must(url.Parse(r.target)).Parse(c.expect(302, r).header.Get("Location"))).RequestURI()
	return r
}

// press goes through the check with no script and no cookies, and returns the request for the page.
func (c *caddy) press(r request) request {
	c.t.Helper()
	return c.follow(r.submit(c.expect(403, r)))
}

// getPass goes through the check by script and with cookies, and returns the pass as a header line.
func (c *caddy) getPass(r request) string {
	c.t.Helper()
	redirect := c.expect(302, r.marked().with("Cookie: "+c.expect(403, r).cookie()))
	equal(c.t, "the redirect leads to", must(must(url.Parse(r.target)).Parse(redirect.header.Get("Location"))).RequestURI(), r.target)
	return "Cookie: " + redirect.cookie()
}

func challenging(options string) string { return "robots {\n" + text(blameRules) + options + "\n}\n" }

func TestChallenge(t *testing.T) {
	t.Parallel()
	app, accessLog := newBackend(t, answers(404)), filepath.Join(t.TempDir(), "access.log")
	c := serve(t, challenging("challenge")+"header >Cache-Control public\nlog {\noutput file "+accessLog+"\n}"+app.proxy())

	allowed := c.expect(200, pageAt("/about"))
	equal(t, "an allowed page", allowed.header.Get("Cache-Control")+allowed.cookie(), "public")
	page := c.expect(403, pageAt("/blame/a"))
	equal(t, "caching", page.header.Get("Cache-Control"), "no-store")
	contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	equal(t, "a named crawler gets a form", strings.Contains(c.expect(403, request{agent: lampBot, target: "/blame/a"}.submit(page)).body, "<form"), false)
	c.expect(200, request{agent: browser, target: "/blame/a", method: http.MethodPost}.asPage())
	c.expect(200, request{agent: browser, target: "/blame/a", header: "Sec-Fetch-Dest: image"})
	c.expect(403, pageAt("/blame/a").with("Sec-Purpose: prefetch"))

	pass := c.getPass(pageAt("/blame/b?x=1"))
	c.expect(200, pageAt("/blame/c").with(pass+"; session=1"))
	equal(t, "the site's cookies", app.lastPage.Load().Header.Get("Cookie"), "session=1")

	// Without cookies the marked request is served, and must not be cached.
	served := c.expect(200, c.press(pageAt("/blame/d?y=2")))
	equal(t, "the site sees", app.lastPage.Load().RequestURI, "/blame/d?y=2&robots_check=p")
	equal(t, "caching", strings.Join(served.header["Cache-Control"], ","), "no-store,no-store")
	c.expect(200, pageAt("/blame/e").marked())

	contains(t, c.adminGet("/metrics"),
		`caddy_robots_challenges_total{result="shown",site="a.test"} 3`,
		`caddy_robots_challenges_total{result="passed_by_script",site="a.test"} 2`,
		`caddy_robots_challenges_total{result="passed_by_click",site="a.test"} 1`,
		`caddy_robots_decisions_total{bot="person",dry_run="false",impostor="false",site="a.test",verdict="challenge"} 3`)
	equal(t, "the logged rule", c.logged("challenged")[0]["rule"], any("Disallow: /blame/"))
	_, value, _ := strings.Cut(pass, "=")
	equal(t, "the pass is logged", strings.Contains(c.log()+read(accessLog), value), false)
}

func TestPassHoldsOnServersThatShareStorage(t *testing.T) {
	t.Parallel()
	storage := t.TempDir()
	options, sites := "storage file_system "+storage, site("*.test", challenging("challenge"))
	one := start(t, options, sites)
	pass := one.getPass(pageAt("/blame/a"))
	eventually(t, "the key is stored", func() bool { return len(must(filepath.Glob(storage+"/robots/challenge-key.json"))) == 1 })

	two := start(t, options, sites)
	two.expect(200, pageAt("/blame/b").with(pass))
	one.restart(sites)
	one.expect(200, pageAt("/blame/c").with(pass))

	elsewhere := pageAt("/blame/d").with(pass)
	elsewhere.host = "b.test"
	contains(t, one.expect(403, elsewhere).body, "<form")
}

func TestChallengeWithoutStorage(t *testing.T) {
	t.Parallel()
	sites := site("a.test", challenging("challenge"))
	c := start(t, "storage file_system "+filepath.Dir(write(filepath.Join(t.TempDir(), "robots"), "not a folder")), sites)
	c.awaitLog("using one in memory")
	pass := c.getPass(pageAt("/blame/a"))
	check(c.load(sites))
	c.expect(200, pageAt("/blame/b").with(pass))
}

func TestChallengeWithOtherOptions(t *testing.T) {
	t.Parallel()
	const told = "respond `{http.robots.verdict} {http.robots.kind} {http.robots.line} {uri}`"
	own := tempFile(t, `<title>Halt</title>{{.Form "Weiter"}}`)
	c := start(t, "",
		site("dry.test", challenging("challenge\ndry_run")+told)+
			site("pass.test", challenging("challenge\ndeny pass")+told)+
			site("both.test", challenging("challenge\ndeny pass\ndry_run")+told)+
			site("off.test", challenging("")+told)+
			site("error.test", challenging("challenge\ndeny error")+"error 404\nhandle_errors {\n"+told+"\n}")+
			site("own.test", challenging("challenge {\nautomatic 0\npage "+own+"\n}"))+
			site("twice.test", challenging("challenge")+challenging("challenge")+told)+
			site("file.test", "robots {\nchallenge\n}\nrespond /robots.txt `"+blameRules+"`"))
	at := func(host string) request {
		r := pageAt("/blame/a?x=1")
		r.host = host
		return r
	}
	for host, want := range map[string]string{"dry.test": "challenge", "pass.test": "challenge", "both.test": "would_challenge", "off.test": "allow"} {
		got := c.expect(200, at(host))
		equal(t, host, got.body+got.cookie()+got.header.Get("Cache-Control"), want+" person 2 /blame/a?x=1")
	}
	equal(t, "dry-run entries", len(c.logged("would challenge")), 2)

	equal(t, "an error route", c.expect(404, c.press(at("error.test"))).body, "allow person 2 /blame/a?x=1&robots_check=p")
	page := c.expect(403, at("own.test")).body
	contains(t, page, "<title>Halt", "<button>Weiter")
	equal(t, "automatic 0 continues by itself", strings.Contains(page, "data-automatic"), false)
	c.expect(200, at("twice.test").with(c.getPass(at("twice.test"))))

	c.expect(200, at("file.test")) // There are no rules yet, and a person does not wait for them.
	eventually(t, "the site's own file applies", func() bool { return c.do(at("file.test")).status == 403 })
}

func TestMarkerOpensNoLogin(t *testing.T) {
	t.Parallel()
	const echo, guard = "\nrespond `{method} {query} from {header.Referer}`\n", "@edit query action=edit\n"
	robots := "robots {\n" + text(disallow("/*?")) + "challenge\n}"
	c := start(t, "",
		site("a.test", "route {\n@post {\nmethod POST\nquery action=edit\n}\nrespond @post 401\n"+robots+echo+"}")+
			site("vars.test", robots+"\n"+guard+"vars @edit locked yes\n@locked vars locked yes\nrespond @locked 401"+echo)+
			site("exact.test", "route {\n@admin expression `{query} == 'admin'`\nrespond @admin 401\n"+robots+echo+"}")+
			site("rewrite.test", "rewrite * /w?{query}&p={path}\n"+guard+"route {\nrespond @edit 401\nrobots {\n"+text(disallow("/*?"))+"}"+echo+"}"))
	edit := pageAt("/w?action=edit")

	post := edit.submit(c.expect(403, edit)).with("Content-Length: 0")
	post.method = http.MethodPost
	equal(t, "a login for POST", c.expect(200, post).body, "POST "+strings.TrimPrefix(post.target, "/w?")+" from ")

	edit.host = "vars.test"
	c.expect(401, c.press(edit))

	admin := pageAt("/w?admin&robots_check=p")
	admin.host = "exact.test"
	equal(t, "a rule for the whole query", c.expect(200, admin).body, "GET admin&robots_check=p from ")

	exempt := request{agent: gptBot, host: "rewrite.test", target: "/.well-known/acme-challenge/x?robots_check=p%3Faction%3Dedit"}
	equal(t, "an exempt path leads to", c.follow(exempt).target, "/.well-known/acme-challenge/x")

	const referer = "http://a.test/?robots_check=a%3Fq%3D%3Cscript%3E"
	equal(t, "a marker in the Referer", c.expect(200, pageAt("/").with("Referer: "+referer)).body, "GET  from "+referer)
}

func TestWhoIsChecked(t *testing.T) {
	t.Parallel()
	c := serve(t, challenging("challenge")+"respond page")
	const scrapy = "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8\r\nAccept-Language: en\r\nReferer: http://a.test/"
	oldChrome, firefox := strings.Replace(browser, "141", "58", 1), "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	c.expect(403, request{agent: oldChrome, target: "/blame/a", header: scrapy})
	c.expect(403, request{agent: oldChrome, target: "/blame/a", header: "Accept: */*\r\nReferer: http://a.test/"})
	c.expect(403, request{agent: firefox, target: "/blame/v1", header: scrapy})
	c.expect(200, request{agent: firefox, target: "/blame/v1.zip", header: scrapy})
	c.expect(200, pageAt("/blame/a").with("Authorization: Bearer x"))

	front := serve(t, "forward_auth 127.0.0.1:"+c.port+" {\nuri /blame/verify\n}\nrespond inside")
	equal(t, "behind forward_auth", front.expect(200, pageAt("/")).body, "inside")
}

func TestSitesRedirectNeedsNoSecondPress(t *testing.T) {
	t.Parallel()
	c := serve(t, challenging("challenge {\nautomatic 0\n}")+"redir /blame/a /blame/a/")
	next := c.follow(c.press(pageAt("/blame/a")))
	c.expect(200, next)
	c.expect(403, next)
}

func TestChallengeBehindAChallenge(t *testing.T) {
	t.Parallel()
	inner := serve(t, "robots {\n"+text(blameRules+"Disallow: /inner/")+"challenge\n}\nrespond {uri}")
	front := serve(t, challenging("challenge")+"reverse_proxy 127.0.0.1:"+inner.port)
	for _, target := range []string{"/blame/a", "/inner/a"} {
		equal(t, "with cookies", front.expect(200, pageAt(target).with(front.getPass(pageAt(target)))).body, target)
		equal(t, "without", front.expect(200, front.press(pageAt(target))).body, target+"?robots_check=p")
	}
}

func TestPHPSeesNoTraceOfTheCheck(t *testing.T) {
	t.Parallel()
	php, script := startPHP(t)
	script(`echo $_SERVER["REQUEST_URI"], " ", $_GET["x"], " ", stripos(json_encode([$_SERVER, $_REQUEST, $_COOKIE]), "robots_check") || $_COOKIE ? "traces" : "clean";`)
	c := serve(t, challenging("challenge")+php)
	r := pageAt("/blame/a?x=1")
	equal(t, "PHP says", c.expect(200, r.with(c.getPass(r)+"; robots_probe=a")).body, "/blame/a?x=1 1 clean")
}

func TestEmptyBudgetAndWholeSiteAreTold(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots {\n"+text(disallow("/"))+"challenge {\nautomatic 1\n}\n}")
	contains(t, c.log(), "the challenge checks every page")
	c.expect(200, pageAt("/a").marked())
	equal(t, "the page continues by itself", strings.Contains(c.expect(403, pageAt("/b")).body, "data-automatic"), false)
	contains(t, c.adminGet("/robots/status"), `"budget_empty":true`)
}

// An opener that has this policy keeps its popup only if the check has it too.
func TestHeaderBeforeTheDirectiveReachesTheCheck(t *testing.T) {
	t.Parallel()
	c := serve(t, "route {\nheader Cross-Origin-Opener-Policy same-origin\n"+challenging("challenge")+"}")
	equal(t, "the policy", c.expect(403, pageAt("/blame/a")).header.Get("Cross-Origin-Opener-Policy"), "same-origin")
}
