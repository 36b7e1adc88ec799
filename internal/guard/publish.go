package guard

import (
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

// robotsTxt returns what answers a request for /robots.txt.
func (g *Guard) robotsTxt(r Request, isBlocked bool, site caddyhttp.Handler) caddyhttp.Handler {
	if g.learner != nil {
		reader, id := g.caller(&r), g.identify(&r)
		g.learner.NoteRead(&reader, sitefile.AudienceOf(&id, false))
	}
	switch {
	case g.publisher == nil || g.isOwnFetch(r.HTTP):
		return site
	case g.fixedFile() == nil && g.judge.Blocker.Blocklist() == nil:
		return uncached(site) // The site's answer only stands in until the source has loaded.
	}
	return caddyhttp.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) error {
		if done := g.publish(w, &r, isBlocked); done {
			return nil
		}
		return site.ServeHTTP(w, r.HTTP)
	})
}

// fixedFile returns that of the file, url or text option, or nil if there is none yet.
func (g *Guard) fixedFile() *robots.File {
	if g.rules == nil {
		return nil
	}
	return g.rules.Value()
}

// isOwnFetch reports whether the url option has led back to this handler.
func (g *Guard) isOwnFetch(r *http.Request) bool {
	if g.rules == nil {
		return false
	}
	url, isURL := g.rules.Source.(*source.URL)
	return isURL && url.Sent(r)
}

// publish answers a request for /robots.txt with what is enforced. If it returns
// false it has written nothing, and the site must answer.
func (g *Guard) publish(w http.ResponseWriter, r *Request, isBlocked bool) bool {
	block := g.judge.Blocker.Blocklist()
	if file := g.fixedFile(); file != nil {
		g.publisher.Serve(w, r.HTTP, file.Text(), block)
		return true
	}
	reader := g.caller(r)
	_, query, _ := strings.Cut(r.Target, "?")
	return g.publisher.ServeSite(w, &reader, query, sitefile.Block{Option: g.block, List: block}, isBlocked)
}

// CheckOwn is Check for a request that a guard has sent to its own site, which is not judged.
func (g *Guard) CheckOwn(r *Request) Result {
	id := g.identify(r)
	excepted := g.config.Except != nil && g.config.Except(r.HTTP)
	return Result{Decision: enforce.Decision{Kind: id.Kind, Bot: id.Name()}, isBlocked: !excepted && g.judge.Blocker.Blocklist().Names(&id)}
}

// RespondOwn is Respond for such a request. It is not counted, but must get what this guard publishes.
func (g *Guard) RespondOwn(w http.ResponseWriter, r *Request, result *Result, site caddyhttp.Handler) error {
	if g.publisher == nil || !r.readsRules() {
		return site.ServeHTTP(w, r.HTTP)
	}
	block := g.judge.Blocker.Blocklist()
	if file := g.fixedFile(); file != nil {
		g.publisher.Serve(w, r.HTTP, file.Text(), block)
		return nil
	}
	if g.block != "" {
		sitefile.AddBlock(r.HTTP, sitefile.Block{Option: g.block, List: block}, result.isBlocked)
	}
	return site.ServeHTTP(w, r.HTTP)
}
