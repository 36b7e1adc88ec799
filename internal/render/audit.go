package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// A terminal shows this much. The page and JSON have more.
const (
	tableRows     = 25
	tablePatterns = 10
	tableTraffic  = 5
	detailedBots  = 5
	detailedHosts = 5
)

// Audit writes a report for a terminal.
func Audit(w io.Writer, r *audit.Report) {
	if !r.From.IsZero() {
		fmt.Fprintf(w, "Requests%s\n", span(&r.Report))
	}
	writeLines(w, summary(&r.Report))
	writeLines(w, auditNotes(r))
	if len(r.Hosts) == 0 {
		writeDetails(w, &r.Report)
		return
	}

	fmt.Fprintln(w)
	table := NewTable(w, "HOST", "ROBOTS.TXT", "REQUESTS", "BY BOTS", "WOULD DENY", "WOULD CHALLENGE")
	for _, h := range r.Hosts[:min(len(r.Hosts), tableRows)] {
		table.Row(hostName(h.Host), h.Robots, humanize.Comma(h.Requests), humanize.Comma(h.ByBots.Requests), humanize.Comma(h.WouldDeny), humanize.Comma(h.WouldChallenge))
	}
	table.Flush()
	writeMore(w, len(r.Hosts)-tableRows)
	for _, h := range r.Hosts[:min(len(r.Hosts), detailedHosts)] {
		fmt.Fprintf(w, "\n== %s ==\n", Printable(hostName(h.Host)))
		writeLines(w, summary(h.Report))
		writeDetails(w, h.Report)
	}
	if len(r.Hosts) > detailedHosts {
		fmt.Fprintln(w, "\nFor the details of another host, use --host, --json or --html.")
	}
}

func writeLines(w io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, Printable(line))
	}
}

// summary says in a few lines what the figures and charts of the page show.
func summary(r *stats.Report) []string {
	lines := []string{fmt.Sprintf("%s: %s from browsers, %s from bots", Count(r.Requests, "request"), humanize.Comma(r.Browsers), humanize.Comma(r.ByBots.Requests))}
	if r.Refused > 0 {
		lines = append(lines, fmt.Sprintf("%s refused: %s", humanize.Comma(r.Refused), refusals(r.ByBots)))
	}
	if r.WouldDeny > 0 {
		lines = append(lines, fmt.Sprintf("%s would be denied, but were served and took %s", humanize.Comma(r.WouldDeny), amounts(r.WouldDenyBytes, r.WouldDenyBackend)))
	}
	if r.WouldLimit > 0 {
		lines = append(lines, humanize.Comma(r.WouldLimit)+" would be refused with a 429, but were served")
	}
	if r.Checkable() > 0 {
		lines = append(lines, fmt.Sprintf("Browsers asked for %s: %s", Count(r.Checkable(), "disallowed page"), checks(r.Checks)))
	}
	if checked := r.Throttled - r.ByBots.Throttled; checked > 0 {
		lines = append(lines, "The throttle sent "+Count(checked, "browser")+" to the check")
	}
	if r.Timed > 0 && len(r.Timeline.Periods) > 0 {
		busiest := slices.MaxFunc(r.Timeline.Periods, func(a, b stats.Period) int {
			return cmp.Or(cmp.Compare(a.Open, b.Open), cmp.Compare(a.Backend, b.Backend))
		})
		lines = append(lines, fmt.Sprintf("An answer took %s on average. At the busiest time, %s UTC, it took %s, with %s open at once",
			duration(mean(r.Backend, r.Timed)), dateTime(busiest.Start), duration(mean(busiest.Backend, busiest.Timed)), Count(busiest.Open, "request")))
	}
	return append(lines, accuracy(r)...)
}

func mean(backend time.Duration, requests int64) time.Duration {
	return backend / time.Duration(max(requests, 1))
}

func writeDetails(w io.Writer, r *stats.Report) {
	writePatterns(w, r.Patterns)
	writeBots(w, r.Bots)
	for _, b := range r.Bots[:min(len(r.Bots), detailedBots)] {
		if b.ToDeny > 0 {
			fmt.Fprintf(w, "\nThe rules against %s\n", Printable(b.Name))
			for _, rule := range b.Rules {
				fmt.Fprintf(w, "%10s  %s\n", humanize.Comma(rule.Requests), Printable(itemText(rule)))
			}
		}
	}
	for _, table := range (section{Report: r}).TrafficTables() {
		writeTraffic(w, table)
	}
	writeAdvice(w, r.Advice, newSitePastes(r.Advice))
}

func writePatterns(w io.Writer, patterns []stats.Pattern) {
	fmt.Fprintln(w)
	table := NewTable(w, "URL PATTERN", "REQUESTS", "FROM BROWSERS", "REFUSED", "WOULD DENY", "BYTES", "BACKEND")
	for _, p := range patterns[:min(len(patterns), tablePatterns)] {
		table.Row(p.Text, humanize.Comma(p.Requests), humanize.Comma(p.Browsers), humanize.Comma(p.Refused), humanize.Comma(p.WouldDeny), size(p.Bytes), backend(p.Backend))
	}
	table.Flush()
}

func writeBots(w io.Writer, bots []stats.Bot) {
	if len(bots) == 0 {
		return
	}
	fmt.Fprintln(w)
	table := NewTable(w, "BOT", "OPERATOR", "PURPOSE", "GROUP", "REQUESTS", "REFUSED", "WOULD DENY", "BYTES", "BACKEND", "READ ROBOTS.TXT")
	for _, b := range slices.SortedFunc(slices.Values(bots), stats.Busiest)[:min(len(bots), tableRows)] {
		table.Row(b.Name, b.Operator, purpose(b), b.Group, humanize.Comma(b.Requests), humanize.Comma(b.Refused), humanize.Comma(b.WouldDeny),
			size(b.Bytes), backend(b.Backend), yesNo(b.FetchedRobots))
	}
	table.Flush()
	writeMore(w, len(bots)-tableRows)
}

func writeTraffic(w io.Writer, t trafficTable) {
	if len(t.Rows) == 0 {
		return
	}
	fmt.Fprintln(w)
	table := NewTable(w, "REQUESTS", "BACKEND", strings.ToUpper(t.Title))
	for _, row := range t.Rows[:min(len(t.Rows), tableTraffic)] {
		table.Row(humanize.Comma(row.Requests), backend(row.Backend), row.Text)
	}
	table.Flush()
}

// backend returns "" for a time that is not known, or that no request took.
func backend(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return duration(d)
}

func writeMore(w io.Writer, more int) {
	if more > 0 {
		fmt.Fprintf(w, "and %s more; --json and --html have them\n", humanize.Comma(int64(more)))
	}
}
