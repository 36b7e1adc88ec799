package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

func mustParse(t *testing.T, text string) *robots.File {
	t.Helper()
	file, err := robots.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestBuiltinBlocks(t *testing.T) {
	for word, wanted := range map[string]string{
		"ai": `anthropic-ai Applebot-Extended Bytespider CCBot Claude-Web ClaudeBot cohere-ai Diffbot FacebookBot
			Google-Extended GPTBot Meta-ExternalAgent omgili omgilibot Timpibot`,
		"ai-training": "GPTBot ClaudeBot",
		"archive":     "archive.org_bot",
		"seo":         "AhrefsBot MJ12bot SemrushBot",
	} {
		names, err := namesOf(word)
		if err != nil {
			t.Fatal(err)
		}
		policy := enforce.Policy{File: None, Block: enforce.NewBlocklist(names)}
		denies := func(id agent.Identity) bool {
			return policy.Decide(&enforce.Attempt{Identity: id, Method: "GET", Target: "/"}).Verdict == enforce.Deny
		}
		if strings.Contains(policy.Block.After(""), syntax.TrainingToken) != strings.HasPrefix(word, "ai") {
			t.Errorf("%s is wrong about the training token", word)
		}
		for name := range strings.FieldsSeq(wanted) {
			if !denies(agent.Named(name)) {
				t.Errorf("%s lacks %s", word, name)
			}
		}
		for _, header := range []string{"Googlebot/2.1", "Applebot/0.1", "bingbot/2.0", "YandexBot/3.0", "DuckDuckBot/1.1", "Baiduspider/2.0", "UptimeRobot/2.0", "curl/8"} {
			if denies(agent.Reader{}.Identify(header)) {
				t.Errorf("%s blocks %s", word, header)
			}
		}
		if i := slices.IndexFunc(names, isProtected); i >= 0 {
			t.Errorf("%s has %s", word, names[i])
		}
	}
}

func TestBlockRefusesWhatIsNoName(t *testing.T) {
	for _, word := range []string{"", "*", "Mozilla", "A,B", "A\nDisallow", "A#", "Bot*", "search", "Search", "monitor", "library"} {
		if names, err := namesOf(word); err == nil {
			t.Errorf("%q gives %q", word, names)
		}
	}
}

func TestListNames(t *testing.T) {
	names, skipped := listNames(mustParse(t, `
User-agent: *
User-agent: GPTBot
User-agent: Applebot
User-agent: Applebot-Extended
User-agent: Googlebot2
User-agent: msnbot
User-agent: UptimeRobot
User-agent: git
User-agent: curl
User-agent: NewBot/1.0
Allow: /robots.txt
Disallow: /

User-agent: PartBot
Disallow: /part

User-agent: MostlyBot
Disallow: /
Allow: /open`))
	if got := strings.Join(names, " "); got != "GPTBot Applebot-Extended NewBot" {
		t.Errorf("took %s", got)
	}
	if got := strings.Join(skipped, " "); got != "* Applebot Googlebot2 msnbot UptimeRobot git curl" {
		t.Errorf("skipped %s", got)
	}
}

func TestNoListReachesAVitalClient(t *testing.T) {
	for client := range agent.Clients() {
		id := agent.Named(client.Name)
		if isVital(client.Purpose) && slices.ContainsFunc(id.Names(), func(name string) bool { return !isProtected(name) }) {
			t.Errorf("a list can block %s through one of %q", client.Name, id.Names())
		}
	}
}
