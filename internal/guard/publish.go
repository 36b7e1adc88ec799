package guard

import (
	"net/http"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

// robotsTxt returns what answers a request for /robots.txt.
func (g *Guard) robotsTxt(r enforce.Request, isBlocked bool, site caddyhttp.Handler) caddyhttp.Handler {
	if g.learner != nil {
		reader, id := g.caller(&r), g.identify(&r)
		g.learner.NoteRead(&reader, sitefile.AudienceOf(&id, false))
	}
	switch {
	case g.publisher == nil || g.isURLFetch(r.HTTP):
		return site
	case g.fixedFile() == nil && g.judge.Blocker.Blocklist() == nil:
		return uncached(site) // The site's answer only stands in until the source has loaded.
	}
	return caddyhttp.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) error {
		if isServed := g.serveFixedFile(w, r.HTTP); isServed {
			return nil
		}
		if isServed := g.publisher.ServeSite(w, new(g.caller(&r)), g.blockGroup(), isBlocked); isServed {
			return nil
		}
		return site.ServeHTTP(w, r.HTTP)
	})
}

// serveFixedFile writes nothing, and reports false, if there is no such file.
func (g *Guard) serveFixedFile(w http.ResponseWriter, r *http.Request) bool {
	file := g.fixedFile()
	if file == nil {
		return false
	}
	g.publisher.Serve(w, r, file.Text(), g.judge.Blocker.Blocklist())
	return true
}

func (g *Guard) blockGroup() sitefile.Block {
	return sitefile.Block{Option: g.block, List: g.judge.Blocker.Blocklist()}
}

// fixedFile returns that of the file, url or text option, or nil if there is none yet.
func (g *Guard) fixedFile() *robots.File {
	if g.rules == nil {
		return nil
	}
	return g.rules.Value()
}

// isURLFetch reports whether the url option has led back to this handler.
func (g *Guard) isURLFetch(r *http.Request) bool {
	if g.rules == nil {
		return false
	}
	url, isURL := g.rules.Source.(*source.URL)
	return isURL && url.Sent(r)
}
