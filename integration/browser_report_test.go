package integration

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

const hostileMarkup = `<img/src=x/onerror=document.title='hit'></script><script>document.title='hit'</script>`

// A reader has the live report open.
type reader struct {
	*caddy
	tab *browsertest.Tab
}

func TestBrowserReadsTheLiveReport(t *testing.T) {
	t.Parallel()
	chromium := startChromium(t)
	for name, run := range map[string]func(reader){
		"a flood of browsers shows":       reader.seesAFlood,
		"figures say what happened":       reader.seesTrueFigures,
		"a stopped Caddy shows":           reader.seesThatCaddyStopped,
		"the focus and the order stay":    reader.keepsFocusAndOrder,
		"a click and a selection last":    reader.clicksDuringARefresh,
		"the row being read stays put":    reader.keepsItsPlace,
		"on a phone":                      reader.usesAPhone,
		"a client's markup stays as text": reader.seesMarkupAsText,
	} {
		t.Run(name, func(t *testing.T) {
			r := reader{serve(t, reportedSite(t, "")), chromium.NewTab(t)}
			r.tab.Call("Page.addScriptToEvaluateOnNewDocument", browsertest.Params{"source": controlRefreshes}, nil)
			r.resize(1100, false)
			r.tab.Open("http://me:x@a.test:" + r.port + reportPath)
			r.tab.Await("window.wake")
			run(r)
			equal(t, "breaches of the page's policy", fmt.Sprint(r.tab.Violations()), "[]")
		})
	}
}

func reportedSite(t *testing.T, options string) string {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/slow/") {
			time.Sleep(2 * time.Second)
		}
		io.WriteString(w, "page")
	}))
	t.Cleanup(app.Close)
	return "robots " + tempFile(t, disallow("/private/", "/"+hostileMarkup)) + " {\n" + options + "\n}\n" + reportForUsers + "reverse_proxy " + app.Listener.Addr().String()
}

// controlRefreshes makes the page wait for refresh(), which ends when the page
// waits again. The test can act between the answer and its use, in onAnswer.
const controlRefreshes = `(() => {
	let done;
	const realFetch = fetch;
	window.setTimeout = wake => { window.wake = wake; done?.(); };
	window.fetch = (...args) => realFetch(...args).finally(() => window.onAnswer?.());
	window.refresh = () => new Promise(resolve => { done = resolve; window.wake(); });
	window.find = key => document.querySelector(` + "`[data-key^='${key}']`" + `);
	window.words = key => find(key).innerText.replace(/\s+/g, " ");
})()`

func (r reader) resize(width int, isPhone bool) {
	r.tab.Call("Emulation.setDeviceMetricsOverride", browsertest.Params{"width": width, "height": 600, "deviceScaleFactor": 1, "mobile": isPhone}, nil)
}

func (r reader) refresh() { r.tab.Eval("refresh()") }

func (r reader) reads(key string, wanted ...string) {
	r.t.Helper()
	contains(r.t, r.tab.Eval(fmt.Sprintf("words(%q)", key)), wanted...)
}

func (r reader) sends(n int, agent, target string) {
	for range n {
		r.get(agent, target)
	}
}

func (r reader) seesAFlood() {
	all, header := 30+r.logins(), strings.Replace(browser, "Chrome/141", "Chrome/119", 1)
	var fleet sync.WaitGroup
	for i := range 30 {
		fleet.Go(func() { r.expect(200, request{agent: header, target: fmt.Sprint("/slow/", i)}.asPage()) })
	}
	fleet.Wait()
	r.awaitRequests(all)
	r.refresh()
	r.reads("patterns", "/slow/* 30 30 0 120 B 6")
	r.reads("Networks", fmt.Sprint("127.0.0.0/24 ", all, all))
	r.reads("Browsers", header+" 30")
	r.reads("advice", "A crowd slowed down", "challenge throttle 2")
	// The quick login is part of the average, if it is in the same minute.
	equal(r.t, "an answer takes 2 s", r.tab.Eval(`/an answer: (1\.9|2\.\d) s/.test(find("Time for").textContent)`), "true")
	contains(r.t, r.tab.Eval(`find("Requests open").textContent`), "open: 30")
	lacks(r.t, r.tab.Eval("document.body.textContent"), "127.0.0.1", "people")
}

func (r reader) seesTrueFigures() {
	check(r.load(site("a.test", reportedSite(r.t, "dry_run"))))
	r.sends(7, gptBot, "/private/a")
	r.awaitRequests(7 + r.logins())
	r.refresh()
	r.reads("would", "Would be refused 7")
	equal(r.t, "a figure of refusals", r.tab.Eval(`String(find("refused"))`), "null")

	check(r.load(site("a.test", reportedSite(r.t, ""))))
	r.sends(2, gptBot, "/private/a")
	r.refresh()
	r.refresh()
	r.reads("would", "Would be refused 7")
	r.reads("refused", "Bots refused 2")
	r.reads("GPTBot", "ai-training 9 2 7")
	r.reads("span", fmt.Sprint(9+r.logins(), " requests from ", r.siteStatus().Hour.From.Format("2006-01-02 15:04")), " UTC")
}

// logins returns how often the browser has been asked for its password.
func (r reader) logins() int { return int(r.siteStatus().Hour.Browsers) }

func (r reader) seesThatCaddyStopped() {
	r.showsMany()
	r.tab.Eval("scrollTo(0, 600)")
	r.stop()
	r.refresh()
	equal(r.t, "the page is scrolled", r.tab.Eval("scrollY"), "600")
	contains(r.t, r.tab.Eval("document.elementFromPoint(innerWidth / 2, innerHeight - 10).textContent"), "Not updating: Caddy does not answer. These figures are from")
}

// showsMany gives the page two pieces of advice and some bots.
func (r reader) showsMany() {
	r.sends(20, gptBot, "/a")
	r.sends(10, "AhrefsBot/7.0", "/a")
	for _, agent := range []string{googlebot, "bingbot/2.0", "facebookexternalhit/1.1", "meta-externalagent/1.1", "UptimeRobot/2.0", curl} {
		r.get(agent, "/private/a")
	}
	r.refresh()
}

// showsNewAdvice adds advice and a bot, each above the others.
func (r reader) showsNewAdvice() {
	r.sends(100, "PerplexityBot/1.0", "/a")
	r.refresh()
	r.reads("advice", "block PerplexityBot")
}

func (r reader) keepsFocusAndOrder() {
	r.showsMany()
	r.tab.Click("[data-key=GPTBot] summary")
	r.tab.Click("[data-key=bots] [data-key=Requests] button")
	r.tab.Click("[data-key=bots] [data-key=Requests] button")
	r.tab.Eval(`find("block seo").querySelector(".copy").focus()`)
	r.showsNewAdvice()

	r.tab.Press(browsertest.EnterKey)
	r.tab.Await("!getSelection().isCollapsed")
	equal(r.t, "what is copied", strings.TrimSpace(r.tab.Eval("getSelection().toString()")), "block seo")
	r.reads("GPTBot", "URL patterns /a 20")
	contains(r.t, r.tab.Eval(`[...find("bots ").tBodies].map(row => row.dataset.key).join()`), "AhrefsBot,GPTBot,PerplexityBot")
}

func (r reader) clicksDuringARefresh() {
	r.showsMany()
	var x, y float64
	must(fmt.Sscan(r.tab.Eval(`(() => {
		const summary = find("GPTBot").querySelector("summary");
		summary.scrollIntoView({block: "center"});
		const {x, y} = summary.getBoundingClientRect();
		return (x + 30) + " " + (y + 8);
	})()`), &x, &y))
	mouse := func(event string) {
		r.tab.Call("Input.dispatchMouseEvent", browsertest.Params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
	mouse("mousePressed")
	r.sends(100, "PerplexityBot/1.0", "/a")
	r.refresh()
	mouse("mouseReleased")
	r.reads("GPTBot", "URL patterns")

	r.tab.Eval(`void (window.onAnswer = () => getSelection().selectAllChildren(find("span").firstChild))`)
	before := r.tab.Eval(`find("span").firstChild.textContent`)
	r.refresh()
	equal(r.t, "the selection", r.tab.Eval("getSelection().toString()"), before)
	contains(r.t, r.tab.Eval(`document.querySelector("#state").textContent`), "Paused")
}

func (r reader) keepsItsPlace() {
	r.showsMany()
	r.tab.Click("[data-key=Googlebot] summary")
	const top = `Math.round(find("Googlebot").getBoundingClientRect().top / 4)`
	before := r.tab.Eval(top)
	r.showsNewAdvice()
	equal(r.t, "the row's place on the screen", r.tab.Eval(top), before)
}

func (r reader) usesAPhone() {
	r.resize(360, true)
	r.get(strings.Replace(browser, "Chrome", "Z"+strings.Repeat("\u0301", 30)+" Chrome", 1), "/a")
	r.showsMany()
	equal(r.t, "the page's width", r.tab.Eval("document.documentElement.scrollWidth"), "360")
	all := func(selector, test string) string {
		return r.tab.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility() && (%s)).map(e => e.textContent).join()`, selector, test))
	}
	equal(r.t, "controls that are too small", all("button, summary, nav a", "e.offsetHeight < 44"), "")
	equal(r.t, "tables that are cut off", all("section", "e.scrollWidth > e.clientWidth"), "")
	equal(r.t, "names that break in a word", all("summary b", `e.getClientRects().length > e.textContent.split("-").length`), "")
	equal(r.t, "cells that may draw over others", all("td", `getComputedStyle(e).overflow == "visible"`), "")
	contains(r.t, all("td", "true"), "\u0301\u0301", "facebookexternalhit")
}

// Little of a bot's own markup is left when it is counted, so the rule that denies it has some too.
func (r reader) seesMarkupAsText() {
	r.denies("Late&gt;Bot/1.0 "+hostileMarkup, "/"+hostileMarkup)
	r.allows(strings.Replace(browser, "X11", "X11; <img/src=x>", 1), "/")
	r.awaitRequests(1 + r.logins())
	r.refresh()
	contains(r.t, r.tab.Eval(`document.querySelector("main").textContent`), "Late&gt", "Disallow: /"+hostileMarkup, "X11; <img/src=x>")
	equal(r.t, "elements from clients", r.tab.Eval(`document.querySelectorAll("img, main script").length`), "0")
}

func TestBrowserReadsAnAudit(t *testing.T) {
	t.Parallel()
	var log string
	for agent, requests := range map[string]int{gptBot: 9, googlebot: 10, hostileMarkup + "Bot " + hostileMarkup: 2} {
		log += strings.Repeat(combinedLine(agent, "/private/"+hostileMarkup), requests)
	}
	dir := t.TempDir()
	if output, code := robotsCommand(log+hostileMarkup, "audit", "--robots", tempFile(t, gptRules), "--html", filepath.Join(dir, "index.html"), "-"); code != 0 {
		t.Fatal(output)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	tab := startChromium(t).FirstTab(t)
	tab.Open(strings.Replace(server.URL, "127.0.0.1", "a.test", 1))
	tab.Await(`document.querySelector(".bar")`)
	for _, order := range []string{"10,9,2", "2,9,10"} {
		tab.Click("[data-key=bots] [data-key=Requests] button")
		equal(t, "the bots' requests", tab.Eval(`[...document.querySelectorAll("[data-key=bots] tbody")].map(bot => bot.rows[0].cells[3].textContent).join()`), order)
	}
	contains(t, tab.Eval("document.body.textContent"), "/private/<img/src=x")
	equal(t, "the title and the images", tab.Eval("document.title + document.images.length"), "robots.txt audit0")
}
