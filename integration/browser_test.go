package integration

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

func startChromium(t *testing.T) *browsertest.Browser {
	return browsertest.Start(t, browsertest.Chromium, browsertest.Settings{})
}

// A browserCase runs in every engine, over http and https. Only over https does
// a browser send Sec-Fetch headers.
type browserCase struct {
	name string
	run  func(visit)
	siteSetup
	alsoWith  []browsertest.Settings // besides the default ones
	httpsOnly bool
}

var (
	noCookies  = browsertest.Settings{NoCookies: true}
	noScripts  = browsertest.Settings{NoScripts: true}
	neither    = browsertest.Settings{NoCookies: true, NoScripts: true}
	everything = []browsertest.Settings{noCookies, noScripts, neither}
)

// The browsers run beside each other, but would slow other tests down.
func TestBrowserChallenge(t *testing.T) {
	for _, user := range []struct {
		name string
		browsertest.Settings
	}{{name: "default"}, {"no cookies", noCookies}, {"no scripts", noScripts}, {"neither", neither}} {
		for _, engine := range []browsertest.Engine{browsertest.Firefox, browsertest.Chromium, browsertest.WebKit} {
			t.Run(string(engine)+","+user.name, func(t *testing.T) {
				t.Parallel()
				runCases(t, browsertest.Start(t, engine, user.Settings))
			})
		}
	}
}

// runCases runs the cases in turn, as a browser is slow to start.
func runCases(t *testing.T, b *browsertest.Browser) {
	for _, c := range browserCases {
		if b.Settings != (browsertest.Settings{}) && !slices.Contains(c.alsoWith, b.Settings) {
			continue
		}
		for _, scheme := range []string{"https", "http"} {
			if c.httpsOnly && scheme == "http" {
				continue
			}
			t.Run(c.name+","+scheme, func(t *testing.T) {
				c.run(visit{newCheckedSite(t, scheme, c.siteSetup), b, b.FirstTab(t)})
			})
		}
	}
}

// A visit is a person at a site that is new to the browser.
type visit struct {
	*checkedSite
	browser *browsertest.Browser
	tab     *browsertest.Tab
}

func (v visit) isHTTPS() bool { return strings.HasPrefix(v.url, "https:") }

const (
	buttonSelector = `form:has(#robots_check) button`
	showsButton    = `document.querySelector("` + buttonSelector + `")?.checkVisibility({opacityProperty: true, visibilityProperty: true})`
)

func showsPage(request string) string {
	return fmt.Sprintf(`document.body?.id == "site" && document.title == %q`, request)
}

// openHome goes to an origin's home page, which is given this body.
func (v visit) openHome(origin, body string) {
	v.t.Helper()
	v.setHome(body)
	v.tab.Open(origin + "/")
	v.tab.Await(showsPage("GET /") + fmt.Sprintf(` && location.origin == %q`, origin))
}

// follow clicks a link to one of the site's targets, on an origin's home page.
func (v visit) follow(origin, target string) {
	v.t.Helper()
	v.openHome(origin, `<a href="`+html.EscapeString(v.url+target)+`">Link</a>`)
	v.tab.Click("a")
}

// press clicks the button, and notes that in its page, which may stay for a while.
func (v visit) press() {
	v.t.Helper()
	v.tab.Eval(`document.body.dataset.pressed = true`)
	v.tab.Click(buttonSelector)
}

// pressesFor presses each button that it sees until the app's page has come.
func (v visit) pressesFor(target string) (presses int) {
	v.t.Helper()
	for ; presses < 3; presses++ {
		v.tab.Await(showsPage("GET "+target) + " || " + showsButton + " && !document.body.dataset.pressed")
		if v.tab.Eval("document.body.id") == "site" {
			return presses
		}
		v.press()
	}
	v.t.Fatal("three presses are not enough")
	return presses
}

// arrives waits for the app's page, which may take a press only if scripts are off.
func (v visit) arrives(target string) {
	v.t.Helper()
	presses := 0
	if v.browser.NoScripts {
		presses = 1
	}
	equal(v.t, "presses", v.pressesFor(target), presses)
}

// arrivesByButton waits for the app's page, which must take one press.
func (v visit) arrivesByButton(target string) {
	v.t.Helper()
	equal(v.t, "presses", v.pressesFor(target), 1)
}

// isAt checks the address bar. Only a browser without cookies may show the marker.
func (v visit) isAt(target string) {
	v.t.Helper()
	address := v.tab.Eval("location.href")
	if v.browser.NoCookies {
		address = unmarked(address)
	}
	equal(v.t, "the address", address, v.url+target)
}

// got checks that the app has had just one request, with this target and Referer.
func (v visit) got(target, referer string) {
	v.t.Helper()
	equal(v.t, "the Referer", v.saw("GET "+target).header.Get("Referer"), referer)
}

// ownReferer is the Referer after the site's own link. Only a script can keep it.
func (v visit) ownReferer() string {
	if v.browser.NoScripts {
		return ""
	}
	return v.url + "/"
}

func (v visit) goesBackHome() {
	v.t.Helper()
	v.tab.Back()
	v.tab.Await(showsPage("GET /"))
}

func (v visit) awaitDownload() {
	v.t.Helper()
	eventually(v.t, "the file is saved", func() bool {
		text, _ := os.ReadFile(filepath.Join(v.browser.Downloads, v.fileName())) // It is not there at first.
		return string(text) == "archive"
	})
}
