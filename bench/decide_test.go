package bench

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

func denies(policy enforce.Policy, header, target string) bool {
	request := enforce.Attempt{Identity: agent.Reader{}.Identify(header), Method: "GET", Target: target}
	return policy.Decide(&request).Verdict == enforce.Deny
}

// listRegexp is what people paste into a header_regexp matcher.
func listRegexp() string {
	var names []string
	for group := range must(robots.Parse(data().list)).Groups() {
		names = append(names, regexp.QuoteMeta(group.Name()))
	}
	return `\b(` + strings.Join(names, "|") + `)\b`
}

func TestDecideVerdicts(t *testing.T) {
	policy := enforce.Policy{File: must(robots.Parse(data().list))}
	var listed, missed int
	for _, h := range data().headers {
		denied := denies(policy, h.text, "/a/b")
		if h.name == "" && denied {
			t.Errorf("a person is denied: %s", h.text)
		}
		if policy.File.Group(h.name) != nil {
			listed++
			if !denied {
				missed++
			}
		}
	}
	if listed == 0 || missed*100 > listed {
		t.Errorf("%d of %d listed bots are missed", missed, listed)
	}
}

// unseenHeaders returns so many different headers that each has left the
// reader's memo, which holds 131,072, before its turn comes again.
func unseenHeaders() []header {
	headers := slices.Clone(data().headers)
	for i := 0; len(headers) < 512<<10; i++ {
		headers = append(headers, header{headers[i].text + " ", headers[i].name})
	}
	return headers
}

// floodHeaders returns the few headers of a flood of bots.
func floodHeaders() []header {
	return []header{
		{text: gptBot},
		{text: "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
		{text: "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"},
		{text: "meta-externalagent/1.1 (+https://developers.facebook.com/docs/sharing/webmasters/crawler)"},
	}
}

// BenchmarkDecide gets no help from the memo of headers.
func BenchmarkDecide(b *testing.B) { compareWithRegexp(b, unseenHeaders()) }

// BenchmarkDecideFlood finds each header in the memo.
func BenchmarkDecideFlood(b *testing.B) { compareWithRegexp(b, floodHeaders()) }

func compareWithRegexp(b *testing.B, headers []header) {
	b.Helper()
	policy, expr := enforce.Policy{File: must(robots.Parse(data().list))}, regexp.MustCompile(listRegexp())
	b.Run("ours", func(b *testing.B) {
		cycle(b, headers, func(h *header) bool { return denies(policy, h.text, "/a/b") })
	})
	b.Run("regexp", func(b *testing.B) {
		cycle(b, headers, func(h *header) bool { return expr.MatchString(h.text) })
	})
}
