package integration

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// A siteSetup says how a checkedSite is served. Its directives can use {$APP}
// for the app's address, {$CHECK} for the robots directive, and {$BACK} for the
// address of a second site, which has that directive and the app. {$TWIN} is
// such a site in another Caddy, with another key.
type siteSetup struct {
	options string // of robots; "challenge" by default
	front   string // the site's directives, if not just the challenge and the app
}

// A checkedSite is an app behind the challenge, for real browsers to visit.
type checkedSite struct {
	*checkedApp
	caddy *caddy

	// These have no path. The app also serves the sibling subdomain and the other site.
	url, siblingURL, otherURL string
}

const checkedRules = "User-agent: *\nDisallow: /blame/\nDisallow: /*action=history\n"

// domains gives each site a name of its own, so one browser can visit them all with no cookie yet.
var domains atomic.Int32

func newCheckedSite(t *testing.T, scheme string, setup siteSetup) *checkedSite {
	domain := fmt.Sprint("site", domains.Add(1), ".test")
	return newCheckedSiteAt(t, scheme, "www."+domain, "blog."+domain, setup)
}

func newCheckedSiteAt(t *testing.T, scheme, host, sibling string, setup siteSetup) *checkedSite {
	s := &checkedSite{checkedApp: &checkedApp{t: t, released: make(chan struct{})}}
	app := httptest.NewServer(s.checkedApp)
	t.Cleanup(app.Close)
	t.Cleanup(s.release)

	check := "robots {\n" + text(checkedRules) + cmp.Or(setup.options, "challenge") + "\n}\n"
	direct := check + "reverse_proxy {$APP}\n"
	front := strings.ReplaceAll(cmp.Or(setup.front, direct), "{$CHECK}", check)
	accessLog, backPort := filepath.Join(t.TempDir(), "access.log"), freePort()
	block := func(host, directives string) string {
		if scheme == "https" {
			directives += "\ntls internal"
		}
		return fmt.Sprintf("%s://%s:{$PORT} {\n%s\n}\n", scheme, host, directives)
	}
	sites := block(host, front+"\nlog {\noutput file "+accessLog+"\n}") + block(sibling, "reverse_proxy {$APP}") + block("other.test", "reverse_proxy {$APP}")
	// Caddy would wait for the connections that Chromium opens in advance.
	options := "grace_period 1ms\nservers 127.0.0.1:{$PORT} {\nprotocols h1 h2\nlog_credentials\n}\n"
	if strings.Contains(front, "{$BACK}") {
		sites += "http://:" + backPort + " {\n" + direct + "}\n"
		options += "servers 127.0.0.1:" + backPort + " {\ntrusted_proxies static 127.0.0.1/32\n}"
	}
	env := []string{"APP=" + app.Listener.Addr().String(), "BACK=127.0.0.1:" + backPort}
	if strings.Contains(front, "{$TWIN}") {
		env = append(env, "TWIN=127.0.0.1:"+start(t, trustLoopback, site("", direct), env...).port)
	}
	s.caddy = start(t, options, sites, env...)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the browser sent:\n" + requestsIn(accessLog))
		}
	})

	origin := func(host string) string {
		if scheme == "https" {
			s.awaitCertificate(host)
		}
		return scheme + "://" + host + ":" + s.caddy.port
	}
	s.url, s.siblingURL, s.otherURL = origin(host), origin(sibling), origin("other.test")
	return s
}

func (s *checkedSite) awaitCertificate(host string) {
	eventually(s.t, "Caddy has a certificate", func() bool {
		conn, err := tls.Dial("tcp", "127.0.0.1:"+s.caddy.port, &tls.Config{ServerName: host, InsecureSkipVerify: true})
		return err == nil && conn.Close() == nil
	})
}

// requestsIn returns the start of an access log, with the headers that the challenge reads.
func requestsIn(accessLog string) (text string) {
	lines := slices.Collect(strings.Lines(read(accessLog)))
	for _, line := range lines[:min(len(lines), 20)] {
		var entry struct {
			Status  int
			Request struct {
				Method, URI string
				Headers     http.Header
			}
		}
		check(json.Unmarshal([]byte(line), &entry))
		text += fmt.Sprintf("%d %s %.100s", entry.Status, entry.Request.Method, entry.Request.URI)
		for _, name := range []string{"Sec-Fetch-Site", "Referer", "Cookie"} {
			text += fmt.Sprintf(", %s %.90q", name, entry.Request.Headers.Get(name))
		}
		text += "\n"
	}
	return text
}

// checks returns how the check pages of the first challenge have ended.
func (s *checkedSite) checks() stats.Challenges { return s.caddy.siteStatus().Challenge.Challenges }

// siteStatus returns what the admin API says of the first site.
func (c *caddy) siteStatus() stats.SiteStatus { return sitesIn(c.adminGet(stats.StatusPath))[0] }

// A checkedApp gives each page its method and unmarked target as its title.
type checkedApp struct {
	t        *testing.T
	released chan struct{} // closed when requests for /held may end
	once     sync.Once

	mu       sync.Mutex
	home     string // the body of the page at /
	requests []appRequest
}

// An appRequest is a request for anything but the home page, an icon or the login.
type appRequest struct {
	line   string // its method, unmarked target and form
	header http.Header
}

// appFiles holds what is not a page.
var appFiles = map[string]struct{ contentType, text string }{
	"/blame/style.css": {"text/css", "body{order:7}"},
	"/blame/script.js": {"text/javascript", "var scriptRan = true"},
	"/blame/image.svg": {"image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`},
	"/blame/data.json": {"application/json", "7"},
	"/relay.js":        {"text/javascript", `onfetch = event => event.respondWith(fetch(event.request))`},
	"/preload.js": {"text/javascript", `onactivate = event => event.waitUntil(registration.navigationPreload.enable());
		onfetch = event => event.request.mode == "navigate" && event.respondWith(event.preloadResponse)`},
}

// appPage has a form, and a paragraph that one must scroll to.
const appPage = `<form method="post"><input name="text" value="new"><button>Save</button></form><p id="L7" style="margin-top:200vh">needle`

func (a *checkedApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.record(r)
	name := filepath.Base(r.URL.Path)
	if strings.HasPrefix(name, "held") {
		<-a.released
	}
	file, isFile := appFiles[r.URL.Path]
	switch {
	case isFile:
		w.Header().Set("Content-Type", file.contentType)
		io.WriteString(w, file.text)
	case strings.Contains(name, "file"):
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Disposition", `attachment; filename="`+a.fileName()+`"`)
		io.WriteString(w, "archive")
	case name == "add":
		http.Redirect(w, r, cmp.Or(r.Referer(), "/"), http.StatusFound)
	case name == "moved":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	default:
		a.servePage(w, r)
	}
}

func (a *checkedApp) servePage(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	body := appPage
	switch r.URL.Path {
	case "/":
		body = a.home
	case "/login":
		w.Header()["Set-Cookie"] = []string{"strict=1; SameSite=Strict", "lax=1; SameSite=Lax"}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	fmt.Fprintf(w, `<!doctype html><title>%s %s</title><link rel="icon" href="data:,"><body id="site"><p>Welcome</p>%s`,
		r.Method, html.EscapeString(unmarked(r.RequestURI)), body)
}

func (a *checkedApp) record(r *http.Request) {
	if cookies := r.Header.Get("Cookie"); strings.Contains(cookies, "robots_") {
		a.t.Errorf("the app gets the check's cookies: %s", cookies)
	}
	if slices.Contains([]string{"/", "/favicon.ico", "/login", "/relay.js", "/preload.js"}, r.URL.Path) {
		return
	}
	form, _ := io.ReadAll(r.Body) // A part of it fails the test too.
	a.mu.Lock()
	defer a.mu.Unlock()
	line := strings.TrimSpace(r.Method + " " + unmarked(r.RequestURI) + " " + string(form))
	a.requests = append(a.requests, appRequest{line, r.Header})
}

var markerField = regexp.MustCompile(`[?&]robots_check=[^&#]*`)

// unmarked takes out the marker, which stays in the URL where cookies do not come back.
func unmarked(url string) string { return markerField.ReplaceAllString(url, "") }

// fileName is the name of the app's one download, which no other test's has.
func (a *checkedApp) fileName() string { return fmt.Sprintf("%p.zip", a) }

func (a *checkedApp) release() { a.once.Do(func() { close(a.released) }) }

func (a *checkedApp) setHome(body string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.home = body
}

func (a *checkedApp) hasRequest() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.requests) > 0
}

// saw checks the lines of all requests since the last call, in any order, and returns the last request.
func (a *checkedApp) saw(want ...string) (last appRequest) {
	a.t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	var got []string
	for _, last = range a.requests {
		got = append(got, last.line)
	}
	a.requests = nil
	slices.Sort(got)
	slices.Sort(want)
	equal(a.t, "the app saw", strings.Join(got, "\n"), strings.Join(want, "\n"))
	return last
}
