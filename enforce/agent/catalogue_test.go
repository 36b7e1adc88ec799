package agent

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestCatalogue(t *testing.T) {
	for c := range Clients() {
		check := func(ok bool, fault string) {
			t.Helper()
			if !ok {
				t.Errorf("%s %s", c.Name, fault)
			}
		}
		check(Lookup(strings.ToUpper(c.Name)) == c, "is listed twice")
		check(!IsBrowserName(c.Name), "is a browser's name")
		check(!traitsOf(c.Name).has(distinct) || !traitsOf(c.Name).has(webView), "is distinct, but apps send it")
		check(!c.distinct || !stemsIn(c.Name).has(calledBot), "is distinct without the option")
		check(!isBlockable(c) || !traitsOf(c.Name).has(webView|generic), "would block a word that apps send")
		for _, header := range []string{c.Name, c.Name + "/1.0", declaring(c.Name)} {
			id := Reader{}.Identify(header)
			check(id.Client == c || isVersion(header), "is not read from "+header)
		}
		example := Signer(strings.ReplaceAll(string(c.Signer), "*", "x"))
		signer, _ := ParseSigner(string(example))
		check(signer == example, "signs as a URL in an unusual spelling")
		check(signer == "" || Reader{}.signerName(signer) == c.Name, "shares its signer")
		check(signer == "" && !c.AlwaysSigns || signer.IsOrigin(), "does not sign as an origin")
		check(c.Operator != "Yandex" || c.Name == "Yandex" || slices.Contains(c.Fallback, "Yandex"), "does not follow Yandex")
		for _, name := range c.Fallback {
			fallback := Lookup(name)
			reached := fallback != nil && isBlockable(fallback)
			check(isBlockable(c) || !reached, "is blocked through "+name)
			check(c.Purpose != OwnSite || !reached || fallback.Purpose == OwnSite, "is blocked with other crawlers through "+name)
			check(!strings.HasSuffix(name, "-Extended"), "falls back to a control token")
		}
		check(c.Twin == "" || Lookup(c.Twin) != nil && Lookup(c.Twin).Name == c.Twin, "has an unknown twin")
		check(c.IgnoresDelay == (c.Operator == "Google" && (c.is(Crawler) || c.IgnoresWildcard)), "is wrong about Crawl-delay")
		check(!c.IgnoresWildcard || c.Operator == "Google" || c.Operator == "Yandex", "is not documented to ignore *")
		for _, entry := range c.Ranges {
			_, err := netip.ParsePrefix(entry)
			check(err == nil || strings.HasPrefix(entry, "https://"), "has an address list without https")
		}
		for _, domain := range c.Domains {
			check(strings.Index(domain, ".") > 0 && domain == strings.ToLower(domain), "has a malformed domain")
		}
	}
}

// isBlockable reports whether the block option takes the purpose of c.
func isBlockable(c *Client) bool { return c.is(Crawler) && c.Purpose != Search }

func TestMediapartnersAlsoComesFromGooglebotsNetwork(t *testing.T) {
	ads, search := Lookup("Mediapartners-Google"), Lookup("Googlebot")
	if !slices.Contains(ads.Ranges, search.Ranges[0]) || !slices.Contains(ads.Domains, search.Domains[0]) {
		t.Errorf("got %q and %q", ads.Ranges, ads.Domains)
	}
}

func TestPublishedProofsAreKnown(t *testing.T) {
	for name := range strings.FieldsSeq("YouBot MistralAI-Index Qwantbot SeznamBot Yeti MojeekBot") {
		if len(Lookup(name).Ranges) == 0 {
			t.Errorf("%s has no addresses", name)
		}
	}
}

func TestPurposes(t *testing.T) {
	for names, want := range map[string]func(Purpose) bool{
		`anthropic-ai Applebot-Extended Bytespider CCBot Claude-Web ClaudeBot cohere-ai Diffbot FacebookBot
		Google-Extended GPTBot Meta-ExternalAgent omgili omgilibot Timpibot
		Google-GeminiNotebook KimiBot Kimi-SearchBot MistralAI-Index HySpider ExaBot
		GrokBot Grok-DeepSearch xAI-Bot DoubaoBot CloudflareBrowserRenderingCrawler`: Purpose.IsAI,
		`AhrefsSiteAudit Cloudflare-AutoRAG Google-CloudVertexBot bedrockbot amazon-kendra`: func(p Purpose) bool { return p == OwnSite },
		`seo4ajax seo4ajax.com ZoomBot AwarioRssBot YandexMetrika`:                          func(p Purpose) bool { return p.Kind() == Service },
		`Diffbot-User Manus-User`:      func(p Purpose) bool { return p == AIAssistant },
		`AhrefsBot MJ12bot SemrushBot`: func(p Purpose) bool { return p == SEO },
		`Googlebot Googlebot-News bingbot msnbot Applebot PetalBot DuckDuckBot Yandex Slurp AddSearchBot`: func(p Purpose) bool { return p == Search },
	} {
		for name := range strings.FieldsSeq(names) {
			if c := Lookup(name); c == nil || c.Name != name || !want(c.Purpose) {
				t.Errorf("%s: got %+v", name, c)
			}
		}
	}
}

func TestLookupWantsAWholeName(t *testing.T) {
	for _, name := range []string{"", "-", "Google", "Screaming", "Googlebots", "curl-x", "Slackbot-x", "GPTBot-app", "YandexMusic", "Mozilla"} {
		if c := Lookup(name); c != nil {
			t.Errorf("Lookup(%q) = %s", name, c.Name)
		}
	}
}

func TestParseCatalogue(t *testing.T) {
	list, err := parseCatalogue("A | | search\nB | | search | fallback=A\nC | | search | fallback=B")
	if err != nil || !slices.Equal(list.clients[2].Fallback, []string{"B", "A"}) {
		t.Errorf("a chain of fallbacks is not flattened: %v", err)
	}
	for _, line := range []string{"A", "A | | serch", "A | | seo | fast", "A | | seo | @none", "A | | seo | fallback=A", "A | | seo | | x"} {
		if _, err := parseCatalogue("# comment\n" + line); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
