package enforce

import (
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

func TestAnyFallbackMayAllow(t *testing.T) {
	ban := func(name string) string { return "User-agent: " + name + "\nDisallow: /\n" }
	allow := func(name string) string { return "User-agent: " + name + "\nAllow: /\n" }
	for text, want := range map[string]Verdict{
		ban("Googlebot"):                               Allow,
		ban("Googlebot") + allow("*"):                  Allow,
		ban("Googlebot") + allow("bingbot") + ban("*"): Allow,
		ban("Googlebot") + ban("*"):                    Deny,
		ban("Amzn-SearchBot") + allow("Googlebot"):     Deny,
	} {
		file, _ := robots.Parse(text)
		policy := Policy{File: file}
		if got := policy.Decide(&Attempt{Identity: agent.Named("Amzn-SearchBot"), Method: "GET", Target: "/"}); got.Verdict != want {
			t.Errorf("%q: got %v", text, got.Verdict)
		}
	}
}
