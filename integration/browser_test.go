package integration

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

// Chromium's user has blocked cookies, scripts or both on these hosts.
const noCookies, noScripts, noCookiesOrScripts = "no-cookies.test", "no-scripts.test", "neither.test"

func startChromium(t *testing.T) *browsertest.Browser {
	return browsertest.Start(t, program(t, "chromium", "chromium-browser", "google-chrome"), browsertest.Settings{
		NoCookies: []string{noCookies, noCookiesOrScripts},
		NoScripts: []string{noScripts, noCookiesOrScripts},
	})
}

// A visit is a person with a new window at a new site.
type visit struct {
	*checkedSite
	window *browsertest.Window
	tab    *browsertest.Tab
}

// The cases share one Chromium, which is slow to start.
func TestChallengeInChromium(t *testing.T) {
	t.Parallel()
	chromium := startChromium(t)
	const buttonOnly = "automatic 0"
	for _, c := range []struct {
		name string
		siteSetup
		run func(visit)
	}{
		{"by script", siteSetup{}, visit.passesUnnoticed},
		{"by keyboard", siteSetup{challenge: buttonOnly}, visit.passesByKeyboard},
		{"no scripts", siteSetup{host: noScripts}, visit.passesWithoutScripts},
		{"no cookies", siteSetup{host: noCookies}, visit.passesWithoutCookies},
		{"no cookies or scripts", siteSetup{host: noCookiesOrScripts}, visit.passesWithoutEither},
		{"a proxy drops Cookie", siteSetup{proxy: "header_up -Cookie"}, visit.passesWithoutCookies},
		{"a proxy drops Set-Cookie", siteSetup{proxy: "header_down -Set-Cookie"}, visit.passesWithoutCookies},
		{"a proxy drops the query", siteSetup{proxy: "rewrite {path}?", challenge: buttonOnly}, visit.passesWithoutQuery},
		{"five tabs", siteSetup{}, visit.opensFiveTabs},
		{"parts of a page", siteSetup{}, visit.loadsParts},
		{"a frame", siteSetup{}, visit.loadsFrame},
		{"a link to a file", siteSetup{}, visit.followsLinkToFile},
		{"a form", siteSetup{}, visit.postsForm},
		{"a form under a marked URL", siteSetup{host: noCookies}, visit.postsForm},
		{"a link from another site", siteSetup{}, visit.comesFromAnotherSite},
		{"a link from another site with a login", siteSetup{}, visit.comesLoggedInFromAnotherSite},
		{"a service worker", siteSetup{scheme: "https"}, func(v visit) { v.passesThroughWorker("/relay.js") }},
		{"a service worker that preloads", siteSetup{scheme: "https"}, func(v visit) { v.passesThroughWorker("/preload.js") }},
		{"a path like a host", siteSetup{}, visit.staysOnTheSite},
	} {
		// Chromium sends Sec-Fetch headers only over https, and runs service workers only there.
		for _, scheme := range []string{"https", "http"} {
			if c.scheme != "" && c.scheme != scheme {
				continue
			}
			t.Run(c.name+"/"+scheme, func(t *testing.T) {
				t.Parallel()
				setup := c.siteSetup
				setup.scheme, setup.host = scheme, cmp.Or(setup.host, "a.test")
				v := visit{checkedSite: newCheckedSite(t, setup), window: chromium.NewWindow(t)}
				v.tab = v.window.NewTab()
				c.run(v)
			})
		}
	}
}

func awaitPage(tab *browsertest.Tab, request string) {
	tab.Await(fmt.Sprintf(`document.body.id == "site" && document.title == %q`, request))
}

// open goes to a page that must come without a press.
func (v visit) open(target string) {
	v.tab.Open(v.url + target)
	awaitPage(v.tab, "GET "+target)
}

// followLink goes from the home page to blameTarget, at a fragment.
func (v visit) followLink() {
	v.open("/")
	v.tab.Click("a")
}

func (v visit) awaitButton() { v.tab.Await(`document.getElementById("robots_check")`) }

// arrivesAsIfUnchecked checks the address bar and the Back button after followLink.
func (v visit) arrivesAsIfUnchecked() {
	v.t.Helper()
	awaitPage(v.tab, "GET "+blameTarget)
	equal(v.t, "the history", fmt.Sprint(v.tab.History()), fmt.Sprint([]string{v.url + "/", v.url + blameTarget + "#L7"}))
	v.tab.Eval("history.back()")
	awaitPage(v.tab, "GET /")
}

func (v visit) passesUnnoticed() {
	v.followLink()
	v.arrivesAsIfUnchecked()
	v.open("/blame/next")
	v.saw("GET "+blameTarget, "GET /blame/next")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByScript: 1})
}

func (v visit) passesByKeyboard() {
	v.followLink()
	v.awaitButton()
	v.saw()
	v.tab.Press(browsertest.TabKey, browsertest.EnterKey)
	v.arrivesAsIfUnchecked()
	v.open("/blame/next")
	v.saw("GET "+blameTarget, "GET /blame/next")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByClick: 1})
}

// Only a script can take the check out of the history.
func (v visit) passesWithoutScripts() {
	v.followLink()
	v.awaitButton()
	v.tab.Click("button")
	awaitPage(v.tab, "GET "+blameTarget)
	equal(v.t, "the address", v.tab.Eval("location.href"), v.url+blameTarget+"#L7")
	v.open("/blame/next")
	v.saw("GET "+blameTarget, "GET /blame/next")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByClick: 1})
}

func (v visit) passesWithoutCookies() {
	v.followLink()
	awaitPage(v.tab, "GET "+blameTarget)
	equal(v.t, "the fragment", v.tab.Eval("location.hash"), "#L7")
	equal(v.t, "entries in the history", len(v.tab.History()), 2)
	v.open("/blame/next")
	v.saw("GET "+blameTarget, "GET /blame/next")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 2, PassedByScript: 2})
}

func (v visit) passesWithoutEither() {
	v.followLink()
	v.awaitButton()
	v.tab.Click("button")
	awaitPage(v.tab, "GET "+blameTarget)
	contains(v.t, v.tab.Eval("location.href"), "robots_check", "#L7")
	v.saw("GET " + blameTarget)
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByClick: 1})
}

func (v visit) passesWithoutQuery() {
	v.tab.Open(v.url + "/blame/a#L7")
	v.awaitButton()
	v.tab.Click("button")
	awaitPage(v.tab, "GET /blame/a")
	equal(v.t, "the fragment", v.tab.Eval("location.hash"), "#L7")
	v.saw("GET /blame/a")
}

func (v visit) opensFiveTabs() {
	tabs := []*browsertest.Tab{v.tab, v.window.NewTab(), v.window.NewTab(), v.window.NewTab(), v.window.NewTab()}
	targets := []string{"/blame/a", "/blame/a", "/blame/a?x=1", "/blame/b", "/blame/c"}
	// Each tab waits for the same moment, so that the checks overlap.
	moment := v.tab.Eval("String(Date.now() + 200)")
	for i, tab := range tabs {
		tab.Eval(fmt.Sprintf("setTimeout(() => location = %q, %s - Date.now())", v.url+targets[i], moment))
	}
	var want []string
	for i, tab := range tabs {
		awaitPage(tab, "GET "+targets[i])
		equal(v.t, "the address", tab.Eval("location.href"), v.url+targets[i])
		want = append(want, "GET "+targets[i])
	}
	v.saw(want...)
}

func (v visit) loadsParts() {
	v.open("/parts")
	equal(v.t, "the style sheet", v.tab.Eval("getComputedStyle(document.body).order"), "7")
	equal(v.t, "the script", v.tab.Eval("window.scriptRan"), "true")
	equal(v.t, "the image", v.tab.Eval("document.images[0].naturalWidth"), "7")
	equal(v.t, "the fetch", v.tab.Eval(`fetch("/blame/data.json").then(answer => answer.text())`), "7")
	v.download("saved.txt", "saved")
	v.saw("GET /blame/style.css", "GET /blame/script.js", "GET /blame/image.svg", "GET /blame/data.json", "GET /blame/saved.txt")
	equal(v.t, "checks", v.checks(), stats.Challenges{})
}

// Over http a frame looks like a page, and passes by script.
func (v visit) loadsFrame() {
	v.open("/framed")
	v.tab.Await(`frames[0].document.title == "GET /blame/frame"`)
	v.saw("GET /blame/frame")
	equal(v.t, "the frame is checked", v.checks().Shown > 0, strings.HasPrefix(v.url, "http:"))
}

// A plain link to a file looks like a page. The tab then stays at the check, which must say what to do.
func (v visit) followsLinkToFile() {
	v.open("/files")
	v.download("archive.zip", "archive")
	v.tab.Await(`document.body.innerText.includes("download") && getComputedStyle(document.querySelector("main")).opacity == 1`)
	v.tab.Eval("history.back()")
	awaitPage(v.tab, "GET /files")
	v.saw("GET /blame/archive.zip")
}

// download clicks the page's link, and waits for its file.
func (v visit) download(name, want string) {
	v.tab.Click("a")
	eventually(v.t, name+" is saved", func() bool {
		text, _ := os.ReadFile(filepath.Join(v.window.Downloads, name)) // It is not there at first.
		return string(text) == want
	})
}

func (v visit) postsForm() {
	v.open("/blame/edit?page=1")
	v.tab.Click("button")
	awaitPage(v.tab, "POST /blame/edit?page=1")
	v.saw("GET /blame/edit?page=1", "POST /blame/edit?page=1 text=new")
}

// followForeignLink clicks a link to /blame/a on b.test.
func (v visit) followForeignLink() {
	other := httptest.NewServer(serves(`<!doctype html><title>Elsewhere</title><a href="` + v.url + `/blame/a">Link</a>`))
	v.t.Cleanup(other.Close)
	v.tab.Open(strings.Replace(other.URL, "127.0.0.1", "b.test", 1))
	v.tab.Await(`document.title == "Elsewhere"`)
	v.tab.Click("a")
}

func (v visit) comesFromAnotherSite() {
	v.followForeignLink()
	awaitPage(v.tab, "GET /blame/a")
	v.saw("GET /blame/a")

	// The next link brings the pass, and no cookie that the browser keeps from other sites.
	v.open("/login")
	v.followForeignLink()
	awaitPage(v.tab, "GET /blame/a")
	v.saw("GET /blame/a", "GET /blame/a")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByScript: 1})
}

func (v visit) comesLoggedInFromAnotherSite() {
	v.open("/login")
	v.followForeignLink()
	v.tab.Await(`document.getElementById("robots_check") && !document.scripts.length`)
	v.saw()
	v.tab.Click("button")
	awaitPage(v.tab, "GET /blame/a")
	equal(v.t, "the history after the link", fmt.Sprint(v.tab.History()[2:]), "["+v.url+"/blame/a]")
	v.saw("GET /blame/a session=1")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 2, PassedByClick: 1})
}

func (v visit) passesThroughWorker(script string) {
	v.open("/install")
	v.tab.Eval(fmt.Sprintf(`navigator.serviceWorker.register(%q).then(() => navigator.serviceWorker.ready).then(() => true)`, script))
	v.followLink()
	awaitPage(v.tab, "GET "+blameTarget)
	equal(v.t, "the worker has the page", v.tab.Eval("navigator.serviceWorker.controller != null"), "true")
	equal(v.t, "the address", v.tab.Eval("location.href"), v.url+blameTarget+"#L7")
	v.saw("GET " + blameTarget)
}

func (v visit) staysOnTheSite() {
	const target = "//blame/a?x=1"
	v.open(target)
	equal(v.t, "the address", v.tab.Eval("location.href"), v.url+target)
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByScript: 1})
}
