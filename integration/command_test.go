package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestCommands(t *testing.T) {
	t.Parallel()
	file, server := tempFile(t, gptRules+disallow("/drafts/")), newBackend(t, serves(gptRules))
	for _, c := range []struct {
		args, stdin string
		code        int
		says        string
	}{
		{"check --robots FILE --name GPTBot /public", "", 0, "allow"},
		{"check --robots FILE --name gptbot / https://a.test/private/x#y", "", 1, "Disallow: /private/  3"},
		{"check --robots FILE --name GPTBot/1.2 /private/", "", 1, "deny"},
		{"check --robots URL --name GPTBot -", "/a\r\n\r\n//private/\r\n", 1, "deny     //private/"},
		{"check --robots - --user-agent LampBot/1 /a", disallow("/"), 1, "* (no group names it, and * applies to it)"},
		{"check --robots FILE --user-agent curl/8 /drafts/", "", 0, "* applies only to crawlers"},
		{"check --robots FILE --user-agent curl/8 --wildcard bots /drafts/", "", 1, "Client: tool"},
		{"check --robots FILE --user-agent= /drafts/", "", 0, "Client: tool"},
		{"check --robots FILE --challenge --user-agent Mozilla/5.0(Android)AcmeSync/1 /drafts/", "", 0, "so it gets no check"},
		{"check --robots FILE --name CCBot --block ai /", "", 1, "--block"},
		{"check --robots FILE --name GPTBot http:private/", "", 1, "malformed target"},
		{"check --robots FILE --name GPTBot private/", "", 2, "starts with /"},
		{"check --robots FILE --name GPTBot", "", 2, "at least one"},
		{"check --robots FILE /", "", 2, "--name or --user-agent"},
		{"check --robots - --name GPTBot -", "", 2, "only once"},
		{"check --robots - --name GPTBot /", htmlPage, 2, "HTML"},
		{"check --robots /no/such --name GPTBot /", "", 2, "/no/such"},
		{"check --name GPTBot /", "", 2, "--robots"},
		{"check --bot GPTBot /", "", 2, "--bot"},
		{"chek", "", 2, "expected check"},

		{"lint URL", "", 0, ""},
		{"lint FILE", "", 0, "robots.txt:2: advice: a named group replaces"},
		{"lint -", "User-agent: Mozilla/5\nDisallow: /", 1, "stdin:1: mistake: only browsers"},
		{"lint -", "User-agent: __usage_ai_training\nDisallow: /", 1, "write __usage_ai-training"},
		{"lint --json -", htmlPage, 1, `"check": "html"`},
		{"lint --json -", "", 0, `"findings": []`},
		{"lint -", oversize, 2, "8 MiB"},

		{"status --address 127.0.0.1:" + freePort(), "", 2, "asking Caddy"},
	} {
		args := strings.Fields(strings.NewReplacer("FILE", file, "URL", server.url).Replace(c.args))
		if output, code := robotsCommand(c.stdin, args...); code != c.code || !strings.Contains(output, c.says) || c.says == "" && output != "" {
			t.Errorf("%s: exit %d, want %d and %q:\n%s", c.args, code, c.code, c.says, output)
		}
	}
}

func TestCheckJSON(t *testing.T) {
	t.Parallel()
	output, _ := robotsCommand(gptRules, "check", "--json", "--robots", "-", "--user-agent", gptBot, "/private/")
	var result map[string]any
	check(json.Unmarshal([]byte(output), &result))
	equal(t, "client", fmt.Sprint(result["kind"], " ", result["bot"], " ", result["operator"]), "crawler GPTBot OpenAI")
	equal(t, "urls", fmt.Sprint(result["urls"]), "[map[group:GPTBot line:3 rule:Disallow: /private/ url:/private/ verdict:deny why:the group names it]]")
}
