package bench

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	catalogued "github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/robots"
)

// longest is Caddy's default limit on a request's target and headers together.
const longest = 16 << 10

// oddEnding is read in every way there is, and each reading is matched.
const oddEnding = "/a//../%3A|b%2Fc/../d/."

func fill(start, repeated string) string {
	return (start + strings.Repeat(repeated, longest/len(repeated)+1))[:longest]
}

// hostileTargets returns URLs that get past as many of a group's stars as
// they can, without matching, and then keep them all searching.
func hostileTargets(group *robots.Group, ending string) []string {
	var starts []string
	nearMisses := "/"
	for rule := range group.Rules() {
		literals := strings.Split(strings.TrimSuffix(rule.Pattern, "$"), "*")
		if last := literals[len(literals)-1]; len(literals) > 1 && last != "" {
			starts = append(starts, literals[0])
			nearMisses += strings.Join(literals[1:len(literals)-1], "") + last[:len(last)-1] + "~"
		}
	}
	var targets []string
	for i := 0; i < len(starts); i += 1 + len(starts)/8 {
		for _, repeated := range []string{nearMisses, "/", "/e", "&=-"} {
			target := fill("/"+strings.TrimLeft(starts[i], "/")+nearMisses, repeated)
			if ending == "" {
				target = strings.NewReplacer("//", "/~", "/.", "/~", "%", "~", "|", "~").Replace(target)
			} else {
				target = strings.ReplaceAll(target, "?", "&")[:longest-len(ending)] + ending
			}
			targets = append(targets, target)
		}
	}
	return targets
}

// BenchmarkWorstRealFile searches the files for the slowest decision, and times that.
func BenchmarkWorstRealFile(b *testing.B) {
	b.Run("plain", func(b *testing.B) { timeWorst(b, "") })
	b.Run("odd", func(b *testing.B) { timeWorst(b, oddEnding) })
}

func timeWorst(b *testing.B, ending string) {
	var worst struct {
		took         time.Duration
		policy       enforce.Policy
		host, target string
	}
	for host, text := range data().files {
		policy := enforce.Policy{File: must(robots.Parse(text))}
		group := policy.File.Group(robots.Wildcard)
		if group == nil {
			continue
		}
		for _, target := range hostileTargets(group, ending) {
			took := time.Hour
			for range 3 {
				start := time.Now()
				denies(policy, unnamedHeader, target)
				took = min(took, time.Since(start))
			}
			if took > worst.took {
				worst.took, worst.policy, worst.host, worst.target = took, policy, host, target
			}
		}
	}
	for b.Loop() {
		denies(worst.policy, unnamedHeader, worst.target)
	}
	b.Logf("%s, %.60s ... %s", worst.host, worst.target, worst.target[longest-30:])
}

// A costlyFile repeats a format, and has a URL that makes it do the most work.
type costlyFile struct{ name, head, format, target string }

var costlyFiles = []costlyFile{
	{"one-name-in-many-groups", "", "User-agent: " + unnamed + "\nUser-agent: b%d\nDisallow: /*x%[1]d-\n", numbered("x%d", 10_000)},
	{"noindex-under-many-names", "", "User-agent: b%d\nNoindex: /*x%[1]d\n", numbered("x%d", 10_000)},
	{"noindex-all-match", "", "User-agent: b%d\nNoindex: /\n", "a"},
	{"stars-that-branch", wildcard, "Disallow: /*%04d*aaaaaaaab\nDisallow: /*%04[1]d*aaaaaaaac\n", numbered("%04d", 1200) + fill("", "a")},
	{"stars-with-one-literal", wildcard, "Disallow: /*%04d*" + strings.Repeat("a", 70) + "b\n", numbered("%04d", 1200) + fill("", "a")},
	{"stars-with-short-literals", wildcard, "Disallow: /*%04d*" + strings.Repeat("a", 28) + "ba\n", numbered("%04d", 1200) + fill("", "a")},
	{"chains-of-stars", wildcard, "Disallow: /*%04d" + strings.Repeat("*a", 500) + "*!\n", numbered("%04d", 1200) + fill("", "a")},
	{"allow-and-disallow", wildcard, "Allow: /*%%2F*%d*\nDisallow: /*b/*%[1]d\n", numbered("%d", 10_000)},
	{"groups-without-rules", "", "User-agent: crawler%d\nHost: a\n", "a"},
	{"short-groups", wildcard + numbered("Disallow: /%d\n", 20), "User-agent:%x\nDisallow:*\n", "a"},
	{"lines-with-mistakes", wildcard, "x%x:\n", "a"},
}

const wildcard = "User-agent: *\n"

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// repeatUpTo repeats a format with rising numbers, for as long as the text fits in size.
func repeatUpTo(size int, head, format string) string {
	text := []byte(head)
	for i := 0; ; i++ {
		longer := fmt.Appendf(text, format, i)
		if len(longer) > size {
			return string(text)
		}
		text = longer
	}
}

// BenchmarkWorstFile times all that a request asks of a file that is made to be
// costly, with a URL that has every other reading. It also times loading the file.
func BenchmarkWorstFile(b *testing.B) {
	for _, c := range costlyFiles {
		for _, size := range []int{838_000, robots.MaxSize} {
			b.Run(fmt.Sprintf("%s/%dKB", c.name, size/1000), func(b *testing.B) {
				text := repeatUpTo(size, c.head, c.format)
				policy := enforce.Policy{File: must(robots.Parse(text))}
				target := fill("/", c.target)[:longest-len(oddEnding)] + oddEnding
				b.Run("request", func(b *testing.B) {
					for b.Loop() {
						denies(policy, unnamedHeader, target)
						enforce.RobotsTags(policy.File, target)
					}
				})
				b.Run("parse", func(b *testing.B) { parseAll(b, [][]byte{[]byte(text)}, parse) })
				b.Run("lint", func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						catalogued.Lint(policy.File)
					}
				})
			})
		}
	}
}

func BenchmarkWorstHeader(b *testing.B) {
	policy := enforce.Policy{File: must(robots.Parse(data().list))}
	for name, repeated := range map[string]string{"words": "a ", "hyphens": "Googlebot-", "comments": "(a;", "bots": "aBot/1 ", "urls": "+http://a.b "} {
		header := fill(browser+" ", repeated)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				denies(policy, header, "/")
			}
		})
	}
}

// BenchmarkWorstSignature sends three forged signatures for the slowest key that
// a directory may have, beside a plain request to the same site.
func BenchmarkWorstSignature(b *testing.B) {
	modulus, forgery := bytes.Repeat([]byte{0xc5}, 4096/8), bytes.Repeat([]byte{0x5c}, 4096/8)
	key := fmt.Sprintf(`{"kid":"k","kty":"RSA","e":"AQAB","n":%q}`, base64.RawURLEncoding.EncodeToString(modulus))
	directives := "robots " + tempFile(b, rules) + " {\nverify {\nbuiltin off\nproxy none\nimpostors deny\nkeys LampBot https://lamp.example " + tempFile(b, key) + "\n}\n}"
	forged := func(asker) http.Header {
		header := http.Header{"Signature-Agent": {`"https://lamp.example"`}}
		for _, label := range []string{"a", "b", "c"} {
			header.Add("Signature-Input", label+`=("@authority" "signature-agent");created=1;expires=9999999999;keyid="k";tag="web-bot-auth"`)
			header.Add("Signature", label+"=:"+base64.StdEncoding.EncodeToString(forgery)+":")
		}
		return header
	}
	for _, s := range []setup{
		{name: "plain", directives: directives, agent: browser, status: 200},
		{name: "forged", directives: directives, agent: browser, status: 403, header: forged},
	} {
		b.Run(s.name, func(b *testing.B) {
			ask := loadSetup(b, s)
			for b.Loop() {
				if !ask() {
					b.Fatalf("the status is not %d", s.status)
				}
			}
		})
	}
}

// BenchmarkLargestFile parses files of the largest size that is read.
func BenchmarkLargestFile(b *testing.B) {
	for name, format := range map[string]string{"paths": "Disallow: /%x/\n", "stars": "Allow:*%x*a*\n", "groups": "User-agent:%x\nAllow:/\n"} {
		text := []byte("User-agent: *\n")
		for i := uint32(0); len(text) < robots.MaxSize-100; i++ {
			text = fmt.Appendf(text, format, i*2654435761)
		}
		b.Run(name, func(b *testing.B) {
			parseAll(b, [][]byte{text}, parse)
		})
	}
}
