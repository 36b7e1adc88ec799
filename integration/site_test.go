package integration

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSitesOwnFile(t *testing.T) {
	t.Parallel()
	root, app := filepath.Dir(tempFile(t, disallow("/private/"))), newBackend(t, serves(disallow("/private/")))
	write(filepath.Join(root, "index.html"), htmlPage)
	accessLog := filepath.Join(t.TempDir(), "access.log")
	ways := map[string]string{
		"files.test":    "handle {\nroot " + root + "\ntry_files {path} /index.html\nfile_server\n}",
		"proxy.test":    "encode gzip\nlog {\noutput file " + accessLog + "\n}" + app.proxy(),
		"respond.test":  "respond /robots.txt `" + disallow("/private/") + "`",
		"inner.test":    "handle {\nrobots {\n" + text(disallow("/private/")) + "wildcard none\n}\n}",
		"redirect.test": "redir /robots.txt /moved\nrespond /moved `" + disallow("/private/") + "`",
	}
	var sites string
	for host, directives := range ways {
		sites += site(host, "robots {\nrefresh 100ms\n}\n"+directives)
	}
	c := start(t, "", sites+site("abort.test", "robots\nabort /robots.txt"))
	for host := range ways {
		c.awaits(403, request{agent: lampBot, target: "/private/", host: host, header: "Range: bytes=0-20"})
		c.expect(200, request{agent: lampBot, target: "/", host: host})
	}
	c.expect(200, request{agent: lampBot, target: "/private/", host: "abort.test"})
	equal(t, "fetches in the access log", strings.Count(read(accessLog), "robots.txt"), 0)

	check(os.Remove(filepath.Join(root, "robots.txt"))) // leaves the app's page in its place
	eventually(t, "the rules are lifted", func() bool {
		return c.do(request{agent: lampBot, target: "/private/", host: "files.test"}).status == 200
	})
}

func TestCrawlerIsJudgedByWhatItRead(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/old")))
	c := serve(t, "robots {\nrefresh 1h\n}"+app.proxy())
	c.await(403, lampBot, "/old")
	app.set(serves(disallow("/new")))
	equal(t, "file", c.allows(lampBot, "/robots.txt").body, disallow("/new"))
	c.await(200, lampBot, "/old") // Only the read can end the hour early.
	c.denies(lampBot, "/new")
}

func TestHangingSite(t *testing.T) {
	t.Parallel()
	app := newBackend(t, hangs)
	c := serve(t, "robots {\nnoindex\nchallenge\nblock GPTBot\n}"+app.proxy())
	c.allows(browser, "/")
	c.allows(curl, "/")
	c.allows(lampBot, "/")
	c.denies(gptBot, "/")
	eventually(t, "the one request arrives", func() bool { return app.fetches.Load() == 1 })
	// It is still under way, so no one has waited for its end.
	equal(t, "the request has failed", strings.Contains(c.log(), "cannot load"), false)
}

func TestFileThatMovesToAnotherHost(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/")))
	c := serve(t, "robots {\nrefresh 100ms\nblock GPTBot\n}"+app.proxy())
	c.await(403, googlebot, "/")
	app.set(http.RedirectHandler("https://b.test/robots.txt", http.StatusMovedPermanently).ServeHTTP)
	c.await(200, googlebot, "/")
	c.expect(301, request{agent: googlebot, target: "/robots.txt"})
	c.denies(gptBot, "/")
	contains(t, c.allows(gptBot, "/robots.txt").body, "User-agent: GPTBot")
	equal(t, "an error is logged", strings.Contains(c.log(), `"error"`), false)
	contains(t, c.adminGet("/metrics"), `caddy_robots_failing_sources{site="a.test"} 0`)
}

func TestSiteThatAnswersOnlySomeRequests(t *testing.T) {
	t.Parallel()
	const edge = "X-Forwarded-For: 192.0.2.1\r\nX-Forwarded-Proto: https\r\nX-Secret: s"
	for name, gate := range map[string]string{
		"https only":      "@plain not header X-Forwarded-Proto https\nredir @plain https://{host}{uri}",
		"its CDN only":    "@direct not header X-Secret s\nrespond @direct 403",
		"its port only":   "@other not expression `{hostport} == 'a.test:8443'`\nrespond @other 400",
		"known bots only": "@unknown not header User-Agent *Googlebot*\nrespond @unknown 406",
		"by its address":  "@other not client_ip 192.0.2.1\nabort @other",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, "Sitemap: %s://%s/map.xml\n%s", r.Header.Get("X-Forwarded-Proto"), r.Host, disallow("/private/"))
			})
			c := start(t, trustLoopback, site("a.test", "robots {\nblock GPTBot\n}\n"+gate+app.proxy()))
			c.awaits(403, request{agent: googlebot, target: "/private/", host: "a.test:8443", header: edge})
			contains(t, c.expect(200, request{agent: googlebot, target: "/robots.txt", host: "a.test:8443", header: edge}).body,
				"Sitemap: https://a.test:8443/map.xml", "Disallow: /private/", "User-agent: GPTBot")
		})
	}
}

func TestSiteBehindALogin(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	login := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			http.Redirect(w, r, "https://login.test/", http.StatusFound)
		}
	}))
	t.Cleanup(login.Close)
	for gate, refusal := range map[string]int{basicAuth: 401, "forward_auth " + login.Listener.Addr().String() + " {\nuri /\n}": 302} {
		c := serve(t, "robots {\nblock GPTBot\n}\n"+gate+app.proxy())
		c.expect(refusal, request{agent: googlebot, target: "/robots.txt"})
		contains(t, c.expect(200, request{agent: browser, target: "/robots.txt", header: loggedIn}).body, "Disallow: /private/", "User-agent: GPTBot")
		ban := c.allows(gptBot, "/robots.txt")
		equal(t, "a blocked bot reads", ban.header.Get("Cache-Control")+" "+ban.body, "no-store # Added by the server's block option\nUser-agent: GPTBot\nDisallow: /\n")
		// The module's own request has no credentials, so it learns no one's private rules.
		c.expect(200, request{agent: lampBot, target: "/private/", header: loggedIn})
	}
}

func TestErrorPageLiftsNoRules(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := serve(t, "robots {\nrefresh 10ms\nblock GPTBot\n}\nhandle_errors {\nrespond `"+htmlPage+"` 200\n}"+app.proxy())
	c.await(403, lampBot, "/private/")
	app.set(hangsUp)
	c.expect(502, request{agent: googlebot, target: "/robots.txt"})
	eventually(t, "the failure is seen", func() bool {
		c.denies(lampBot, "/private/")
		return strings.Contains(c.log(), "an error route answered")
	})
}

func TestHandlersBeforeTheDirective(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := start(t, "",
		site("a.test", "route {\n@direct not header X-Secret s\nrespond @direct 404\nrequest_header -X-Secret\nrobots {\nblock GPTBot\n}"+app.proxy()+"}")+
			site("round.test", "handle /robots.txt {"+app.proxy()+"}\nhandle {\nrobots {\nblock GPTBot\n}\n}"))
	contains(t, c.expect(200, request{agent: googlebot, target: "/robots.txt", header: "X-Secret: s"}).body, "Disallow: /private/")

	equal(t, "denial", c.expect(403, request{agent: gptBot, target: "/", host: "round.test"}).body, "Denied by /robots.txt for User-agent GPTBot (Disallow: /)\n")
	c.awaitLog("block is not published")
}

func TestOwnRequestHasPlaceholders(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := serve(t, "robots {\nblock GPTBot\ndeny pass\n}\n@no not vars {http.robots.verdict} allow\nrespond @no 403"+app.proxy())
	contains(t, c.allows(googlebot, "/robots.txt").body, "Disallow: /private/")
	c.await(403, googlebot, "/private/")
}

func TestBackendThatStartsLate(t *testing.T) {
	t.Parallel()
	port := freePort()
	c := serve(t, "robots\nreverse_proxy 127.0.0.1:"+port)
	c.expect(502, request{agent: lampBot, target: "/"})
	server := &http.Server{Handler: serves(disallow("/"))}
	go server.Serve(must(net.Listen("tcp", "127.0.0.1:"+port))) //nolint:errcheck // It ends when it is closed.
	defer server.Close()
	began := time.Now()
	c.await(403, lampBot, "/")
	equal(t, "the pause is the minute that follows a 5xx", time.Since(began) > 45*time.Second, false)
}

func TestSearchEngineHasItsOwnCopy(t *testing.T) {
	t.Parallel()
	app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "Googlebot") {
			serves(disallow("/private/"))(w, r)
		} else {
			serves(disallow("/"))(w, r)
		}
	})
	c := serve(t, "robots"+app.proxy())
	c.await(403, lampBot, "/")
	c.await(403, googlebot, "/private/")
	c.allows(googlebot, "/")
	c.denies(lampBot, "/")
}

func TestRedirectedFileCanBeRead(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots\nredir /robots.txt /files/robots.txt\nrespond /files/robots.txt `"+disallow("/")+"`")
	c.await(403, googlebot, "/files/other.txt")
	c.allows(googlebot, "/files/robots.txt")
}

func TestReadCostsOneRequest(t *testing.T) {
	t.Parallel()
	for _, directive := range []string{"robots", "robots {\nblock ai\nchallenge\n}"} {
		app := newBackend(t, serves(disallow("/private/")))
		c := serve(t, directive+app.proxy())
		for _, agent := range []string{gptBot, googlebot, browser, curl} {
			contains(t, c.allows(agent, "/robots.txt").body, "Disallow: /private/")
		}
		equal(t, "requests", app.fetches.Load(), 4)
	}
}

func TestStatusOfASiteWithoutAFile(t *testing.T) {
	t.Parallel()
	c := start(t, "", site("a.test", "robots\nrespond 404")+site("b.test", "robots {\nblock LampBot MothBot\n}"))
	c.get(lampBot, "/")
	c.awaitLog("has no robots.txt")
	output, _ := robotsCommand("", "status", "--address", c.admin)
	contains(t, output, "has no robots.txt", "nothing is enforced", "2 names")
}

func TestBlockOnASiteWithoutAFile(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots {\nblock GPTBot\n}\nroot "+t.TempDir()+"\nfile_server")
	for _, agent := range []string{browser, gptBot} {
		published := c.allows(agent, "/robots.txt")
		contains(t, published.body, "User-agent: GPTBot\nDisallow: /\n")
		equal(t, "caching", fmt.Sprint(published.header["Cache-Control"]), "[no-cache]")
	}
}

func TestTwoPublishers(t *testing.T) {
	t.Parallel()
	app := newBackend(t, serves(disallow("/private/")))
	c := start(t, "", site("a.test", "robots {\nblock ai\n}\nrobots {\nblock seo\n}"+app.proxy())+site("b.test", "robots {\n"+text("#")+"}\nrobots {\nblock ai\n}"))
	contains(t, c.allows(gptBot, "/robots.txt").body, "Disallow: /private/", "User-agent: GPTBot", "User-agent: AhrefsBot")
	equal(t, "warnings", strings.Count(c.log(), "only the first is published"), 1)
}

func TestHosts(t *testing.T) {
	t.Parallel()
	app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.Host, ".")
		serves(disallow("/"+name+"/"))(w, r)
	})
	c := start(t, "", site("", "robots {\nrefresh 1h\n}"+app.proxy()))
	for _, host := range []string{"A.test", "a.TEST", "a.test:7", "A.test:7"} {
		c.awaits(403, request{agent: lampBot, target: "/a/", host: host})
	}
	c.awaits(403, request{agent: lampBot, target: "/b/", host: "b.test"})
	c.expect(200, request{agent: lampBot, target: "/a/", host: "b.test"})
	equal(t, "fetches", app.fetches.Load(), 3)
	c.awaits(403, request{agent: lampBot, target: "/a/", host: "a." + strings.Repeat("x", 300)})
}

// startPHP starts php-fpm with two workers. It returns the directives of a site
// that it serves, and a way to set that site's index.php.
func startPHP(t *testing.T) (directives string, script func(code string)) {
	fpm, root, port := program(t, "php-fpm", "/usr/sbin/php-fpm*"), t.TempDir(), freePort()
	config := write(filepath.Join(root, "fpm.conf"), fmt.Sprintf(
		"[global]\nerror_log = %s/fpm.log\n[www]\nlisten = 127.0.0.1:%s\npm = static\npm.max_children = 2\n", root, port))
	daemon(t, exec.Command(fpm, "--nodaemonize", "--allow-to-run-as-root", "-n", "--fpm-config", config), port)
	return "\nroot " + root + "\nphp_fastcgi 127.0.0.1:" + port, func(code string) { write(filepath.Join(root, "index.php"), "<?php "+code) }
}

func phpRobots(code string) string {
	return `if ($_SERVER["REQUEST_URI"] == "/robots.txt") { ` + code + ` } else { echo "page", $_GET["p"] ?? ""; }`
}

func TestPHP(t *testing.T) {
	t.Parallel()
	php, script := startPHP(t)
	script(phpRobots(`echo "User-agent: *\nDisallow: /wp-admin/\nDisallow: /*?p=\n";`))
	c := start(t, "", site("a.test", "robots {\nrefresh 100ms\nblock ai\n}"+php)+site("bare.test", "robots"+php))
	c.await(403, lampBot, "/wp-admin/")
	equal(t, "page", c.allows(lampBot, "/post").body, "page")
	contains(t, c.allows(gptBot, "/robots.txt").body, "Disallow: /wp-admin/", "User-agent: GPTBot")
	c.awaits(302, request{agent: lampBot, target: "/robots.txt?p=1", host: "bare.test"}) // PHP would serve a page by that query.

	script(phpRobots(`http_response_code(500);`))
	eventually(t, "the failure is seen", func() bool {
		c.denies(lampBot, "/wp-admin/")
		return strings.Contains(c.log(), "the answer was 500")
	})
	script(phpRobots(`http_response_code(404);`))
	c.allows(lampBot, "/robots.txt") // A reader ends the pause.
	c.await(200, lampBot, "/wp-admin/")
}

func TestHangingFileTakesOnePHPWorker(t *testing.T) {
	t.Parallel()
	php, script := startPHP(t)
	script(phpRobots(`sleep(600);`))
	sites := site("a.test", "robots {\nrefresh 10ms\n}"+php)
	c := start(t, "", sites)
	pages := func() {
		for _, agent := range []string{lampBot, googlebot, browser} {
			equal(t, "page", c.allows(agent, "/").body, "page")
		}
	}
	pages()
	c.awaitLog("did not answer")
	pages()
	check(c.load(sites))
	pages()
	pages()
}
