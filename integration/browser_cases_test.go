package integration

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

const blameTarget = "/blame/a%20b?x=1&y=%2F+"

const openerPolicy = "Cross-Origin-Opener-Policy same-origin"

var buttonOnly = siteSetup{options: "challenge {\nautomatic 0\n}"}

// behind puts a proxy with these directives and options before the site.
func behind(directives, options string) siteSetup {
	return siteSetup{front: directives + "\nreverse_proxy {$BACK} {\n" + options + "\n}"}
}

var (
	addsPolicy   = behind("", "header_down +Content-Security-Policy \"default-src 'self'\"")
	rewrites     = behind("rewrite /history /index.php?action=history", "")
	stripsPrefix = behind("uri strip_prefix /wiki", "")
	dropsQueries = behind("", "rewrite {path}?")
	withLogin    = siteSetup{front: "route {\n" + basicAuth + "\n{$CHECK}reverse_proxy {$APP}\n}"}
	twoServers   = siteSetup{front: "reverse_proxy /blame/* {$BACK} {$TWIN} {\nlb_policy round_robin\n}\nreverse_proxy {$BACK}"}
)

var browserCases = []browserCase{
	{name: "own link", run: visit.followsOwnLink, alsoWith: everything},
	{name: "typed", run: visit.typesAddress, alsoWith: everything},
	{name: "typed password", run: visit.typesPassword, siteSetup: withLogin},
	{name: "keyboard", run: visit.passesByKeyboard, siteSetup: buttonOnly},
	{name: "redirect to the check", run: visit.isRedirectedToCheck, alsoWith: []browsertest.Settings{noCookies}},
	{name: "redirect after the check", run: visit.isRedirectedAfterCheck, alsoWith: everything},
	{name: "five tabs", run: visit.opensFiveTabs},
	{name: "busy site", run: visit.passesWhenBusy, siteSetup: siteSetup{options: "challenge\nthrottle 1"}},

	{name: "other site", run: visit.comesFromOtherSite, alsoWith: everything},
	{name: "other site and button", run: visit.comesFromOtherSiteByButton, siteSetup: buttonOnly},
	{name: "other site and password", run: visit.comesWithPassword, siteSetup: withLogin},
	{name: "other site and redirect", run: visit.isRedirectedFromOtherSite, alsoWith: []browsertest.Settings{noCookies}},
	{name: "other site and added policy", run: visit.comesFromOtherSiteByButton, siteSetup: addsPolicy, alsoWith: []browsertest.Settings{neither}},
	{name: "other site and replaced policy", run: visit.comesWithoutSandbox, siteSetup: behind("", "header_down Content-Security-Policy \"img-src *\"")},
	{name: "other site and opener policy", run: visit.comesFromOtherSite, siteSetup: behind("header "+openerPolicy, ""), httpsOnly: true},
	{name: "sibling", run: visit.comesFromSibling},

	{name: "cart", run: visit.addsToCart, alsoWith: everything},
	{name: "cart typed", run: visit.typesCartAddress, alsoWith: []browsertest.Settings{noCookies}},
	{name: "slow page", run: visit.waitsForSlowPage},
	{name: "double click", run: visit.clicksTwice, siteSetup: buttonOnly},

	{name: "download link", run: visit.followsDownloadLink},
	{name: "link to a file", run: visit.followsLinkToFile},
	{name: "outside link to a file", run: visit.followsOutsideLinkToFile},
	{name: "parts", run: visit.loadsParts},
	{name: "form", run: visit.postsForm, alsoWith: []browsertest.Settings{noCookies}},
	{name: "service worker", run: throughWorker("/relay.js"), httpsOnly: true},
	{name: "service worker that preloads", run: throughWorker("/preload.js"), httpsOnly: true},
	{name: "popup", run: visit.keepsOpener, httpsOnly: true, siteSetup: siteSetup{front: "route {\nheader " + openerPolicy + "\n{$CHECK}reverse_proxy {$APP}\n}"}},

	{name: "long query", run: linksTo("/blame/a?q=" + strings.Repeat("%C3%A9", 100)), alsoWith: everything},
	{name: "empty query", run: linksTo("/blame/a?"), alsoWith: []browsertest.Settings{noScripts}},
	{name: "query like the marker", run: linksTo("/blame/a?no_robots_check=1")},
	{name: "path like a host", run: linksTo("//blame/a?x=1")},
	{name: "text fragment", run: visit.followsTextFragment},

	{name: "added policy", run: visit.passesUnderPolicy, siteSetup: addsPolicy, alsoWith: everything},
	{name: "rewrite", run: linksThrough("/history", "/index.php?action=history"), siteSetup: rewrites, alsoWith: []browsertest.Settings{noCookies, noScripts}},
	{name: "rewrite at worst", run: visit.passesRewrite, siteSetup: rewrites, alsoWith: []browsertest.Settings{neither}},
	{name: "stripped prefix", run: linksThrough("/wiki/blame/a", "/blame/a"), siteSetup: stripsPrefix, alsoWith: []browsertest.Settings{noScripts}},
	{name: "dropped query", run: linksThrough("/blame/a", "/blame/a"), siteSetup: dropsQueries, alsoWith: []browsertest.Settings{noCookies, noScripts}},
	{name: "dropped query and other site", run: visit.comesWithoutQuery, siteSetup: dropsQueries},
	{name: "dropped Cookie", run: linksThrough(blameTarget, blameTarget), siteSetup: behind("", "header_up -Cookie")},
	{name: "dropped Set-Cookie", run: linksThrough(blameTarget, blameTarget), siteSetup: behind("", "header_down -Set-Cookie")},
	{name: "forward_auth", run: visit.passesForwardAuth, siteSetup: siteSetup{front: "forward_auth /private/* {$BACK} {\nuri /blame/auth\n}\nreverse_proxy {$APP}"}},
	{name: "two challenges", run: linksTo(blameTarget), siteSetup: behind("{$CHECK}", ""), alsoWith: everything},
	{name: "two keys", run: visit.roamsBetweenServers, siteSetup: twoServers, alsoWith: everything},
}

func (v visit) followsOwnLink() {
	v.follow(v.url, blameTarget+"#L7")
	v.arrives(blameTarget)
	v.isAt(blameTarget + "#L7")
	v.tab.Await("scrollY > 0")
	v.got(blameTarget, v.ownReferer())
	equal(v.t, "document.referrer", v.tab.Eval("document.referrer"), v.ownReferer())
	want := stats.Challenges{Shown: 1, PassedByClick: 1}
	if !v.browser.NoScripts {
		want = stats.Challenges{Shown: 1, PassedByScript: 1}
		v.goesBackHome() // Only a script can take the check out of the history.
	}
	equal(v.t, "checks", v.checks(), want)
}

func (v visit) typesAddress() {
	v.tab.Open(v.url + blameTarget + "#L7")
	v.arrives(blameTarget)
	v.isAt(blameTarget + "#L7")
	v.got(blameTarget, "")

	v.tab.Open(v.url + "/blame/next")
	if v.browser.NoCookies {
		v.arrives("/blame/next")
	} else {
		v.tab.Await(showsPage("GET /blame/next"))
		equal(v.t, "checks shown", v.checks().Shown, 1)
	}
	v.got("/blame/next", "")
}

func (v visit) typesPassword() {
	v.tab.Open(strings.Replace(v.url, "://", "://me:x@", 1) + blameTarget)
	v.arrives(blameTarget)
	v.got(blameTarget, "")
}

func (v visit) passesByKeyboard() {
	v.follow(v.url, blameTarget+"#L7")
	v.tab.Await(showsButton)
	contains(v.t, v.tab.Eval("document.body.innerText"), v.tab.Eval("location.hostname"))
	equal(v.t, "it speaks of a download", v.tab.Eval(`document.body.innerText.includes("download")`), "false")
	v.saw()
	v.tab.Press(browsertest.TabKey, browsertest.EnterKey)
	v.tab.Await(showsPage("GET " + blameTarget))
	v.isAt(blameTarget + "#L7")
	v.got(blameTarget, v.ownReferer())
	v.goesBackHome()
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByClick: 1})
}

func (v visit) isRedirectedToCheck() {
	v.follow(v.url, "/moved?to=/blame/a")
	v.arrives("/blame/a")
	v.isAt("/blame/a")
	v.saw("GET /moved?to=/blame/a", "GET /blame/a")
}

func (v visit) isRedirectedAfterCheck() {
	v.follow(v.url, "/blame/moved?to=/blame/a")
	v.arrives("/blame/a")
	v.saw("GET /blame/moved?to=/blame/a", "GET /blame/a")
}

func (v visit) opensFiveTabs() {
	targets := []string{"/blame/a", "/blame/a", "/blame/a?x=1", "/blame/b", "/blame/c"}
	v.openHome(v.url, "")
	v.tab.Eval(`void (window.tabs = ["` + strings.Join(targets, `", "`) + `"].map(target => window.open(target)))`)
	var want []string
	for i, target := range targets {
		v.tab.Await(fmt.Sprintf(`tabs[%d].document.body?.id == "site"`, i))
		equal(v.t, "the address", v.tab.Eval(fmt.Sprintf("tabs[%d].location.href", i)), v.url+target)
		want = append(want, "GET "+target)
	}
	v.saw(want...)
}

func (v visit) passesWhenBusy() {
	scraper := &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", "127.0.0.1:"+v.caddy.port)
		},
	}
	held := must(http.NewRequestWithContext(v.t.Context(), http.MethodGet, v.url+"/held", nil))
	held.Header = http.Header{"User-Agent": {browser}, "Sec-Fetch-Dest": {"document"}, "Sec-Fetch-Mode": {"navigate"}}
	go func() {
		if resp, err := scraper.RoundTrip(held); err == nil {
			resp.Body.Close()
		}
	}()
	eventually(v.t, "a scraper has the only place", v.hasRequest)

	v.tab.Open(v.url + "/about")
	v.arrives("/about")
	v.isAt("/about")
	v.saw("GET /held", "GET /about")
	equal(v.t, "checks", v.checks(), stats.Challenges{Shown: 1, PassedByScript: 1})
	v.release()
}

// logIn gets a Strict cookie and a Lax one.
func (v visit) logIn() {
	v.tab.Open(v.url + "/login")
	v.tab.Await(showsPage("GET /login"))
}

func (v visit) isCrossSite(r appRequest) {
	v.t.Helper()
	equal(v.t, "the Referer", r.header.Get("Referer"), "")
	equal(v.t, "it has the Strict cookie", strings.Contains(r.header.Get("Cookie"), "strict"), false)
	if v.isHTTPS() {
		equal(v.t, "Sec-Fetch-Site", r.header.Get("Sec-Fetch-Site"), "cross-site")
	}
}

// staysOutside has a person with the site's cookies follow a link from another
// origin, first to an allowed page. The check must then add nothing to what the app got there.
func (v visit) staysOutside(origin string, arrives func(target string)) {
	v.t.Helper()
	v.logIn()
	v.follow(origin, "/about")
	v.tab.Await(showsPage("GET /about"))
	unchecked := v.saw("GET /about").header

	v.follow(origin, blameTarget+"#L7")
	arrives(blameTarget)
	v.isAt(blameTarget + "#L7")
	checked := v.saw("GET " + blameTarget)
	v.isCrossSite(checked)
	equal(v.t, "it has the Lax cookie", strings.Contains(checked.header.Get("Cookie"), "lax"), !v.browser.NoCookies)
	equal(v.t, "Authorization", checked.header.Get("Authorization"), unchecked.Get("Authorization"))
	equal(v.t, "the page's origin", v.tab.Eval("window.origin"), v.url)
}

func (v visit) comesFromOtherSite() {
	v.staysOutside(v.otherURL, v.arrives)
	if !v.browser.NoScripts {
		v.goesBackHome()
	}
}

func (v visit) comesFromOtherSiteByButton() { v.staysOutside(v.otherURL, v.arrivesByButton) }

func (v visit) comesFromSibling() { v.staysOutside(v.siblingURL, v.arrives) }

func (v visit) comesWithPassword() {
	v.tab.Open(strings.Replace(v.url, "://", "://me:x@", 1) + "/")
	v.tab.Await(showsPage("GET /"))
	v.comesFromOtherSite()
}

func (v visit) isRedirectedFromOtherSite() {
	v.logIn()
	v.follow(v.otherURL, "/blame/moved?to=/blame/a")
	v.arrives("/blame/a")
	v.isCrossSite(v.saw("GET /blame/moved?to=/blame/a", "GET /blame/a"))
}

// A proxy has taken the sandbox away, so the script must not act for the person.
func (v visit) comesWithoutSandbox() {
	v.follow(v.otherURL, blameTarget)
	v.arrivesByButton(blameTarget)
	v.got(blameTarget, "")
}

// The app answers /blame/add with a redirect to the Referer.
func (v visit) addsToCart() {
	v.openHome(v.url, `<a href="/blame/add?item=1">Add</a>`)
	v.tab.Eval(`document.title = "before"`)
	v.tab.Click("a")
	v.arrives("/")
	v.got("/blame/add?item=1", v.ownReferer())
}

func (v visit) typesCartAddress() {
	v.tab.Open(v.url + "/blame/add?item=1")
	v.arrives("/")
	v.got("/blame/add?item=1", "")
}

// No driver can look at a tab that is loading, but its opener can.
func (v visit) waitsForSlowPage() {
	v.openHome(v.url, "")
	v.tab.Eval(`void (window.tab = window.open("/blame/held"))`)
	eventually(v.t, "the app has the request", v.hasRequest)
	for end := time.Now().Add(3 * time.Second); time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
		if v.tab.Eval("tab."+showsButton) != "false" {
			v.t.Fatalf("while the app works, the tab says: %s", v.tab.Eval("tab.document.body.innerText"))
		}
	}
	v.release()
	v.tab.Await(`tab.document.title == "GET /blame/held"`)
	v.saw("GET /blame/held")
}

// A download leaves the check on the screen, so the second click surely meets it.
func (v visit) clicksTwice() {
	v.follow(v.url, "/blame/file")
	v.tab.Await(showsButton)
	v.tab.DoubleClick(buttonSelector)
	v.awaitDownload()
	v.tab.Await(`document.body.innerText.includes("download")`)
	v.saw("GET /blame/file")
}

func (v visit) followsDownloadLink() {
	v.openHome(v.url, `<a download href="/blame/file.zip">Save</a>`)
	v.tab.Click("a")
	v.awaitDownload()
	v.got("/blame/file.zip", v.url+"/")
	equal(v.t, "checks shown", v.checks().Shown, 0)
}

// A plain link to a file looks like a page. The tab then stays at the check, which must say what to do.
func (v visit) downloadsFrom(origin string) {
	v.follow(origin, "/blame/file")
	v.awaitDownload()
	v.tab.Await(`document.body.innerText.includes("download")`)
	equal(v.t, "the button shows", v.tab.Eval(showsButton), "false")
	v.goesBackHome()
	v.saw("GET /blame/file")
}

func (v visit) followsLinkToFile() { v.downloadsFrom(v.url) }

func (v visit) followsOutsideLinkToFile() { v.downloadsFrom(v.otherURL) }

func (v visit) loadsParts() {
	v.openHome(v.url, `<link rel="stylesheet" href="/blame/style.css"><script src="/blame/script.js"></script><img src="/blame/image.svg">`)
	equal(v.t, "the style sheet", v.tab.Eval("getComputedStyle(document.body).order"), "7")
	equal(v.t, "the script", v.tab.Eval("window.scriptRan"), "true")
	equal(v.t, "the image", v.tab.Eval("document.images[0].naturalWidth"), "7")
	equal(v.t, "the fetch", v.tab.Eval(`fetch("/blame/data.json").then(answer => answer.text())`), "7")
	v.saw("GET /blame/style.css", "GET /blame/script.js", "GET /blame/image.svg", "GET /blame/data.json")
	equal(v.t, "checks", v.checks(), stats.Challenges{})

	// Over http a frame looks like a page, and passes by script.
	v.tab.Eval(`document.body.innerHTML = "<iframe src=/blame/frame></iframe>"`)
	v.tab.Await(`frames[0].document.title == "GET /blame/frame"`)
	v.saw("GET /blame/frame")
	equal(v.t, "the frame is checked", v.checks().Shown > 0, !v.isHTTPS())
}

func (v visit) postsForm() {
	v.tab.Open(v.url + "/blame/edit?page=1")
	v.arrives("/blame/edit?page=1")
	v.tab.Click("button")
	v.tab.Await(showsPage("POST /blame/edit?page=1"))
	v.saw("GET /blame/edit?page=1", "POST /blame/edit?page=1 text=new")
}

func throughWorker(script string) func(visit) {
	return func(v visit) {
		v.openHome(v.url, `<a href="`+blameTarget+`#L7">Link</a>`)
		v.tab.Eval(fmt.Sprintf(`navigator.serviceWorker.register(%q).then(() => navigator.serviceWorker.ready).then(() => true)`, script))
		v.tab.Click("a")
		v.arrives(blameTarget)
		equal(v.t, "the worker has the page", v.tab.Eval("navigator.serviceWorker.controller != null"), "true")
		v.isAt(blameTarget + "#L7")
		v.saw("GET " + blameTarget)
	}
}

func (v visit) keepsOpener() {
	v.openHome(v.url, "")
	v.tab.Eval(`void (window.popup = window.open("/blame/a"))`)
	v.tab.Await(`popup.closed || popup.document.title == "GET /blame/a"`)
	equal(v.t, "the popup has its opener", v.tab.Eval("!popup.closed && popup.opener == window"), "true")
	equal(v.t, "checks shown", v.checks().Shown, 1)
}

// linksTo follows the site's own link to a target that must stay as it is.
func linksTo(target string) func(visit) {
	return func(v visit) {
		v.follow(v.url, target+"#L7")
		v.arrives(target)
		v.isAt(target + "#L7")
		v.got(target, v.ownReferer())
	}
}

func (v visit) followsTextFragment() {
	v.follow(v.url, "/blame/a#:~:text=needle")
	v.arrives("/blame/a")
	if v.browser.Engine == browsertest.Chromium { // The others hide a text fragment from scripts.
		v.tab.Await("scrollY > 0")
	}
	v.saw("GET /blame/a")
}

// The policy blocks the check's script.
func (v visit) passesUnderPolicy() {
	v.follow(v.url, blameTarget+"#L7")
	v.arrivesByButton(blameTarget)
	v.isAt(blameTarget + "#L7")
	v.got(blameTarget, "")
}

// linksThrough follows the site's own link through a proxy, which may leave the marker in the address.
func linksThrough(shown, sent string) func(visit) {
	return func(v visit) {
		v.follow(v.url, shown+"#L7")
		v.arrives(sent)
		equal(v.t, "the address", unmarked(v.tab.Eval("location.href")), v.url+shown+"#L7")
		if referer := v.saw("GET " + sent).header.Get("Referer"); referer != "" {
			equal(v.t, "the Referer", referer, v.url+"/")
		}
		equal(v.t, "a check is shown", v.checks().Shown > 0, true)
	}
}

// With no script, cookie or query, only the second press leaves a sign: in the Referer.
func (v visit) passesRewrite() {
	v.follow(v.url, "/history")
	equal(v.t, "two presses are enough", v.pressesFor("/index.php?action=history") <= 2, true)
	v.got("/index.php?action=history", "")
}

func (v visit) comesWithoutQuery() {
	v.follow(v.otherURL, "/blame/a")
	equal(v.t, "one press is enough", v.pressesFor("/blame/a") <= 1, true)
	equal(v.t, "it is same-origin", v.saw("GET /blame/a").header.Get("Sec-Fetch-Site") == "same-origin", false)
}

func (v visit) passesForwardAuth() {
	v.follow(v.url, "/private/a")
	equal(v.t, "presses", v.pressesFor("/private/a"), 0)
	v.saw("GET /blame/auth", "GET /private/a")
}

func (v visit) roamsBetweenServers() {
	for _, target := range []string{"/blame/a", "/blame/b?x=1", "/blame/c"} {
		v.follow(v.url, target)
		if presses := v.pressesFor(target); presses > 1 || presses > 0 && !v.browser.NoScripts {
			v.t.Errorf("%s takes %d presses", target, presses)
		}
		v.isAt(target)
		v.saw("GET " + target)
	}
}
