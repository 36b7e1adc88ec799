package render

// This file has the sentences that the page and the terminal share.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/accesslog"
	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// All times are shown in UTC, which is also the zone of the logs and the JSON.
func dateTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func itemText(item stats.Item) string {
	if item.Line == 0 {
		return item.Text
	}
	return fmt.Sprintf("%s (line %d)", item.Text, item.Line)
}

func purpose(b stats.Bot) string { return cmp.Or(b.Purpose, b.Kind.String()) }

func hostName(host string) string { return cmp.Or(host, "(no host)") }

func span(r *stats.Report) string {
	if r.From.IsZero() {
		return ""
	}
	return fmt.Sprintf(" from %s to %s UTC", dateTime(r.From), dateTime(r.To))
}

// amounts joins those of bytes and backend time that are known.
func amounts(bytes int64, backend time.Duration) string {
	if backend == 0 {
		return size(bytes)
	}
	return size(bytes) + " and " + duration(backend) + " of backend time"
}

// A share is a number, and what is true of so many requests.
type share struct {
	requests int64
	words    string
}

// shares joins those that are not zero.
func shares(all ...share) string {
	var parts []string
	for _, s := range all {
		if s.requests > 0 {
			parts = append(parts, comma(s.requests)+" "+s.words)
		}
	}
	return strings.Join(parts, ", ")
}

// refusals says why bots were refused, or returns "".
func refusals(bots stats.Usage) string {
	others := bots.Refused - bots.Denied() - bots.Limited() - bots.Throttled // Only a log has them.
	return shares(share{bots.Denied(), "by a rule"}, share{bots.Limited(), "over Crawl-delay"}, share{bots.Throttled, "by the throttle"}, share{others, "by the site"})
}

// checks says what became of browsers on disallowed pages, or returns "".
func checks(c stats.Checks) string {
	return shares(share{c.WouldChallenge, "not checked"}, share{c.Shown, "got the check"}, share{c.Passed, "passed it"}, share{c.Admitted, "had a pass"})
}

// accuracy says which figures of a report are not exact.
func accuracy(r *stats.Report) (notes []string) {
	if r.Sampled {
		notes = append(notes, "Requests came so fast that only a sample was measured. The counts of browsers, bots and refusals are exact, and all other figures are estimates.")
	}
	if r.Approximate {
		notes = append(notes, "There were too many names, URLs, networks or headers to keep them all, so counts in the lists may be low.")
	}
	return notes
}

// auditNotes says what the figures of an audit leave out or rest on.
func auditNotes(r *audit.Report) (notes []string) {
	if r.NoHeader == r.Requests {
		notes = append(notes, "No request has a User-Agent, so no bot can be told. Does the log's format leave the header out?")
	}
	if len(r.Robots) == 0 {
		notes = append(notes, "The site is taken to have no robots.txt. If it has one, give it with --robots, or the advice may replace it.")
	}
	if len(r.SharedFile) > 0 {
		notes = append(notes, fmt.Sprintf("One file was used for %s (%s). If they have different files, give each with --robots HOST=FILE.",
			count(len(r.SharedFile), "host"), some(r.SharedFile)))
	}
	if r.OtherHosts > 0 {
		notes = append(notes, "Left out "+count(r.OtherHosts, "request")+" for other hosts.")
	}
	if r.OtherTimes > 0 {
		notes = append(notes, "Left out "+count(r.OtherTimes, "request")+" from other times.")
	}
	if r.CutByJournal > 0 {
		notes = append(notes, "Lost "+count(r.CutByJournal, "line")+": "+accesslog.JournalHint+".")
	}
	if first := r.FirstSkipped; first != nil {
		notes = append(notes, fmt.Sprintf("Skipped %s. The first is %s:%d: %s", count(r.Skipped, "unreadable line"), first.File, first.Line, first.Text))
	}
	if r.NoTime > 0 {
		notes = append(notes, "No time could be read for "+count(r.NoTime, "request")+". They are counted, but not in the chart or the dates.")
	}
	if r.GuessedPages > 0 {
		notes = append(notes, "The log has no request headers, so what challenge would check is a guess from the URLs.")
	}
	return notes
}

// siteWarnings returns the warnings about a running site, such as a source that fails.
func siteWarnings(site *stats.SiteStatus) (warnings []string) {
	if site.HasNoFile() && site.Blocked > 0 {
		warnings = append(warnings, "This site has no robots.txt, so only block is enforced.")
	} else if site.HasNoFile() {
		warnings = append(warnings, "This site has no robots.txt, so nothing is enforced.")
	}
	if site.DryRun {
		warnings = append(warnings, "This is a dry run: requests are counted, but none is refused or made to wait.")
	}
	if site.FailingSources > 0 {
		warnings = append(warnings, count(site.FailingSources, "source")+" failed to load. The last good copy, if there is one, stays in use.")
	}
	if site.Throttle != nil && site.Throttle.Busy {
		warnings = append(warnings, "The site is busy, and the throttle is holding robots back.")
	}
	if site.Challenge != nil && site.Challenge.BudgetEmpty {
		warnings = append(warnings, "The challenge's automatic budget is empty, so people must press the button. On a busy site, raise automatic.")
	}
	return warnings
}

// siteOptions says what block and challenge do on a site.
func siteOptions(site *stats.SiteStatus) (lines []string) {
	if len(site.Block) > 0 {
		lines = append(lines, fmt.Sprintf("block %s adds %s", strings.Join(site.Block, " "), count(site.Blocked, "name")))
	}
	if c := site.Challenge; c != nil {
		lines = append(lines, fmt.Sprintf("challenge since the start: %s shown, %s passed by script, %s by a click",
			comma(c.Shown), comma(c.PassedByScript), comma(c.PassedByClick)))
	}
	return lines
}

// throttleNote says what the columns of the throttle's rows are about.
func throttleNote(site *stats.SiteStatus) string {
	note := "each row has " + count(site.Throttle.Places, "place")
	if site.DryRun {
		note += "; in a row that had more open at once, some would have waited"
	}
	return note
}

func sourceName(source stats.Source) string {
	name := fmt.Sprintf("%s from %s", source.Role, source.Source)
	if source.For != "" {
		name += " for " + source.For
	}
	if source.Proxied {
		name += " through a proxy"
	}
	return name
}

func sourceContents(source stats.Source) string {
	var parts []string
	switch {
	case source.NoFile:
		parts = []string{"no robots.txt"}
	case source.Loaded.IsZero():
		parts = []string{"not loaded"}
	case source.Role == stats.Rules:
		parts = []string{count(source.Groups, "group"), count(source.Rules, "rule")}
	case source.Role == stats.List:
		parts = []string{count(source.Groups, "name")}
	case source.Role == stats.Ranges:
		parts = []string{count(source.Rules, "range")}
	case source.Role == stats.Keys:
		parts = []string{count(source.Rules, "key")}
	}
	if !source.Loaded.IsZero() {
		parts = append(parts, "loaded "+source.Loaded.UTC().Format(time.DateTime+" MST"))
	}
	if source.Note != "" {
		parts = append(parts, source.Note)
	}
	return strings.Join(parts, ", ")
}

// summary says in a few lines what the figures and charts of the page show.
func summary(r *stats.Report) []string {
	lines := []string{fmt.Sprintf("%s: %s from browsers, %s from bots", count(r.Requests, "request"), comma(r.Browsers), comma(r.ByBots.Requests))}
	if r.Refused > 0 {
		lines = append(lines, fmt.Sprintf("%s refused: %s", comma(r.Refused), refusals(r.ByBots)))
	}
	if r.WouldDeny > 0 {
		lines = append(lines, fmt.Sprintf("%s would be denied, but were served and took %s", comma(r.WouldDeny), amounts(r.WouldDenyBytes, r.WouldDenyBackend)))
	}
	if r.WouldLimit > 0 {
		lines = append(lines, comma(r.WouldLimit)+" would be refused with a 429, but were served")
	}
	if r.Checkable() > 0 {
		lines = append(lines, fmt.Sprintf("Browsers asked for %s: %s", count(r.Checkable(), "disallowed page"), checks(r.Checks)))
	}
	if checked := r.Throttled - r.ByBots.Throttled; checked > 0 {
		lines = append(lines, "The throttle sent "+count(checked, "browser")+" to the check")
	}
	if r.Timed > 0 && len(r.Timeline.Periods) > 0 {
		busiest := slices.MaxFunc(r.Timeline.Periods, func(a, b stats.Period) int {
			return cmp.Or(cmp.Compare(a.Open, b.Open), cmp.Compare(a.Backend, b.Backend))
		})
		lines = append(lines, fmt.Sprintf("An answer took %s on average. At the busiest time, %s UTC, it took %s, with %s open at once",
			duration(mean(r.Backend, r.Timed)), dateTime(busiest.Start), duration(mean(busiest.Backend, busiest.Timed)), count(busiest.Open, "request")))
	}
	return append(lines, accuracy(r)...)
}

func mean(backend time.Duration, requests int64) time.Duration {
	return backend / time.Duration(max(requests, 1))
}
