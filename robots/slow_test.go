package robots

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// slowMatches is the obvious matcher: a regular expression. It also returns the
// length by which the pattern is ranked.
func slowMatches(pattern, target string) (matches bool, length int) {
	body, anchored := strings.CutSuffix(pattern, "$")
	literals := strings.Split(body, "*")
	length = len(pattern) - len(body) + len(literals) - 1
	for i, literal := range literals {
		length += len(Normalize(literal))
		literals[i] = regexp.QuoteMeta(Normalize(literal))
	}
	expr := "^" + strings.Join(literals, ".*")
	if anchored {
		expr += "$"
	}
	return regexp.MustCompile(expr).MatchString(Normalize(target)), length
}

// slowRules reads a name's rules straight from the lines.
func slowRules(file *File, name string) (rules []Rule) {
	named := 0
	for l := range syntax.Lines(file.text) {
		if l.Field == syntax.UserAgent && file.Group(Name(l.Value)) == file.Group(name) {
			named = l.Block
		}
		if named > 0 && l.Block == named && effectOf(l) != None {
			rules = append(rules, Rule{effectOf(l), l.Value, l.Number})
		}
	}
	return rules
}

// slowMatch tries each rule in turn, in the order of the file.
func slowMatch(rules []Rule, target string) (best Rule, noindexed bool) {
	bestLength := -1
	try := func(rule Rule, pattern string) {
		switch matches, length := slowMatches(pattern, target); {
		case !matches:
		case rule.Effect == Noindex:
			noindexed = true
		case length > bestLength || length == bestLength && rule.Effect == Allow && best.Effect != Allow:
			best, bestLength = rule, length
		}
	}
	for _, rule := range rules {
		try(rule, rule.Pattern)
		if folder := indexPage.FindStringSubmatch(rule.Pattern); folder != nil && rule.Effect == Allow {
			try(rule, folder[1]+"$")
		}
	}
	return best, noindexed
}

var indexPage = regexp.MustCompile(`^(.*/)index\.htm[^/]*$`)

func compareWithSlow(t *testing.T, file *File, target string) {
	t.Helper()
	noindexed := slices.Collect(file.Noindexed(target))
	for group := range file.Groups() {
		rules := slowRules(file, group.Name())
		want, wantNoindex := slowMatch(rules, target)
		if got := group.Match(target); got != want || slices.Contains(noindexed, group) != wantNoindex {
			t.Fatalf("%q for %s: got %+v, want %+v and noindex %t, in\n%s", target, group.Name(), got, want, wantNoindex, file.Text())
		}
		if got := slices.SortedFunc(group.Rules(), func(a, b Rule) int { return a.Line - b.Line }); !slices.Equal(got, rules) {
			t.Fatalf("%s has the rules %v, want %v, in\n%s", group.Name(), got, rules, file.Text())
		}
	}
}

func TestMatchAgreesWithSlow(t *testing.T) {
	random := rand.New(rand.NewPCG(9309, 1))
	// Few pieces, so that rules overlap in every way.
	pieces := []string{"a", "a", "b", "abab", "\x00", "\x1f", "\x7f", "!", "~", "/", "*", "*", "$", "?", "%61", "%2A", "%2f", "é", "%", "/index.html"}
	text := func(most int) string {
		var b strings.Builder
		for range random.IntN(most) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 1000 {
		var b strings.Builder
		blockSize := 1 + random.IntN(6)
		for i := range 1 + random.IntN(14) {
			if i%blockSize == 0 {
				fmt.Fprintf(&b, "User-agent: b%d\nUser-agent: b%d\n", random.IntN(2), random.IntN(5))
			}
			fmt.Fprintf(&b, "%s: %s%s\n", Effect(1+random.IntN(3)), []string{"/", "/", "/*", "*", "*/", ""}[random.IntN(6)], text(6))
		}
		file := mustParse(t, b.String())
		for range 12 {
			compareWithSlow(t, file, "/"+text(10)+[]string{"", " "}[random.IntN(2)])
		}
	}
}

// Backtracking would not finish this.
func TestManyStars(t *testing.T) {
	var text strings.Builder
	text.WriteString(lamp)
	for i := range 40 {
		fmt.Fprintf(&text, "Disallow: /%sb\n", strings.Repeat("*a", i+1))
	}
	group, target := mustParse(t, text.String()).Group("LampBot"), "/"+strings.Repeat("a", 16<<10)
	if miss, hit := group.Match(target), group.Match(target+"b"); miss.Line != 0 || hit.Line != 41 {
		t.Errorf("got lines %d and %d", miss.Line, hit.Line)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nAllow: /a/index.html\nCrawl-delay: 1\nUser-agent: B/1\nNoindex: /%2a", "/a/b")
	f.Add("\xff\xfeU\x00", "/")
	f.Add("useragent x\rdisalow /é*\r\nAllow: **$ # c", "/%c3%a9?")
	f.Add("User-agent: a\nSitemap: /s\nUser-agent: *\nContent-Signal: / ai-train=no, use=full\nContent-Usage: search=y;a\nDisallow: */abcd*e", "x/abcde")
	f.Fuzz(func(t *testing.T, text, target string) {
		if len(text) > 2000 { // the slow matcher's patience
			return
		}
		file := mustParse(t, text)
		compareWithSlow(t, file, "/"+target)
		for _, finding := range file.Lint(Vocabulary{Known: []string{"Googlebot"}, Training: []string{"GPTBot"}}) {
			if finding.Line < 1 || finding.Line > max(file.lines, 1) || strings.ContainsAny(finding.Message, "\r\n\x1b") {
				t.Errorf("finding %+v", finding)
			}
		}
	})
}
