package stats

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/rules"
)

func tallyOf(file string, visits []visit, change func(i int, e *Event)) *Tally {
	tally, policy := NewTally(presentSize), policyOf(file)
	for i, v := range visits {
		e := judged(policy, v.header, v.target)
		e.Time = start.Add(time.Duration(i) * time.Second)
		if change != nil {
			change(i, e)
		}
		tally.Add(e)
	}
	return tally
}

// follow returns the policy after a piece of advice has been pasted, right at the end of the file if it is for that.
func follow(t *testing.T, file string, a Advice) *enforce.Policy {
	if a.Place == InRobotsTxt {
		return policyOf(file + strings.Join(a.Lines, "\n"))
	}
	policy := policyOf(file)
	if a.Kind == AddBlock {
		judge, err := rules.Options{Block: strings.Fields(a.Lines[0])[1:]}.Build(nil)
		if err != nil {
			t.Fatalf("%q: %v", a.Lines, err)
		}
		policy.Block = judge.Blocker.Blocklist()
	}
	return policy
}

func isMet(e *Event) bool { return e.Refused || e.isCheckable() }

func TestAdviceDoesWhatItClaims(t *testing.T) {
	for _, file := range []string{
		"",
		"User-agent: *\nAllow: /\nDisallow: /admin/",
		"User-agent: Googlebot\nDisallow: /admin/\n\nUser-agent: GPTBot\nAllow: /wiki/\nAllow: /index.php?title=\nDisallow: /admin/\n",
	} {
		for app, site := range sites {
			visits, before := site.visits(1000), policyOf(file)
			advice := tallyOf(file, visits, nil).Report(Setup{}).Advice
			if !slices.ContainsFunc(advice, func(a Advice) bool { return a.App == app }) {
				t.Errorf("%s: its starter is not in %+v", app, advice)
			}
			for _, a := range slices.DeleteFunc(advice, func(a Advice) bool { return a.Kind == AddChallenge }) {
				after, met := follow(t, file, a), int64(0)
				for _, v := range visits {
					e := judged(after, v.header, v.target)
					if isMet(e) && !isMet(judged(before, v.header, v.target)) {
						met++
					}
					if e.Client != nil && e.Client.Purpose == agent.Search && e.Refused != (!v.ordinary && a.Kind == AddStarter) {
						t.Fatalf("%s: after %q, a search engine at %s is refused: %t", app, a.Lines, v.target, e.Refused)
					}
				}
				equal(t, app+": the requests of "+a.Lines[0], a.Requests, met)
			}
		}
	}
}

func repeated(n int, header string, targets ...string) (visits []visit) {
	for _, target := range targets {
		visits = append(visits, slices.Repeat([]visit{{header: header, target: target}}, n)...)
	}
	return visits
}

// gist leaves out a starter's rules.
func gist(advice []Advice) string {
	var lines []string
	for _, a := range advice {
		lines = append(lines, slices.DeleteFunc(a.Lines, func(line string) bool { return a.Kind == AddStarter && strings.Contains(line, "llow: ") })...)
	}
	return strings.ReplaceAll(strings.Join(lines, "|"), "# From: caddy robots ", "")
}

func TestAdviceLines(t *testing.T) {
	const private, history = "User-agent: *\nDisallow: /private/\n", "/index.php?title=A&action=history"
	later := start.Add(time.Hour)
	fast := func(i int, e *Event) { e.Time = start.Add(time.Duration(i) * 100 * time.Millisecond) }
	crowd := func(i int, e *Event) {
		e.Time, e.Backend = start.Add(time.Duration(i)*100*time.Millisecond), 2*time.Second
	}
	proxied := func(_ int, e *Event) { e.ViaProxy = true }
	for _, c := range []struct {
		name, file string
		setup      Setup
		visits     []visit
		change     func(i int, e *Event)
		want       string
	}{
		{name: "a wiki", visits: repeated(10, bingbot, history), want: "starter mediawiki|User-agent: *"},
		{name: "with no file", setup: Setup{NoFile: true}, visits: repeated(10, bingbot, history), want: "text <<ROBOTS|starter mediawiki|User-agent: *|ROBOTS"},
		{name: "browsers on it", visits: repeated(10, browser, history), want: "starter mediawiki|User-agent: *|challenge"},
		{name: "parts of pages", visits: repeated(10, browser, history), change: func(_ int, e *Event) { e.IsPage = false }},
		{name: "a group of its own", file: "User-agent: bingbot\nDisallow: /a/c", visits: repeated(10, bingbot, "/a/b/blame/branch/main"), want: "starter gitea|User-agent: bingbot"},
		{name: "too few", visits: repeated(9, bingbot, history)},
		{name: "the file has changed since", setup: Setup{RulesChanged: later}, visits: repeated(10, bingbot, history)},
		{name: "denied already", file: "User-agent: *\nDisallow: /index.php", visits: repeated(10, bingbot, history)},
		{name: "allowed on purpose", file: private + "Allow: /index.php?title=A", visits: repeated(10, bingbot, history)},
		{name: "a tool, which * spares", visits: repeated(10, "curl/8", history)},
		{name: "a scanner", visits: repeated(10, bingbot, history), change: func(_ int, e *Event) { e.NotFound = true }},
		{name: "an app's rule on another site", visits: repeated(10, bingbot, "/news?action=read", "/docs/git/commit/guide")},

		{name: "an unknown crawler", visits: repeated(10, "LampBot/1", "/a"), want: "block LampBot"},
		{name: "perhaps a search engine", visits: repeated(10, "LampBot/1", "/a", "/robots.txt")},
		{name: "a name that Google reads as its own", visits: repeated(10, "Googlebot2/1 (+http://a.test/bot)", "/a")},
		{name: "a name that block reads as a purpose", visits: repeated(10, "ai/1 (+http://a.test/crawler)", "/a")},
		{name: "a purpose", visits: repeated(10, gptBot, "/a"), want: "block ai-training"},
		{name: "another AI crawler", visits: repeated(10, "PerplexityBot/1.0", "/a"), want: "block PerplexityBot"},
		{name: "blocked since", setup: Setup{Block: []string{"AI", "lampbot"}}, visits: slices.Concat(repeated(10, gptBot, "/a"), repeated(10, "LampBot/1", "/a"))},
		{name: "serve off", setup: Setup{ServeOff: true}, visits: repeated(10, gptBot, "/a"), want: "# These may fetch nothing.|User-agent: GPTBot|Disallow: /"},
		{name: "and pasted since", setup: Setup{ServeOff: true, RulesChanged: later}, visits: repeated(10, gptBot, "/a")},

		{name: "browsers", file: private, visits: repeated(10, browser, "/private/a"), want: "challenge"},
		{name: "browsers, checked since", file: private, setup: Setup{Challenge: true}, visits: repeated(10, browser, "/private/a")},
		{name: "a crowd of browsers", visits: repeated(50, browser, "/a"), change: crowd, want: "challenge|throttle 2"},
		{name: "with the throttle", setup: Setup{Throttle: true}, visits: repeated(50, browser, "/a"), change: crowd, want: "challenge"},
		{name: "with both", setup: Setup{Throttle: true, Challenge: true}, visits: repeated(50, browser, "/a"), change: crowd},
		{name: "a crowd at videos", visits: repeated(50, browser, "/a.mp4"), change: crowd},
		{name: "a site that is always slow", visits: repeated(50, browser, "/a"), change: func(_ int, e *Event) { e.Backend = 2 * time.Second }},
		{name: "a crowd of crawlers", setup: Setup{Verify: true}, visits: repeated(50, bingbot, "/a"), change: crowd, want: "throttle 2"},

		{name: "a tool floods", visits: repeated(200, "python-requests/2.32", "/a"), change: fast, want: "crawlers python-requests"},
		{name: "and slows the site", setup: Setup{Challenge: true}, visits: repeated(200, "curl/8", "/a"), change: crowd, want: "crawlers curl|throttle 2"},
		{name: "and is named since", setup: Setup{Crawlers: []string{"CURL"}}, visits: repeated(200, "curl/8", "/a"), change: fast},
		{name: "a steady monitor", visits: repeated(200, "UptimeRobot/2.0", "/")},
		{name: "a search engine floods", visits: repeated(200, googlebot, "/a"), change: fast, want: "verify"},
		{name: "a steady one", visits: repeated(200, googlebot, "/a")},

		{name: "a proxy", visits: repeated(10, browser, "/a"), change: proxied, want: "servers {|    trusted_proxies static 192.0.2.0/24|}"},
		{name: "trusted since", setup: Setup{Reloaded: later}, visits: repeated(10, browser, "/a"), change: proxied},
		{name: "some visitors' own proxy", visits: repeated(40, browser, "/a"), change: func(i int, e *Event) { e.ViaProxy = i%2 == 0 }},
	} {
		equal(t, c.name, gist(tallyOf(c.file, c.visits, c.change).Report(c.setup).Advice), c.want)
	}
}

func TestAdviceToEndADryRun(t *testing.T) {
	tally := tallyOf("User-agent: *\nDisallow: /", repeated(3, bingbot, "/"), func(i int, e *Event) { e.Refused = i == 0 })
	equal(t, "in a dry run", tally.Report(Setup{DryRun: true}).Advice, []Advice{{Kind: StartEnforcing, Place: InDirective, Lines: []string{}, Cost: Cost{Requests: 2}}})
	equal(t, "after it", tally.Report(Setup{}).Advice, []Advice{})
}

var safeLine = regexp.MustCompile(`^(# [\w :.]+|User-agent: (\*|[\w-]+)|(Allow|Disallow): /[\w/*?&=.:%$-]*|(block|crawlers) [\w-]+|challenge|verify|throttle 2)$`)

// FuzzAdvice lets a client choose its name and URL.
func FuzzAdvice(f *testing.F) {
	for _, site := range sites {
		for _, v := range site.visits(30) {
			f.Add(v.header, v.target)
		}
	}
	f.Add("A}\nrespond{Bot/1", "/a\nDisallow: /\n?sort=1")
	f.Add("{env.HOME}Bot/1", "/$#/x/blame/main")
	f.Add("{env.HOME}/1", "/")
	f.Add("./listBot/1", "http://a.test?s=a")
	f.Fuzz(func(t *testing.T, header, target string) {
		tally := tallyOf("", repeated(2*minRequests, header, target), func(_ int, e *Event) { e.Backend = 10 * time.Second })
		for _, a := range slices.Concat(tally.Report(Setup{}).Advice, tally.Report(Setup{ServeOff: true}).Advice) {
			if slices.ContainsFunc(a.Lines, func(line string) bool { return !safeLine.MatchString(line) }) {
				t.Fatalf("%q is not safe to paste", a.Lines)
			}
			for _, page := range []string{"/", "/about", "/blog/2026/a", "/a.css", "/?page=2"} {
				if judged(follow(t, "", a), googlebot, page).Refused {
					t.Errorf("%q denies Googlebot %s", a.Lines, page)
				}
			}
		}
	})
}
