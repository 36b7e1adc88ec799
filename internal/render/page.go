package render

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/csp"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// pagePolicy lets only the page's own style and script run, and lets it fetch only itself.
var pagePolicy = "default-src 'none'; style-src " + csp.Hash(pageStyle) + "; script-src " + csp.Hash(pageScript) +
	"; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"

// ContentSecurityPolicy returns the header to send with [LivePage].
func ContentSecurityPolicy() string { return pagePolicy + "; frame-ancestors 'self'" }

// pageTemplate is parsed on demand, as every Caddy with this module would pay for it.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"policy": func() string { return pagePolicy },
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(pageScript) },

		"printable": safetext.Printable,
		"count":     count[int64],
		"comma":     comma[int64],
		"size":      size,
		"duration":  duration,
		"percent":   percent,
		"amounts":   amounts,
		"yesNo":     yesNo,
		"length":    func(percent float64) string { return strconv.FormatFloat(percent, 'f', 2, 64) + "%" },

		"span": span, "purpose": purpose, "itemText": itemText, "backend": backend, "proof": proof,
		"checks": checks, "refusals": refusals, "accuracy": accuracy, "outcome": outcome,
		"explain": explain, "wholeDirective": wholeDirective, "pasteOf": pasteOf,
		"sourceName": sourceName, "sourceContents": sourceContents, "siteOptions": siteOptions, "throttleNote": throttleNote,
	}).Parse(pageSource))
})

// A page is what the template draws.
type page struct {
	Title, Subject string
	Live, Day      bool
	Main           *section  // the only site or host, or the sum of a log's hosts
	Parts          []section // the sites or hosts, if there are several
}

const auditTitle = "robots.txt audit"

// AuditPage writes a report as one HTML page that loads nothing else.
func AuditPage(w io.Writer, r *audit.Report) error {
	p := page{Title: auditTitle, Subject: strings.Join(r.Robots, ", ")}
	p.Main = &section{Report: &r.Report, Warnings: auditNotes(r), IsSum: len(r.Hosts) > 0}
	for _, host := range r.Hosts {
		p.Parts = append(p.Parts, section{Name: hostName(host.Host), Robots: host.Robots, Report: host.Report})
	}
	return p.write(w)
}

// IsAuditPage reports whether a file starts as one that [AuditPage] wrote.
func IsAuditPage(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(file, 1024)) // What cannot be read is no such page.
	return bytes.HasPrefix(start, []byte("<!doctype html>")) && bytes.Contains(start, []byte("<title>"+auditTitle+"</title>"))
}

// LivePage writes the page of some running sites for one span. The page fetches itself again every few seconds.
func LivePage(w io.Writer, sites []stats.SiteStatus, span stats.Span) error {
	p := page{Title: "Robots report", Live: true, Day: span == stats.Day}
	for i := range sites {
		p.Parts = append(p.Parts, liveSection(&sites[i], span))
	}
	if len(sites) == 1 {
		p.Main, p.Parts, p.Subject = &p.Parts[0], nil, sites[0].Name
	}
	return p.write(w)
}

func (p *page) write(w io.Writer) error {
	arrange(p.Parts)
	return pageTemplate().Execute(w, p)
}
