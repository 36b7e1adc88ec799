package enforce

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/robots"
)

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ rules, allowed, denied string }{
		{
			"Disallow: /private/\nAllow: /public-and-long/",
			`/private /Private/s /a/../b //a /go?to=/a/../private/ /private%252Fs /.private/ /public-and-long/a%2Fb http://h http://h?private/`,
			`//private/s /%2Fprivate/s /./private/ /../private/ /x/../private/ /pub//../private/ /%70rivate/ /private%2fs /private%2F
			/%2e/private/ /pub/.%2E/private/ /pub%2F..%2Fprivate/ /x#/../private/ /x%3F/../private/ /a%2Fb/../private/ /x/../private/.
			/robots.txt/../private/ /.well-known/acme-challenge/../../private/ /public-and-long/../private/ /public-and-long/..%2Fprivate/
			/private//../s http://h/private/ http://u@h//private/ http:/private/ x:/private/`,
		},
		{"Disallow: /*.txt$\nDisallow: /a/b", "/s.txt?x /s.txt/", "/s.txt/. /s.txt/x/.. /a//b /a/./b"},
		{"Disallow: /Special:\nDisallow: /a%7Cb\nDisallow: /*?", "/Why%3F /Special", "/Special%3AX /Special%3aX /a|b //a%7cb"},
		{
			"Disallow: /\nAllow: /pkg/a%2Fb\nAllow: //cdn/\nAllow: /v/../w/\nAllow: /*/x%3Ay",
			"/pkg/a%2Fb /pkg/a%2fb/c%2Fd //cdn/x /v/../w/x /q/x%3Ay",
			"/pkg/a/b /pkg/a%2Fb/../../x /pkg/a%2Fb%2F..%2F..%2Fx /v/../w/../x",
		},
		{"Disallow: /docs/\nAllow: /docs/*/", "/docs/a/ /docs//a/", "/docs//s.pdf /docs/./s.pdf /docs/%2Fs.pdf"},
		{"Disallow: /\nAllow: /a(b)/\nAllow: /c%2Fd?e=", "/a(b)/x%2Cy /c%2Fd?e=1", "/c%2Fd?f"},
		{"Disallow: /a/b/c\nAllow: /a%2Fb", "/a%2Fb/d", "/a%2Fb/c"},
		{
			"Disallow: /",
			"/robots.txt /robots.txt?x http://h/robots.txt /.well-known/acme-challenge/t /.well-known/pki-validation/t",
			"/robots.txt/ /a/robots.txt /.well-known/security.txt /.well-known/acme-challenge/..%2F..%2Fx",
		},
	} {
		policy := Policy{File: mustParse(t, "User-agent: *\n"+c.rules)}
		for want, targets := range map[Verdict]string{Allow: c.allowed, Deny: c.denied} {
			for target := range strings.FieldsSeq(targets) {
				d := policy.Decide(get(lampBot, target))
				if d.Verdict != want || want == Deny && d.Rule.Effect != robots.Disallow {
					t.Errorf("%s under %q: %v by %v", target, c.rules, d.Verdict, d.Rule)
				}
			}
		}
	}
}

func TestMalformedTargets(t *testing.T) {
	strict, open := Policy{File: mustParse(t, "User-agent: *\nDisallow: /a")}, Policy{File: mustParse(t, "User-agent: *\nAllow: /")}
	for _, target := range []string{"*", "http:a/b", "x:http://h/a"} {
		d := strict.Decide(get(lampBot, target))
		if rule, _ := d.Reason(); d.Verdict != Deny || rule != "malformed target" {
			t.Errorf("%s: %+v", target, d)
		}
		if open.Decide(get(lampBot, target)).Verdict != Allow || strict.Decide(get(browser, target)).Verdict != Allow {
			t.Errorf("%s is denied to a client that nothing is disallowed to", target)
		}
	}
}

// FuzzTarget holds the decision against how net/http and a file server read a target.
func FuzzTarget(f *testing.F) {
	for _, seed := range []string{"/p/s", "/a/..%2Fp/s", "http://h//p/./s?x", "/.well-known/acme-challenge/%2e%2e/x", "/open-and-long/a|b", "x:y"} {
		f.Add(seed)
	}
	policy := Policy{File: mustParse(f, "User-agent: *\nDisallow: /p/\nDisallow: /a:b\nAllow: /open-and-long/\nAllow: /o%2Fk/")}
	client := get(lampBot, "").Identity
	f.Fuzz(func(t *testing.T, target string) {
		d := policy.Decide(&Attempt{Identity: client, Method: "GET", Target: target})
		u, err := url.ParseRequestURI(target)
		if err != nil {
			return // net/http refuses it
		}
		served := path.Clean(u.Path)
		if (strings.HasPrefix(served, "/p/") || strings.HasPrefix(served, "/a:b") || u.Opaque != "") && d.Verdict != Deny {
			t.Errorf("%q is allowed, and serves %q", target, served)
		}
		if d.Verdict == Deny && d.Cause != Malformed && !strings.Contains(u.Path, "/p") && !strings.Contains(u.Path, "/a:b") {
			t.Errorf("%q is denied by %v", target, d.Rule)
		}
	})
}
