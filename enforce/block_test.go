package enforce

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

// textOf returns what a site with this policy publishes.
func textOf(p *Policy) string {
	text := p.File.Text()
	for _, earlier := range p.Before {
		text = earlier.After(text)
	}
	return p.Block.After(text)
}

// What is enforced is what is published: the same verdict, group, rule and line.
func TestBlockAgreesWithItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	lines := []string{
		"User-agent: LampBot", "User-agent: googlebot", "User-agent: Googlebot-News", "User-agent: *", "", "Crawl-delay: 1",
		"Allow: /", "Allow: /a", "Allow: *", "Disallow: /", "Disallow: /a/b", "Disallow:", "Noindex: /a",
		"User-agent: " + syntax.TrainingToken,
	}
	for range 2000 {
		var text []string
		for range random.IntN(8) {
			text = append(text, lines[random.IntN(len(lines))])
		}
		plain := Policy{File: mustParse(t, strings.Join(text, "\n"))}
		policy := Policy{File: plain.File, Published: true, Block: NewBlocklist([]string{"LampBot", "Googlebot", "lampbot", syntax.TrainingToken}[:1+random.IntN(4)])}
		for range random.IntN(3) {
			from := random.IntN(2)
			policy.Before = append(policy.Before, NewBlocklist([]string{"MothBot", syntax.TrainingToken}[from:from+random.IntN(3-from)]))
		}
		published := Policy{File: mustParse(t, textOf(&policy))}
		for _, target := range []string{"/", "/a", "/a/b", "//a", "*"} {
			for _, header := range []string{lampBot, googlebot, applebot} {
				got, want := policy.Decide(get(header, target)), published.Decide(get(header, target))
				got.Source = want.Source
				if got != want {
					t.Fatalf("%s at %s:\n got %+v\nwant %+v\nunder\n%s", header, target, got, want, textOf(&policy))
				}
			}
			if other := get("OtherBot/1", target); published.Decide(other) != plain.Decide(other) {
				t.Fatalf("a bot that is not blocked is bound otherwise under\n%s", textOf(&policy))
			}
		}
	}
}

func TestPublishedTextChangesNothingForOthers(t *testing.T) {
	const lamp = "User-agent: LampBot\n"
	for _, text := range []string{
		"", "\xef", "# none", lamp, lamp + "Crawl-delay: 5", lamp + "Sitemap: https://a.test/\n", lamp + "Disallow: /a\r", lamp + "Allow: /\n\n# end",
	} {
		policy := Policy{File: mustParse(t, text), Block: NewBlocklist([]string{"MothBot"}), Published: true}
		joined := mustParse(t, textOf(&policy))
		if !joined.Allowed("LampBot", "/b") || joined.Group("MothBot").Match("/") != policy.Decide(get("MothBot/1", "/")).Rule {
			t.Errorf("%q is published as %q", text, joined.Text())
		}
		// The linter knows how Google, unlike the parser, merges groups.
		if findings := joined.Lint(robots.Vocabulary{}); slices.ContainsFunc(findings, func(f robots.Finding) bool { return f.Check == "delay-only" }) {
			t.Errorf("%q: %v", joined.Text(), findings)
		}
	}
}

func TestTrainingTokenGetsAGroupOfItsOwn(t *testing.T) {
	const own = "user-agent: __USAGE_AI-TRAINING\nDisallow: /essays/\n"
	block := NewBlocklist([]string{syntax.TrainingToken, "MothBot"})
	for text, mayTrain := range map[string]bool{"": false, "User-agent: Googlebot": false, own: true} {
		published := mustParse(t, block.After(text))
		if published.Allowed(syntax.TrainingToken, "/") != mayTrain || !published.Allowed("Googlebot", "/") || published.Allowed("MothBot", "/") {
			t.Errorf("%q is published as %q", text, published.Text())
		}
		if findings := published.Lint(robots.Vocabulary{}); len(findings) > 0 {
			t.Errorf("%q: %v", published.Text(), findings)
		}
	}
	policy := Policy{File: mustParse(t, own), Block: block, Wildcard: WildcardBots}
	for _, header := range []string{googlebot, syntax.TrainingToken, "Mozilla/5.0 (compatible; __usage_ai-training/1.0)"} {
		if d := policy.Decide(get(header, "/essays/")); d.Verdict != Allow {
			t.Errorf("%s: got %+v", header, d)
		}
	}
}

func TestUnpublishedBlockHasNoLine(t *testing.T) {
	policy := Policy{File: mustParse(t, "User-agent: LampBot\nDisallow: /a"), Source: "text", Block: NewBlocklist([]string{"LampBot"})}
	own, added := policy.Decide(get(lampBot, "/a")), policy.Decide(get(lampBot, "/b"))
	if own.Source != "text" || own.Rule.Line != 2 || added.Source != BlockSource || added.Rule.Line != 0 {
		t.Errorf("got %+v and %+v", own, added)
	}
}
