package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// Status writes the state of a running Caddy for a terminal.
func Status(w io.Writer, status stats.Status) {
	if len(status.Sites) == 0 {
		fmt.Fprintln(w, "No site has a robots handler.")
	}
	for i := range status.Sites {
		if i > 0 {
			fmt.Fprintln(w)
		}
		writeSite(w, &status.Sites[i])
	}
}

func writeSite(w io.Writer, site *stats.SiteStatus) {
	fmt.Fprintln(w, safetext.Printable(site.Name))
	for _, source := range site.Sources {
		fmt.Fprintf(w, "  %s: %s\n", safetext.Printable(sourceName(source)), safetext.Printable(sourceContents(source)))
		if source.Error != "" {
			fmt.Fprintf(w, "    error: %s\n", safetext.Printable(source.Error))
		}
	}
	if site.MoreHosts > 0 {
		fmt.Fprintf(w, "  and the files of %s\n", count(site.MoreHosts, "more host"))
	}
	writeLines(w, "  ", siteOptions(site)...)
	writeLines(w, "  ", siteWarnings(site)...)
	if site.Throttle != nil {
		writeThrottle(w, site)
	}
	if len(site.Decisions) > 0 {
		fmt.Fprintln(w, "\n  Since the start:")
		writeDecisions(w, site.Decisions)
	}
	if site.Hour != nil && site.Hour.Requests > 0 {
		writeHour(w, site.Hour)
	}
	if site.Brief {
		fmt.Fprintln(w, "  For its details, use --site.")
	}
}

func writeThrottle(w io.Writer, site *stats.SiteStatus) {
	fmt.Fprintf(w, "\n  The throttle (%s):\n", throttleNote(site))
	table := NewTable(w, "  ROW", "OPEN", "WAITING", "MOST OPEN AT ONCE", "GOT NO PLACE")
	for _, row := range site.Throttle.Rows {
		table.Row("  "+row.Row, comma(row.Open), comma(row.Waiting), comma(row.MostOpen), comma(row.Refused))
	}
	table.Flush()
}

func writeDecisions(w io.Writer, counts []stats.Count) {
	table := NewTable(w, "  BOT", "VERDICT", "REQUESTS")
	for _, c := range counts {
		bot, verdict := "  "+c.Bot, c.Verdict.String()
		if c.Impostor {
			bot += " (impostor)"
		}
		if c.DryRun {
			verdict += " (dry run)"
		}
		table.Row(bot, verdict, comma(c.Requests))
	}
	table.Flush()
}

func writeHour(w io.Writer, r *stats.Report) {
	fmt.Fprintf(w, "\n  Since %s UTC:\n", dateTime(r.From))
	writeLines(w, "  ", summary(r)...)
	writeBusiest(w, "bots", slices.SortedFunc(slices.Values(r.Bots), stats.Busiest), func(b stats.Bot) (string, int64) { return b.Name, b.Requests })
	writeBusiest(w, "networks", r.Networks, func(n stats.Network) (string, int64) { return n.Prefix.String(), n.Requests })
	writeBusiest(w, "browser's header", r.Headers[:min(len(r.Headers), 1)], func(h stats.Header) (string, int64) { return h.Text, h.Requests })
	if len(r.Patterns) > 0 {
		p := r.Patterns[0]
		fmt.Fprintf(w, "  The costliest URLs: %s (%s, %s)\n", safetext.Printable(p.Text), count(p.Requests, "request"), amounts(p.Bytes, p.Backend))
	}
	writeAdvice(w, r.Advice, insideDirective(r.Advice))
}

func writeBusiest[R any](w io.Writer, what string, rows []R, read func(R) (name string, requests int64)) {
	var names []string
	for _, row := range rows[:min(len(rows), detailedBots)] {
		name, requests := read(row)
		names = append(names, fmt.Sprintf("%s (%s)", safetext.Printable(name), comma(requests)))
	}
	if len(names) > 0 {
		fmt.Fprintf(w, "  The busiest %s: %s\n", what, strings.Join(names, ", "))
	}
}
