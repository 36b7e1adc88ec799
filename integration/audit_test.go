package integration

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

func combinedLine(agent, target string) string {
	return fmt.Sprintf("192.0.2.1 - - [01/Mar/2026:10:00:00 +0000] \"GET %s HTTP/1.1\" 200 5 \"-\" %q\n", target, agent)
}

func TestAuditCommand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	paths := strings.NewReplacer(
		"FILE", tempFile(t, gptRules+disallow("/drafts/")),
		"EQUALS", write(filepath.Join(dir, "a=b.txt"), disallow("/")),
		"LOG", tempFile(t, combinedLine("ClaudeBot/1.0", "/a")+"broken \x1b[2J\n"),
		"SITE", write(filepath.Join(dir, "index.html"), htmlPage),
		"NEW", filepath.Join(dir, "report.html"),
	)
	twoHosts := "a.test " + combinedLine(gptBot, "/a") + "b.test " + combinedLine(gptBot, "/a")
	for _, c := range []struct {
		args, stdin string
		code        int
		says        string
	}{
		{"--robots FILE LOG", "", 0, `robots.txt:2: broken \x1b[2J`},
		{"--robots FILE --block ai --json LOG LOG", "", 0, `"denied": 2`},
		{"--robots FILE -", `{"request": {"method": "GET", "uri": "/"}}`, 0, "No request has a User-Agent"},
		{"--robots FILE -", `{"request": {"method": "GET", "uri": "/"}}`, 0, "No time could be read for 1 request"},
		{"--robots FILE -", combinedLine(browser, "/drafts/"), 0, "1 disallowed page: 1 not checked"},
		{"--robots FILE -", "no log\n", 2, "Combined"},
		{"--robots FILE --host a.test LOG", "", 2, "records no host"},
		{"LOG", "", 0, "ClaudeBot"},
		{"--robots NEW LOG", "", 2, "leave out --robots"},
		{"-", `{"MESSAGE":null}`, 2, "--all"},
		{"-", `{"MESSAGE":null}` + "\n" + twoHosts, 0, "Lost 1 line: journalctl"},

		{"--since 2026-03-01 --until 2026-03-01T10:01 LOG", "", 0, "1 request: "},
		{"--since 2026-03-01T10:30+01:00 LOG", "", 0, "1 request: "},
		{"--since 2026-03-01T10:00:01Z LOG", "", 2, "from that time"},
		{"--since 36500d --until 1h LOG", "", 0, "1 request: "},
		{"--since 12h LOG", "", 2, "from that time"},
		{"--since 01/03/2026 LOG", "", 2, `--since "01/03/2026" is no time; expected`},

		{"--robots FILE -", twoHosts, 0, "One file was used for 2 hosts"},
		{"--robots FILE --robots b.test=EQUALS -", twoHosts, 0, "1 would be denied"},
		{"--robots EQUALS -", twoHosts, 0, "2 would be denied"},
		{"--robots a.test=FILE -", twoHosts, 0, "Left out 1 request"},
		{"--robots FILE --robots FILE -", twoHosts, 2, "second file"},
		{"--robots a.test=- --robots b.test=- LOG", gptRules, 2, "only once"},

		{"--robots FILE --html LOG LOG", "", 2, "would replace"},
		{"--robots FILE --html SITE LOG", "", 2, "would replace"},
		{"--robots FILE --html NEW LOG", "", 0, "1 request"},
		{"--robots FILE --html NEW LOG LOG", "", 0, "2 requests"},
	} {
		output, code := robotsCommand(c.stdin, strings.Fields("audit "+paths.Replace(c.args))...)
		if code != c.code || !strings.Contains(output, c.says) {
			t.Errorf("%s: exit %d, want %d and %q:\n%s", c.args, code, c.code, c.says, output)
		}
	}
}

// gist is what a log and a running site both know. Times are not, as the two measure them apart.
func gist(r *stats.Report) string {
	untimed := func(u stats.Usage) stats.Usage {
		u.Backend, u.WouldDenyBackend = 0, 0
		return u
	}
	text := fmt.Sprintln(untimed(r.Usage), r.Browsers, r.NoHeader, r.Checks)
	for _, b := range r.Bots {
		text += fmt.Sprintln(b.Name, b.Group, untimed(b.Usage), b.FetchedRobots, b.Patterns, b.Rules)
	}
	rows := map[string]string{}
	for _, p := range r.Patterns {
		rows[p.Text] = fmt.Sprint(untimed(p.Usage), p.Browsers)
	}
	for _, n := range r.Networks {
		rows[n.Prefix.String()] = fmt.Sprint(n.Requests, n.Browsers, n.Checks)
	}
	for _, h := range r.Headers {
		rows[h.Text] = fmt.Sprint(h.Requests, h.Checks)
	}
	for _, a := range r.Advice {
		if a.Kind != stats.StartEnforcing { // Only a running site can be told that.
			rows[a.Lines[0]] = fmt.Sprint(a.Requests)
		}
	}
	return text + fmt.Sprintln(rows)
}

const hostileMarkup = `<img/src=x/onerror=document.title='hit'></script><script>document.title='hit'</script>`

// framed returns a page that shows /report in a frame and then runs script, as
// the report's own policy lets no script be added to it. What script returns becomes the title.
func framed(script string) string {
	return `<!doctype html><iframe src="/report" width="1000" height="300"></iframe><script>
	onload = async () => {
		const view = frames[0], page = view.document;
		const bots = () => page.querySelector("[data-key=bots] table");
		const column = n => [...bots().tBodies].map(body => body.rows[0].cells[n].textContent.trim()).join();
		const sortByRequests = () => bots().tHead.rows[0].cells[3].firstChild.click();
		document.title = await (async () => {` + script + `})().catch(String);
	};
	</script>`
}

// titleInChromium returns the title that the script of a framed page gives it.
func titleInChromium(t *testing.T, url string) string {
	tab := startChromium(t).NewWindow(t).NewTab()
	tab.Open(url)
	tab.Await(`document.title != ""`)
	return tab.Eval("document.title")
}

func TestAuditPageInABrowser(t *testing.T) {
	t.Parallel()
	var log string
	for agent, requests := range map[string]int{gptBot: 9, googlebot: 10, hostileMarkup + "Bot " + hostileMarkup: 2} {
		log += strings.Repeat(combinedLine(agent, "/private/"+hostileMarkup), requests)
	}
	dir := t.TempDir()
	if output, code := robotsCommand(log+hostileMarkup, "audit", "--robots", tempFile(t, gptRules), "--html", filepath.Join(dir, "report"), "-"); code != 0 {
		t.Fatal(output)
	}
	write(filepath.Join(dir, "index.html"), framed(`
		const orders = [column(3), (sortByRequests(), column(3)), (sortByRequests(), column(3))];
		const asText = bots().textContent.includes("/private/<img/src=x");
		return [page.title, ...orders, page.images.length, page.querySelectorAll(".bar").length, asText].join(" ");`))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	equal(t, "the page", titleInChromium(t, strings.Replace(server.URL, "127.0.0.1", "a.test", 1)), "robots.txt audit 10,9,2 10,9,2 2,9,10 0 1 true")
}

func TestLivePageKeepsTheReadersPlace(t *testing.T) {
	t.Parallel()
	page := framed(`
		sortByRequests();
		sortByRequests();
		bots().querySelector("summary").click();
		bots().querySelector("summary").focus();
		view.scrollTo(0, 150);
		const before = column(0);
		await fetch("/traffic");
		while (column(0) === before) await new Promise(resolve => setTimeout(resolve, 100));
		const open = [...bots().querySelectorAll("details[open]")].map(details => details.textContent.trim());
		const asText = bots().textContent.includes("Disallow: /<img/src=x");
		return [before, column(0), open, page.activeElement.textContent.trim(), view.scrollY, page.images.length, asText, page.title].join(" | ");`)
	caddies := make(chan *caddy, 1)
	helper := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/traffic" {
			(<-caddies).denies("NewBot/1.0 "+hostileMarkup, "/"+hostileMarkup)
		}
		io.WriteString(w, page)
	}))
	defer helper.Close()
	c := serve(t, "robots "+tempFile(t, disallow("/"+hostileMarkup))+"\nrobots_report /report no_login\n"+
		"@helper path /test /traffic\nreverse_proxy @helper "+helper.Listener.Addr().String())
	caddies <- c
	for _, agent := range []string{gptBot, gptBot, gptBot, googlebot, googlebot} {
		c.allows(agent, "/"+strings.ToUpper(hostileMarkup))
	}
	equal(t, "the page", titleInChromium(t, "http://a.test:"+c.port+"/test"),
		"Googlebot,GPTBot | NewBot,Googlebot,GPTBot | Googlebot | Googlebot | 150 | 0 | true | Robots report: a.test")
}
