package robots

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	file, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// An accessCase lists, between spaces, what LampBot may and may not fetch.
type accessCase struct{ name, text, allowed, denied string }

func runAccess(t *testing.T, cases []accessCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := mustParse(t, c.text)
			for want, targets := range map[bool]string{true: c.allowed, false: c.denied} {
				for target := range strings.FieldsSeq(targets) {
					if file.Allowed("LampBot", target) != want {
						t.Errorf("Allowed(%q) = %t", target, !want)
					}
				}
			}
		})
	}
}

const lamp = "User-agent: LampBot\n"

func TestRFC9309(t *testing.T) {
	runAccess(t, []accessCase{
		{"2.1 names share the rules below", "User-agent: A\n\n" + lamp + "User-agent: B\nDisallow: /x", "/", "/x"},
		{"2.1 a rule ends the names", lamp + "Disallow:\nUser-agent: B\nDisallow: /", "/", ""},
		{"2.2.1 any case", "USER-AGENT: lampbot\ndisallow: /x", "/X", "/x"},
		{"2.2.1 whole names", "User-agent: Lamp\nUser-agent: LampBots\nDisallow: /", "/", ""},
		{"2.2.1 groups merge", lamp + "Disallow: /a\nUser-agent: B\nDisallow: /b\nUser-agent: C\n" + lamp + "Disallow: /c\nAllow: /a/1", "/b /a/1", "/a /c"},
		{"2.2.1 a named group replaces *", "User-agent: *\nDisallow: /a\n" + lamp + "Disallow: /b", "/a", "/b"},
		{"2.2.1 so does an empty one", "User-agent: *\nDisallow: /\n" + lamp, "/", ""},
		{"2.2.1 * otherwise", "User-agent: *\nDisallow: /a", "/b", "/a"},
		{"2.2.2 rules above any group", "Disallow: /\n" + lamp + "Disallow: /a", "/", "/a"},
		{"2.2.2 the longest wins", lamp + "Allow: /a/b\nDisallow: /a\nDisallow: /a/b/c", "/a/b /a/bc", "/a /a/b/c"},
		{"2.2.2 Allow wins a tie", lamp + "Disallow: /a\nAllow: /a\nAllow: /*b\nDisallow: /xb", "/a /xb", ""},
		{"2.2.2 the query counts", lamp + "Disallow: /a?b=", "/a /a?c", "/a?b=1"},
		{"2.2.2 robots.txt is allowed", lamp + "Disallow: /", "/robots.txt", "/robots.txt2"},
		{"2.2.2 escapes", lamp + "Disallow: /%7ea\nDisallow: /é\nDisallow: /b%2fc", "/b/c", "/~a /%7Ea /%c3%a9 /é /b%2Fc"},
		{"2.2.3 star", lamp + "Disallow: /a*b*c\nDisallow: *.gif", "/acb /gif", "/abc /a/b/c/d /x.gif?y"},
		{"2.2.3 dollar", lamp + "Disallow: /*.gif$\nDisallow: /$\nDisallow: /a$b", "/x.gif?y /a", "/ /x.gif /.gif.gif /a$b"},
		{"2.2.3 literal star and dollar", lamp + "Disallow: /a%2Ab\nDisallow: /c%24", "/axb /c", "/a*b /a%2ab /c$ /c%24d"},
		{"2.2.3 comments", lamp + "# Disallow: /a\nDisallow: /b# c", "/a", "/b"},
		{"2.2.4 other records", lamp + "Sitemap: /s\nComment: c\nColour: red\nUser-agent: B\nDisallow: /b", "/a", "/b"},
	})
}

func TestGoogleExtensions(t *testing.T) {
	runAccess(t, []accessCase{
		{"misspellings", "useragent: LampBot\nDissalow: /a\ndisallowed: /b", "/", "/a /b"},
		{"no colon", "User-agent LampBot\nDisallow /a\nDisallow /b c", "/b", "/a"},
		{"index page", lamp + "Disallow: /\nAllow: /x/index.html", "/x/ /x/index.html", "/x/y /x"},
		{"words after *", "User-agent: * and all\nDisallow: /", "", "/"},
		{"broken byte order mark", "\xef\xbb" + lamp + "Disallow: /", "", "/"},
	})
}

func TestOwnReadings(t *testing.T) {
	runAccess(t, []accessCase{
		{"a space is %20", lamp + "Disallow: /a b", "/a", "/a%20b"},
		{"past 500 KiB", lamp + strings.Repeat("# filler\n", 60_000) + "Disallow: /a", "/", "/a"},
	})
}

func TestLinesThatSpeakToAGroupEndItsNames(t *testing.T) {
	for _, line := range []string{
		"Crawl-delay: 5", "Noindex: /a", "Noindex:", "Content-Signal: ai-train=no", "content-usage: train-ai=n",
		"Clean-param: ref", "Request-rate: 1/5", "Visit-time: 0100-0500", "HOST : a.test", "License: https://a.test/l",
	} {
		file := mustParse(t, lamp+line+"\nUser-agent: B\nDisallow: /")
		if !file.Allowed("LampBot", "/a") || file.Allowed("B", "/a") {
			t.Errorf("%q does not separate the groups", line)
		}
		if mustParse(t, lamp+line+"\nDisallow: /").Allowed("LampBot", "/a") {
			t.Errorf("%q cuts off the rule below it", line)
		}
	}
}

func TestName(t *testing.T) {
	for value, want := range map[string]string{
		"MJ12bot": "MJ12bot", "Sogou web spider/4.0": "Sogou web spider", "Wget*": "Wget", "Brightbot 1.0": "Brightbot",
		"WebCopier v.2.2": "WebCopier", "archive.org_bot": "archive.org_bot", "008": "008", "A, B": "A",
		"Baiduspider+(+http://x)": "Baiduspider", "Acme 3D": "Acme 3D", "*": "*", "*bot": "", "": "",
	} {
		if got := Name(value); got != want {
			t.Errorf("Name(%q) = %q, want %q", value, got, want)
		}
	}
}

func TestWaysOfSaving(t *testing.T) {
	const clean = "User-agent: LampBot\nDisallow: /é\nAllow: /é/b\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":  "\ufeff" + clean,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no-break spaces":  strings.ReplaceAll(clean, " ", "\u00a0"),
		"stray spaces":     strings.NewReplacer("\n", " \t\n  ", ":", " : ").Replace(clean),
		"no final newline": strings.TrimSpace(clean),
	} {
		group := mustParse(t, text).Group("lampbot")
		if group == nil || group.Match("/é/a") != (Rule{Disallow, "/é", 2}) || group.Match("/é/b") != (Rule{Allow, "/é/b", 3}) {
			t.Errorf("%s: read otherwise than the clean file", name)
		}
	}
}

func TestOtherLinesAreKept(t *testing.T) {
	file := mustParse(t, "Sitemap: https://a.test/s.xml\n"+lamp+"Crawl-delay: soon\nCrawl-delay: 0.5\nNoindex: /n\n"+lamp+"Crawl-delay: 9")
	if got := file.Sitemaps(); !slices.Equal(got, []string{"https://a.test/s.xml"}) {
		t.Errorf("Sitemaps = %q", got)
	}
	if delay, line := file.Group("LampBot").CrawlDelay(); delay != time.Second/2 || line != 4 {
		t.Errorf("CrawlDelay = %v on line %d", delay, line)
	}
	if len(slices.Collect(file.Noindexed("/n/1"))) != 1 || len(slices.Collect(file.Noindexed("/m"))) != 0 {
		t.Error("Noindexed does not follow the Noindex line")
	}
}

func TestDelayValues(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"10": 10 * time.Second, ".25": time.Second / 4, "99999999999999999999": 30 * 24 * time.Hour,
		"": 0, "-1": 0, "NaN": 0, "inf": 0, "1e3": 0, "5s": 0, "0,5": 0,
	} {
		if got, ok := syntax.ParseDelay(value); got != want || ok != (want > 0) {
			t.Errorf("syntax.ParseDelay(%q) = %v, %t", value, got, ok)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	mustParse(t, strings.Repeat("#", MaxSize))
	if _, err := Parse(strings.Repeat("#", MaxSize+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestIsHTML(t *testing.T) {
	for text, want := range map[string]bool{
		"\n<!DOCTYPE html><p>Not found": true,
		"<h1>Oops</h1>":                 true,
		"<html><script>\nuserAgent: ua,\nallowFullscreen: true\n</script>": true,
		"<html><pre>\nUser-agent: *\nDisallow:\n</pre>":                    false,
		"<!doctype html>\nUser-agent: A\nDisallow: /":                      false,
		"<br />\n<b>Notice</b>\nUser-agent: A\nCrawl-delay: 1":             false,
		"":         false,
		"# <html>": false,
	} {
		if mustParse(t, text).IsHTML() != want {
			t.Errorf("IsHTML(%q) = %t", text, !want)
		}
	}
}

func TestIsForeign(t *testing.T) {
	for text, want := range map[string]bool{
		"Under maintenance": true, `{"error": "down"}`: true, "U\x00s\x00e\x00r\x00": true,
		"Error: /robots.txt not found": true, "https://a.test/robots.txt": true, "GET /": true, "Agent: A\nDeny: /": false,
		"": false, "# none\n\n": false, "Content-Signal: ai-train=no": false, "hello\nSitemap: /s": false,
	} {
		if mustParse(t, text).IsForeign() != want {
			t.Errorf("IsForeign(%q) = %t", text, !want)
		}
	}
}

func TestRulesLongerThanALabel(t *testing.T) {
	long := strings.Repeat("ab", 40_000)
	file := mustParse(t, lamp+"Disallow: /"+long+"\nDisallow: /x*"+long+"*y$")
	for target, want := range map[string]bool{"/" + long: false, "/" + long[:70_000]: true, "/x-" + long + "-y": false, "/x-" + long: true} {
		if file.Allowed("LampBot", target) != want {
			t.Errorf("Allowed(%.20q...) = %t", target, !want)
		}
	}
}

func TestIsNormalKnowsEveryByte(t *testing.T) {
	for c := range 256 {
		for at := range 20 {
			target := []byte(strings.Repeat("!~", 10))
			target[at] = byte(c)
			for _, s := range []string{string(target), string(target[:at+1])} {
				if isNormal(s) != (classes[c] < escaped) {
					t.Fatalf("isNormal(%q) = %t", s, isNormal(s))
				}
			}
		}
	}
}

func TestLookupsDoNotAllocate(t *testing.T) {
	file := mustParse(t, lamp+"Noindex: /n\n"+numbered("Disallow: /%d/*.pdf\n", 1000)+"Disallow: /*?*sort=")
	for _, target := range []string{"/7/a.pdf", "/7/%C3%A9.pdf", "/a?b&sort=c"} {
		denied := false
		n := testing.AllocsPerRun(10, func() {
			denied = !file.Allowed("LAMPBOT", target)
			for range file.Noindexed(target) {
				t.Error("a Noindex rule matches", target)
			}
		})
		if n > 0 || !denied {
			t.Errorf("%s: %v allocations, denied %t", target, n, denied)
		}
	}
}
