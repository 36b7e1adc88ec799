package enforce

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

const (
	browser   = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
	lampBot   = "Mozilla/5.0 (compatible; LampBot/1.0; +https://lamp.example/)"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
	applebot  = browser + " (Applebot/0.1; +http://www.apple.com/go/applebot)"
	adsBot    = "AdsBot-Google (+http://www.google.com/adsbot.html)"
	monitor   = "Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)"

	banAll = "User-agent: *\nDisallow: /\n"
)

func mustParse(t testing.TB, text string) *robots.File {
	t.Helper()
	file, err := robots.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func get(header, target string) *Attempt {
	return &Attempt{Identity: agent.Reader{}.Identify(header), Method: "GET", Target: target}
}

func TestWhoIsBound(t *testing.T) {
	ban := func(name string) string { return "User-agent: " + name + "\nDisallow: /\n" }
	allow := func(name string) string { return "User-agent: " + name + "\nAllow: /\n" }
	post := func(_ *Policy, r *Attempt) { r.Method = "POST" }
	authorized := func(_ *Policy, r *Attempt) { r.Authorized = true }
	impostor := func(_ *Policy, r *Attempt) { r.Impostor = true }
	wildcard := func(w Wildcard) func(*Policy, *Attempt) { return func(p *Policy, _ *Attempt) { p.Wildcard = w } }

	for _, c := range []struct {
		text, header string
		change       func(*Policy, *Attempt)
		verdict      Verdict
		group        string
		choice       Choice
	}{
		{banAll + ban("Mozilla") + ban("Chrome"), browser, wildcard(WildcardBots), Allow, "", IsPerson},
		{banAll, lampBot, nil, Deny, "*", ByWildcard},
		{banAll + allow("lampbot"), lampBot, nil, Allow, "lampbot", ByName},
		{ban("OtherBot"), lampBot, nil, Allow, "", NoGroup},
		{banAll, "curl/8.5.0", nil, Allow, "", NotACrawler},
		{banAll, "", nil, Allow, "", NotACrawler},
		{banAll, monitor, nil, Allow, "", NotACrawler},
		{ban("curl"), "curl/8.5.0", nil, Deny, "curl", ByName},
		{banAll, "curl/8.5.0", wildcard(WildcardBots), Deny, "*", ByWildcard},
		{banAll, lampBot, wildcard(WildcardNone), Allow, "", WildcardOff},
		{banAll, lampBot, post, Allow, "", NotARead},
		{ban("LampBot"), lampBot, post, Deny, "LampBot", ByName},
		{banAll, lampBot, authorized, Allow, "", IsAuthorized},
		{ban("LampBot"), lampBot, authorized, Deny, "LampBot", ByName},
		{banAll, adsBot, wildcard(WildcardBots), Allow, "", IgnoresWildcard},
		{banAll + allow("Googlebot"), applebot, nil, Allow, "Googlebot", ByFallback},
		{allow("Googlebot") + ban("Googlebot-Image"), "Googlebot-Image/1.0", nil, Deny, "Googlebot-Image", ByName},
		{banAll + allow("Googlebot Bingbot"), googlebot, nil, Allow, "Googlebot Bingbot", ByGoogleName},
		{ban("Googlebot Image"), googlebot, nil, Allow, "", NoGroup},
		{banAll + allow("LampBot Pro"), lampBot, nil, Deny, "*", ByWildcard},
		{ban("Google-Extended"), googlebot, nil, Allow, "", NoGroup},
		{ban("Applebot-Extended"), applebot, nil, Allow, "", NoGroup},
		{ban("Googlebot") + allow("Googlebot-News"), googlebot, nil, Allow, "Googlebot-News", ByTwin},
		{allow("Googlebot") + ban("Googlebot-News"), googlebot, nil, Allow, "Googlebot", ByName},
		{ban("Googlebot") + ban("Googlebot-News"), googlebot, nil, Deny, "Googlebot", ByName},
		{banAll + allow("Googlebot"), googlebot, impostor, Deny, "*", ByWildcard},
		{allow("*") + ban("Googlebot"), googlebot, impostor, Deny, "Googlebot", ByName},
		{banAll, adsBot, impostor, Deny, "*", ByWildcard},
		{banAll, googlebot, func(_ *Policy, r *Attempt) { r.Impostor, r.Authorized = true, true }, Deny, "*", ByWildcard},
	} {
		policy, request := Policy{File: mustParse(t, c.text)}, get(c.header, "/page")
		if c.change != nil {
			c.change(&policy, request)
		}
		if d := policy.Decide(request); d.Verdict != c.verdict || d.Group != c.group || d.Choice != c.choice {
			t.Errorf("%q under %q: %v by group %q (%v)", c.header, c.text, d.Verdict, d.Group, d.Choice)
		}
	}
}

func TestNamedAsksForOneCrawler(t *testing.T) {
	policy := Policy{File: mustParse(t, "User-agent: Googlebot\nDisallow: /\nUser-agent: Googlebot-News\nAllow: /")}
	if d := policy.Decide(&Attempt{Identity: agent.Named("Googlebot"), Method: "GET", Target: "/"}); d.Verdict != Deny {
		t.Errorf("got %+v", d)
	}
}

func TestDenyImpostors(t *testing.T) {
	policy := Policy{File: new(robots.File), DenyImpostors: true}
	for target, want := range map[string]Verdict{"/": Deny, "/robots.txt": Allow, "/robots.txt/../a": Deny} {
		r := get(googlebot, target)
		r.Impostor = true
		if policy.Decide(r).Verdict != want {
			t.Errorf("%s is not %v", target, want)
		}
	}
}

func TestExemptPaths(t *testing.T) {
	policy := Policy{File: mustParse(t, banAll+"Allow: /*?open"), Redirects: []string{"/index.php?robots=1", "/robots.txt?lang=en"}}
	for target, want := range map[string]Cause{
		"/robots.txt": Exempt, "/robots.txt?open": Exempt, "/index.php?robots=1": Exempt, "/index.php?p=1": Rules,
		"/robots.txt?lang=en": Exempt, "/robots.txt?p=1": ExemptPath, "/.well-known/acme-challenge/?p=1": ExemptPath,
	} {
		if d := policy.Decide(get(lampBot, target)); d.Cause != want || (d.Verdict == Deny) != (want == Rules) {
			t.Errorf("%s: %+v", target, d)
		}
	}
}

func TestDecideBrowser(t *testing.T) {
	policy := Policy{File: mustParse(t, banAll+"Allow: /$\nUser-agent: Chrome\nAllow: /"), Block: NewBlocklist([]string{"LampBot"})}
	for target, want := range map[string]Verdict{"/": Allow, "/a": Challenge, "/robots.txt": Allow, "/robots.txt?p=1": Allow} {
		r := get(browser, target)
		if d := policy.DecideBrowser(r); d.Verdict != want || (d.Cause == ExemptPath) != strings.Contains(target, "?") {
			t.Errorf("%s: %+v", target, d)
		}
		r.Method = "POST"
		if d := policy.DecideBrowser(r); d.Verdict != Allow {
			t.Errorf("POST %s: %+v", target, d)
		}
	}
}

func TestProgramGetsNoCheck(t *testing.T) {
	policy := Policy{File: mustParse(t, "User-agent: *\nDisallow: /"), Wildcard: WildcardBots}
	r := get("Mozilla/5.0 (Windows NT 10.0; en-US) PowerShell/7.5.2", "/a")
	if checked, judged := policy.DecideBrowser(r), policy.Decide(r); checked.Verdict != Allow || judged.Verdict != Allow {
		t.Errorf("got %+v and %+v", checked, judged)
	}
}

func TestChosenName(t *testing.T) {
	id := agent.Reader{}.Identify("AhrefsBot/7.0 Googlebot/2.1")
	for text, want := range map[string]string{banAll: "", "User-agent: Googlebot": "Googlebot", "User-agent: Googlebot\nUser-agent: AhrefsBot": "AhrefsBot"} {
		if got := (&Policy{File: mustParse(t, text)}).ChosenName(&id); got != want {
			t.Errorf("under %q: %q", text, got)
		}
	}
}

func TestDelay(t *testing.T) {
	policy := Policy{File: mustParse(t, "User-agent: *\nCrawl-delay: 9\nUser-agent: Googlebot\nCrawl-delay: 2")}
	fake := get(googlebot, "/")
	fake.Impostor = true
	for request, want := range map[*Attempt]Delay{
		get(lampBot, "/"):           {9 * time.Second, 2},
		get(applebot, "/"):          {2 * time.Second, 4},
		fake:                        {9 * time.Second, 2},
		get(lampBot, "/robots.txt"): {},
		get(googlebot, "/"):         {},
		get("curl/8", "/"):          {},
		get(browser, "/"):           {},
	} {
		if got := policy.Decide(request).Delay; got != want {
			t.Errorf("%s at %s: got %v, want %v", request.Identity.Name(), request.Target, got, want)
		}
	}
}

func TestRobotsTags(t *testing.T) {
	file := mustParse(t, "User-agent: *\nNoindex: /a\nUser-agent: x\nDisallow:\nUser-agent: bingbot\nNoindex: /a/b\nNoindex: /c")
	for target, want := range map[string][]string{
		"/a/b": {"noindex", "bingbot: noindex"}, "http://h/c": {"bingbot: noindex"}, "/d": nil, "*": nil,
	} {
		if got := RobotsTags(file, target); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", target, got)
		}
	}

	var many strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&many, "User-agent: b%d\n", i)
	}
	if tags := RobotsTags(mustParse(t, many.String()+"Noindex: /"), "/"); len(tags) != maxTags {
		t.Errorf("%d tags", len(tags))
	}
}

func TestDecideDoesNotAllocate(t *testing.T) {
	policy := Policy{File: mustParse(t, "User-agent: *\nDisallow: /*.pdf"), Block: NewBlocklist([]string{"Googlebot"})}
	for _, header := range []string{browser, lampBot, googlebot, "curl/8"} {
		n := 1.0
		for try := 0; n > 0 && try < 50; try++ { // the race detector empties pools at random
			n = testing.AllocsPerRun(1, func() { policy.Decide(get(header, "/.a/caf%C3%A9%20x.pdf?a=%2F")) })
		}
		if n > 0 {
			t.Errorf("%v allocations for %s", n, header)
		}
	}
}
