package render

import (
	"cmp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// These keep a page small enough to send every few seconds.
const (
	pageRows      = 200 // of each table
	partRows      = 30  // where there are several sites or hosts
	detailedParts = 30  // sites or hosts that have more than a row
)

// A section is the part of a page that is about one site or host.
type section struct {
	*stats.Report
	Name     string
	Robots   string            // the file of a log's host
	Site     *stats.SiteStatus // nil in an audit
	Warnings []string

	IsSum   bool // of several hosts, so it has no advice or patterns
	IsPart  bool
	IsBrief bool // it is only a row in the table of all
}

func liveSection(site *stats.SiteStatus, span stats.Span) section {
	return section{Report: site.Report(span), Name: site.Name, Site: site, Warnings: siteWarnings(site), IsBrief: site.Brief}
}

// arrange puts the busiest parts first.
func arrange(parts []section) {
	slices.SortStableFunc(parts, func(a, b section) int { return cmp.Compare(b.Requests, a.Requests) })
	for i := range parts {
		parts[i].IsPart = true
		parts[i].IsBrief = parts[i].IsBrief || i >= detailedParts
	}
}

// The methods are for the template.

func (s section) Charts() []*chart { return chartsOf(s.Report) }

// OfBrowsers returns what browsers have cost, and how many the throttle has checked.
func (s section) OfBrowsers() stats.Usage {
	return stats.Usage{Bytes: s.Bytes - s.ByBots.Bytes, Backend: s.Backend - s.ByBots.Backend, Throttled: s.Throttled - s.ByBots.Throttled}
}

// ShowsRefused is false where nothing was enforced, as in a dry run.
func (s section) ShowsRefused() bool { return s.Refused > 0 || s.WouldRefuse() == 0 }

func (s section) rows() int {
	if s.IsPart {
		return partRows
	}
	return pageRows
}

// TopBots returns the bots to list, the busiest first.
func (s section) TopBots() []stats.Bot {
	return slices.SortedFunc(slices.Values(s.Bots), stats.Busiest)[:min(len(s.Bots), s.rows())]
}

func (s section) TopPatterns() []stats.Pattern { return s.Patterns[:min(len(s.Patterns), s.rows())] }

// A trafficTable lists networks or headers.
type trafficTable struct {
	section
	Title, Heading, Note string
	Rows                 []stats.Header
}

func (s section) TrafficTables() []trafficTable {
	var networks []stats.Header
	for _, n := range s.Networks {
		networks = append(networks, stats.Header{Text: n.Prefix.String(), Traffic: n.Traffic})
	}
	return []trafficTable{
		{s, "Networks", "Network", "the busiest, with bots and browsers", networks},
		{s, "Browsers' headers", "User-Agent", "one that stands out is often a fleet of scrapers", s.Headers},
	}
}

// Share returns some requests in percent of all.
func (s section) Share(requests int64) float64 {
	return min(100*float64(requests)/float64(s.Requests), 100)
}

// PatternShare returns a pattern's part of the backend time, if that is known.
func (s section) PatternShare(p stats.Pattern) float64 {
	if s.Backend > 0 {
		return 100 * float64(p.Backend) / float64(s.Backend)
	}
	return s.Share(p.Requests)
}

// IsHere reports whether a bot has come in the last minute.
func (s section) IsHere(b stats.Bot) bool { return s.Site != nil && s.To.Sub(b.LastSeen) < time.Minute }

func (s section) LastSeen(b stats.Bot) string {
	if s.Site == nil {
		return dateTime(b.LastSeen) + " UTC"
	}
	return humanize.RelTime(b.LastSeen, s.To, "ago", "ago")
}

// outcome says what became of a bot's requests for one item, or returns "" if the rules allow them.
func outcome(item stats.Item) string {
	return shares(share{item.Refused, "refused"}, share{item.ToDeny - item.Refused, "would be refused"})
}

// proof says what verify found, or returns "" if it proved nothing.
func proof(b stats.Bot) string {
	switch {
	case b.Impostors == b.Requests:
		return "impostor"
	case b.Impostors > 0:
		return comma(b.Impostors) + " by impostors"
	case b.Verified == b.Requests:
		return "verified"
	case b.Verified > 0:
		return comma(b.Verified) + " verified"
	}
	return ""
}
