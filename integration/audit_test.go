package integration

import (
	"fmt"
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
		{"LOG", "", 0, "If it has one, give it with --robots"},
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

// The newcomer has a wiki's log, no robots.txt, and a Caddyfile without the module.
func TestFromAnAuditToAWorkingSiteByPasting(t *testing.T) {
	t.Parallel()
	const history = "/index.php?title=Moon&action=history"
	var log string
	for range 100 {
		for _, visit := range [][2]string{{browser, history}, {browser, "/wiki/Moon"}, {googlebot, history}, {googlebot, "/wiki/Moon"}, {gptBot, "/wiki/Moon"}} {
			log += strings.Replace(combinedLine(visit[0], visit[1]), "\n", " 2.000\n", 1)
		}
	}
	output, _ := robotsCommand("", "audit", tempFile(t, log))
	_, pasted, _ := strings.Cut(output, "join it with the robots directive that is there:")
	contains(t, pasted, "starter mediawiki", "challenge", "throttle 2", "block ai-training")

	c := serve(t, pasted+newBackend(t, answers(404)).proxy())
	const rounds = 10
	for range rounds {
		c.allows(googlebot, "/wiki/Moon")
		c.denies(googlebot, history)
		c.denies(gptBot, "/wiki/Moon")
		c.expect(200, pageAt("/wiki/Moon"))
		contains(t, c.expect(403, pageAt(history)).body, "<form")
	}
	c.expect(200, pageAt("/index.php?title=Special:UserLogin&returnto=Moon"))
	published := c.allows(googlebot, "/robots.txt").body
	contains(t, published, "Disallow: /*&action=", "User-agent: GPTBot")
	findings, _ := robotsCommand(published, "lint", "-")
	equal(t, "what lint finds", findings, "")
	equal(t, "advice that is left", fmt.Sprint(c.awaitRequests(5*rounds+2).Advice), "[]")
}
