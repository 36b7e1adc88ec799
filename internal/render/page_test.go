package render

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/robots"
)

const hostile = "<img src=x>\"'\x1b[2J\u202e"

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// hostileSite has that text wherever a client, a file or a backend can put it.
func hostileSite() stats.SiteStatus {
	live := stats.NewLive(now)
	for range 20 {
		event := stats.Event{Time: now, Method: "GET", Target: "/" + hostile + "?" + hostile + "=1"}
		event.Sample = stats.Sample{Weight: 1, URL: stats.ReadURL(event.Target), UserAgent: hostile}
		live.Add(&event)
		event.Decision = enforce.Decision{
			Verdict: enforce.Deny, Kind: agent.Crawler, Choice: enforce.ByName, Bot: hostile, Group: hostile,
			Rule: robots.Rule{Effect: robots.Disallow, Pattern: hostile, Line: 2},
		}
		live.Add(&event)
	}
	return stats.SiteStatus{
		Name: hostile, Block: []string{hostile}, Decisions: live.Totals().Decisions,
		Sources: []stats.Source{{Role: stats.Rules, Source: hostile, Error: hostile, Note: hostile, For: hostile}},
		Hour:    live.Report(now, stats.Hour, stats.Setup{}),
	}
}

func livePage(t *testing.T, span stats.Span, sites ...stats.SiteStatus) string {
	t.Helper()
	var page strings.Builder
	if err := LivePage(&page, sites, span); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	site := hostileSite()
	for _, page := range []string{livePage(t, stats.Hour, site), livePage(t, stats.Hour, site, site)} {
		contains(t, page, `<b>&lt;img src=x&gt;&#34;&#39;\x1b[2J\u202e</b>`)
		if strings.Contains(page, "<img") || strings.ContainsAny(page, "\x1b\u202e") {
			t.Errorf("the page has raw text:\n%s", page)
		}
	}
	var terminal strings.Builder
	Status(&terminal, stats.Status{Sites: []stats.SiteStatus{site}})
	if strings.ContainsAny(terminal.String(), "\x1b\u202e") {
		t.Errorf("the terminal got %q", terminal.String())
	}
}

func TestPagesWithLittleToShow(t *testing.T) {
	contains(t, livePage(t, stats.Hour), "No site has")
	empty := stats.SiteStatus{Name: "a.test", Day: stats.NewLive(now).Report(now.Add(time.Minute), stats.Day, stats.Setup{})}
	contains(t, livePage(t, stats.Day, empty), "No requests have come", "from 2026-03-01 12:00 to 2026-03-01 12:01 UTC", `href="?span=day" aria-current`)
}

func TestManySitesMakeASmallPage(t *testing.T) {
	sites := make([]stats.SiteStatus, 1000)
	for i := range sites {
		sites[i] = hostileSite()
		sites[i].Name = fmt.Sprint("site", i, ".test")
	}
	page := livePage(t, stats.Hour, sites...)
	if len(page) > 1e6 || !strings.Contains(page, "site999.test") {
		t.Errorf("the page has %d bytes, or lacks the last site", len(page))
	}
}

func TestPolicyFitsThePage(t *testing.T) {
	inline := regexp.MustCompile(`(?s)<(?:style|script)>(.*?)</(?:style|script)>`).FindAllStringSubmatch(livePage(t, stats.Hour), -1)
	if len(inline) != 2 {
		t.Fatalf("%d styles and scripts", len(inline))
	}
	for _, match := range inline {
		sum := sha256.Sum256([]byte(match[1]))
		contains(t, ContentSecurityPolicy(), base64.StdEncoding.EncodeToString(sum[:]))
	}
}

func TestIsAuditPage(t *testing.T) {
	var page strings.Builder
	if err := AuditPage(&page, new(audit.Report)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		page.String(): true,
		"<!doctype html>\n<title>My site</title>":         false,
		"<134>Jan 2 GET /<title>robots.txt audit</title>": false,
	} {
		if IsAuditPage(strings.NewReader(text)) != want {
			t.Errorf("%.60q: want %t", text, want)
		}
	}
}

func TestStatusSaysWhatIsEnforced(t *testing.T) {
	noFile := stats.Source{Role: stats.Rules, Source: "http://a.test/robots.txt", NoFile: true, Loaded: now, Note: "the answer was 401"}
	file := stats.Source{Role: stats.Rules, Source: "http://a.test/robots.txt", For: "Googlebot", Loaded: now, Groups: 1, Rules: 2}
	hour := &stats.Report{Sums: stats.Sums{Usage: stats.Usage{Requests: 30}}, Advice: []stats.Advice{{Kind: stats.AddBlock, Place: stats.InDirective, Lines: []string{"block seo"}, Bots: []string{"AhrefsBot"}, Cost: stats.Cost{Requests: 12}}}}
	for _, c := range []struct {
		site        stats.SiteStatus
		says, omits string
	}{
		{stats.SiteStatus{Sources: []stats.Source{noFile}}, "no robots.txt, so nothing is enforced", "only block"},
		{stats.SiteStatus{Sources: []stats.Source{noFile}, Block: []string{"ai"}, Blocked: 90}, "block ai adds 90 names\n  This site has no robots.txt, so only block is enforced", "nothing"},
		{stats.SiteStatus{Sources: []stats.Source{noFile, file}}, "for Googlebot: 1 group, 2 rules", "enforced"},
		{stats.SiteStatus{Sources: []stats.Source{{Role: stats.Keys, Loaded: now, Rules: 3}}}, "3 keys", "enforced"},
		{stats.SiteStatus{Challenge: &stats.ChallengeStatus{Challenges: stats.Challenges{Shown: 5, PassedByScript: 3, PassedByClick: 1}}}, "5 shown, 3 passed by script, 1 by a click", "budget"},
		{stats.SiteStatus{Challenge: &stats.ChallengeStatus{BudgetEmpty: true}}, "budget is empty", "Since"},
		{stats.SiteStatus{Hour: hour}, "stopped 12 requests, which took 0 B.\n\nAdd inside the robots directive:\n\n    block seo\n", "Since the start"},
	} {
		var terminal strings.Builder
		Status(&terminal, stats.Status{Sites: []stats.SiteStatus{c.site}})
		if got := terminal.String(); !strings.Contains(got, c.says) || strings.Contains(got, c.omits) {
			t.Errorf("want %q and no %q in:\n%s", c.says, c.omits, got)
		}
	}
}
