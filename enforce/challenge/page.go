package challenge

import (
	_ "embed"
	"html"
	"regexp"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/csp"
)

//go:embed page.js
var scriptSource string

var pageScript = regexp.MustCompile(`(?m)^\s*(//.*\s*)*`).ReplaceAllString(scriptSource, "")

// These have no form-action, which would stop a redirect to a login on another host.
var (
	ownPolicy = "default-src 'none'; base-uri 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; " +
		"script-src " + csp.Hash(pageScript)

	// A sandbox has an origin of its own, so what it sends is cross-site, as the request was.
	outsidePolicy = ownPolicy + "; sandbox allow-scripts allow-forms allow-downloads"
)

// A Page is the check page. Its template runs at load, so showing it cannot fail.
type Page struct {
	texts map[pageData][]string // each cut around its slots
	size  int                   // of the longest
}

// A form is what one check page says.
type form struct {
	by        actor
	why       Reason
	site      string
	back      string
	isOutside bool
}

type filledPage struct {
	body   []byte
	policy string
}

func (p *Page) fill(f form) filledPage {
	policy, referrer, flags := ownPolicy, "same-origin", ""
	if f.isOutside {
		policy, referrer, flags = outsidePolicy, "no-referrer", " data-outside"
	}
	if f.by == script {
		flags += " data-automatic"
	}
	// A meta element, unlike a header, holds against one that a proxy adds.
	field := `<meta name="referrer" content="` + referrer + `">` +
		`<input type="hidden" id="` + markerName + `" name="` + markerName + `" value="` + asText(formMarker(f.back)) + `"` + flags + `>`

	pieces, site := p.texts[pageData{Automatic: f.by == script, Busy: f.why == Busy}], asText(f.site)
	body := make([]byte, 0, p.size+len(field)+len(pieces)*len(site))
	for _, piece := range pieces {
		switch piece {
		case fieldSlot:
			piece = field
		case siteSlot:
			piece = site
		}
		body = append(body, piece...)
	}
	return filledPage{body, policy}
}

// asText also escapes the brace, on which Caddy's templates would act.
func asText(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "{", "&#123;")
}
