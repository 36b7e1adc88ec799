package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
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
	writeLines(w, "", summary(&r.Report)...)
	writeLines(w, "", auditNotes(r)...)
	if len(r.Hosts) == 0 {
		writeDetails(w, &r.Report)
		return
	}

	fmt.Fprintln(w)
	table := NewTable(w, "HOST", "ROBOTS.TXT", "REQUESTS", "BY BOTS", "WOULD DENY", "WOULD CHALLENGE")
	for _, h := range r.Hosts[:min(len(r.Hosts), tableRows)] {
		table.Row(hostName(h.Host), h.Robots, comma(h.Requests), comma(h.ByBots.Requests), comma(h.WouldDeny), comma(h.WouldChallenge))
	}
	table.Flush()
	writeMore(w, len(r.Hosts)-tableRows)
	for _, h := range r.Hosts[:min(len(r.Hosts), detailedHosts)] {
		fmt.Fprintf(w, "\n== %s ==\n", safetext.Printable(hostName(h.Host)))
		writeLines(w, "", summary(h.Report)...)
		writeDetails(w, h.Report)
	}
	if len(r.Hosts) > detailedHosts {
		fmt.Fprintln(w, "\nFor the details of another host, use --host, --json or --html.")
	}
}

func writeDetails(w io.Writer, r *stats.Report) {
	writePatterns(w, r.Patterns)
	writeBots(w, r.Bots)
	for _, b := range r.Bots[:min(len(r.Bots), detailedBots)] {
		if b.ToDeny > 0 {
			fmt.Fprintf(w, "\nThe rules against %s\n", safetext.Printable(b.Name))
			for _, rule := range b.Rules {
				fmt.Fprintf(w, "%10s  %s\n", comma(rule.Requests), safetext.Printable(itemText(rule)))
			}
		}
	}
	for _, table := range (section{Report: r}).TrafficTables() {
		writeTraffic(w, table)
	}
	writeAdvice(w, r.Advice, wholeDirective(r.Advice))
}

func writePatterns(w io.Writer, patterns []stats.Pattern) {
	fmt.Fprintln(w)
	table := NewTable(w, "URL PATTERN", "REQUESTS", "FROM BROWSERS", "REFUSED", "WOULD DENY", "BYTES", "BACKEND")
	for _, p := range patterns[:min(len(patterns), tablePatterns)] {
		table.Row(p.Text, comma(p.Requests), comma(p.Browsers), comma(p.Refused), comma(p.WouldDeny), size(p.Bytes), backend(p.Backend))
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
		table.Row(b.Name, b.Operator, purpose(b), b.Group, comma(b.Requests), comma(b.Refused), comma(b.WouldDeny),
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
		table.Row(comma(row.Requests), backend(row.Backend), row.Text)
	}
	table.Flush()
}

func writeMore(w io.Writer, more int) {
	if more > 0 {
		fmt.Fprintf(w, "and %s more; --json and --html have them\n", comma(more))
	}
}
