package integration

import (
	"crypto/tls"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// A checkedSite is an app behind the challenge, for real browsers to visit.
// Its pages under /blame/ are disallowed, and each has its target as its title.
type checkedSite struct {
	t     *testing.T
	url   string // with no path
	caddy *caddy

	mu   sync.Mutex
	seen []string // the requests for disallowed URLs
}

// A siteSetup says how a checkedSite is served.
type siteSetup struct {
	scheme, host string
	challenge    string // the options in its block
	proxy        string // the options of a reverse_proxy in front, if there is one
}

const blameTarget = "/blame/a%20b?x=1&y=%2F+"

// sitePages holds the bodies of the pages that have one.
var sitePages = map[string]string{
	"/":           `<a href="` + blameTarget + `#L7">Blame</a>`,
	"/blame/edit": `<form method="post"><input name="text" value="new"><button>Save</button></form>`,
	"/parts": `<link rel="stylesheet" href="/blame/style.css"><script src="/blame/script.js"></script>
		<a href="/blame/saved.txt" download>Save</a> <img src="/blame/image.svg">`,
	"/framed": `<iframe src="/blame/frame"></iframe>`,
	"/files":  `<a href="/blame/archive.zip">Archive</a>`,
}

// siteFiles holds what is not a page.
var siteFiles = map[string]struct{ contentType, text string }{
	"/blame/style.css":   {"text/css", "body{order:7}"},
	"/blame/script.js":   {"text/javascript", "var scriptRan = true"},
	"/blame/image.svg":   {"image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`},
	"/blame/data.json":   {"application/json", "7"},
	"/blame/saved.txt":   {"text/plain", "saved"},
	"/blame/archive.zip": {"application/zip", "archive"},
	"/relay.js":          {"text/javascript", `onfetch = event => event.respondWith(fetch(event.request))`},
	"/preload.js": {"text/javascript", `onactivate = event => event.waitUntil(registration.navigationPreload.enable());
		onfetch = event => event.request.mode == "navigate" && event.respondWith(event.preloadResponse)`},
}

func newCheckedSite(t *testing.T, setup siteSetup) *checkedSite {
	s := &checkedSite{t: t}
	app := httptest.NewServer(s)
	t.Cleanup(app.Close)

	directives := challenging("challenge {\n"+setup.challenge+"\n}") + "reverse_proxy " + app.Listener.Addr().String()
	var behind string
	if setup.proxy != "" {
		port := freePort()
		behind = "http://:" + port + " {\n" + directives + "\n}\n"
		directives = "reverse_proxy 127.0.0.1:" + port + " {\n" + setup.proxy + "\n}"
	}
	if setup.scheme == "https" {
		directives += "\ntls internal"
	}
	origin := setup.scheme + "://" + setup.host
	s.caddy = start(t, trustLoopback, origin+":{$PORT} {\n"+directives+"\n}\n"+behind)
	if setup.scheme == "https" {
		s.awaitCertificate(setup.host)
	}
	s.url = origin + ":" + s.caddy.port
	return s
}

func (s *checkedSite) awaitCertificate(host string) {
	eventually(s.t, "Caddy has a certificate", func() bool {
		conn, err := tls.Dial("tcp", "127.0.0.1:"+s.caddy.port, &tls.Config{ServerName: host, InsecureSkipVerify: true})
		return err == nil && conn.Close() == nil
	})
}

func (s *checkedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if all := fmt.Sprint(r.RequestURI, r.Header); strings.Contains(all, "robots_") {
		s.t.Errorf("the site sees a trace of the check: %s", all)
	}
	if strings.HasPrefix(r.URL.Path, "/blame/") {
		form, _ := io.ReadAll(r.Body) // A part of it fails the test too.
		s.mu.Lock()
		s.seen = append(s.seen, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, string(form), r.Header.Get("Cookie"))), " "))
		s.mu.Unlock()
	}
	if file, ok := siteFiles[r.URL.Path]; ok {
		w.Header().Set("Content-Type", file.contentType)
		io.WriteString(w, file.text)
		return
	}
	if r.URL.Path == "/login" {
		w.Header().Set("Set-Cookie", "session=1; SameSite=Strict")
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html><title>%s %s</title><link rel="icon" href="data:,"><body id="site"><p>Welcome</p>%s`,
		r.Method, html.EscapeString(r.RequestURI), sitePages[r.URL.Path])
}

// saw checks all requests for disallowed URLs, in any order. Each is its method, target, form and cookies.
func (s *checkedSite) saw(want ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.Sort(s.seen)
	slices.Sort(want)
	equal(s.t, "the site saw", strings.Join(s.seen, "\n"), strings.Join(want, "\n"))
}

// checks returns how the challenge's pages have ended.
func (s *checkedSite) checks() stats.Challenges {
	return s.caddy.siteStatus().Challenge.Challenges
}

// siteStatus returns what the admin API says of the first site.
func (c *caddy) siteStatus() stats.SiteStatus { return sitesIn(c.adminGet(stats.StatusPath))[0] }
