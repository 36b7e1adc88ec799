package stats

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

const (
	browser   = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
	bingbot   = "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"
	gptBot    = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)"
)

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

var headers = []string{
	googlebot, googlebot, bingbot, gptBot, gptBot, gptBot, "ClaudeBot/1.0", "AhrefsBot/7.0", "SemrushBot/7", "Amazonbot/0.1",
	"LampBot/1.0", "UptimeRobot/2.0", "curl/8.5.0", "facebookexternalhit/1.1", browser,
}

// A site is the URLs of one kind of program. In them, WORD, TITLE, NUMBER and HASH vary.
type site struct{ ordinary, traps []string }

var sites = map[string]site{
	"MediaWiki": {
		ordinary: []string{
			"/", "/wiki/TITLE", "/wiki/History", "/wiki/Category:TITLE", "/wiki/Special:AllPages", "/index.php?title=TITLE",
			"/index.php?title=Special:AllPages&from=TITLE", "/index.php?title=Category:TITLE&pagefrom=TITLE", "/images/a/ab/TITLE.png",
			"/load.php?lang=en&modules=site.styles&only=styles", "/index.php?title=MediaWiki:Common.css&action=raw&ctype=text/css",
			"/wiki/Special:FilePath/TITLE.jpg", "/index.php?title=Special:UserLogin&returnto=TITLE",
		},
		traps: []string{
			"/index.php?title=TITLE&action=history", "/index.php?title=TITLE&diff=NUMBER&oldid=NUMBER", "/index.php?title=TITLE&oldid=NUMBER",
			"/index.php?title=TITLE&action=edit&section=2", "/wiki/Special:WhatLinksHere/TITLE",
		},
	},
	"Gitea or Forgejo": {
		ordinary: []string{
			"/", "/explore/repos?page=NUMBER&sort=recentupdate", "/WORD/WORD", "/WORD/WORD/issues", "/WORD/WORD/issues/NUMBER", "/WORD/WORD/releases/tag/vNUMBER",
			"/WORD/WORD/issues?page=NUMBER&q=&sort=&state=open", "/WORD/WORD/src/branch/main/WORD.go", "/WORD/WORD/raw/branch/main/WORD.png",
			"/assets/js/index.js?v=NUMBER", "/avatars/HASH?size=NUMBER", "/WORD/WORD/wiki/TITLE",
		},
		traps: []string{
			"/WORD/WORD/blame/commit/HASH/WORD.go", "/WORD/WORD/commit/HASH", "/WORD/WORD/commits/branch/main/WORD.go",
			"/WORD/WORD/src/commit/HASH/WORD.css", "/WORD/WORD/archive/HASH.tar.gz", "/WORD/WORD/compare/HASH...HASH",
		},
	},
	"any site": {
		ordinary: []string{
			"/", "/product/TITLE/", "/shop/WORD/", "/shop/WORD/?page=NUMBER", "/shop/WORD/?color=WORD", "/shop/WORD/?color=WORD&page=NUMBER", "/shop/WORD/?resort=WORD",
			"/media/WORD.jpg?size=NUMBER", "/_next/image?url=WORD&w=640&q=75", "/en/cars/compare/WORD-vs-WORD", "/product/TITLE/?utm_source=WORD",
			"/index.php?action=product&id=NUMBER", "/en/shop/item?id=NUMBER", "/api/products?sort=new",
		},
		traps: []string{
			"/shop/WORD/?orderby=price&page=NUMBER", "/shop/WORD/?filter_color=WORD&filter_size=NUMBER", "/product/TITLE/?add-to-cart=NUMBER", "/search?q=WORD",
		},
	},
	"WordPress": {
		ordinary: []string{
			"/", "/2026/03/TITLE/", "/2026/03/blame/", "/2026/03/commit/feed/", "/tag/commits/page/NUMBER/", "/page/NUMBER/", "/?p=NUMBER", "/?paged=NUMBER",
			"/?q=about", "/blog/en/archive/2020", "/feed/", "/wp-content/themes/WORD/style.css?rev=NUMBER", "/index.php?action=history", "/research?query=WORD",
		},
		traps: []string{"/2026/03/TITLE/?replytocom=NUMBER", "/?s=WORD"},
	},
}

func fill(random *rand.Rand, urls []string) string {
	words := []string{"lamp", "hats", "garden", "ana", "tools", "river", "kernel", "notes"}
	word := func() string { return words[random.IntN(len(words))] }
	url := urls[random.IntN(len(urls))]
	for name, value := range [...]func() string{
		word,
		func() string { return fmt.Sprintf("%s-%s-%d", word(), word(), 10+random.IntN(5000)) },
		func() string { return fmt.Sprint(1 + random.IntN(900)) },
		func() string {
			return fmt.Sprintf("a%016x%016x%07x", random.Uint64(), random.Uint64(), random.IntN(1<<28))
		},
	} {
		for name := [...]string{"WORD", "TITLE", "NUMBER", "HASH"}[name]; strings.Contains(url, name); {
			url = strings.Replace(url, name, value(), 1)
		}
	}
	return url
}

func policyOf(text string) *enforce.Policy {
	file, err := robots.Parse(text)
	if err != nil {
		panic(err)
	}
	return &enforce.Policy{File: file}
}

// judged returns the event of a GET for a page, as a handler without the challenge makes it.
func judged(policy *enforce.Policy, header, target string) *Event {
	r := enforce.Attempt{Identity: agent.Reader{}.Identify(header), Method: "GET", Target: target}
	e := &Event{
		Time: start, Method: r.Method, Target: target, Client: r.Identity.Client, NoUserAgent: header == "", Decision: policy.Decide(&r),
		Sample: Sample{Weight: 1, URL: ReadURL(target), UserAgent: header, Addr: netip.MustParseAddr("192.0.2.1"), IsPage: true},
	}
	if e.isBrowser() {
		e.Decision = policy.DecideBrowser(&r)
		e.Decision.Verdict = enforce.Allow
	}
	e.Refused = e.Decision.Verdict != enforce.Allow
	if !e.Refused {
		e.Timed, e.Bytes, e.Backend = true, 1000, 10*time.Millisecond
	}
	return e
}

type visit struct {
	header, target string
	ordinary       bool
}

func (s site) visits(n int) (visits []visit) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		v := visit{headers[random.IntN(len(headers))], fill(random, s.ordinary), true}
		if random.IntN(2) == 0 {
			v.target, v.ordinary = fill(random, s.traps), false
		}
		visits = append(visits, v)
	}
	return visits
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
