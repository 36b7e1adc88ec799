// Package caddymodule adapts package guard to Caddy: the robots and
// robots_report handlers, their Caddyfile directives, the placeholders, the
// metrics and the admin API.
package caddymodule

import (
	"net/http"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	_ "github.com/caddyrobots/caddy-robots/caddymodule/cli" // registers the commands
	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/guard"
)

func init() {
	caddy.RegisterModule(new(Handler))
}

// Handler enforces a site's robots.txt: a bot that asks for a URL that the file
// disallows to it gets 403. A browser is never denied.
//
// The rules come from at most one of file, url and text. With none, they are
// whatever the site serves at /robots.txt.
//
// The handler sets these placeholders:
//
// Placeholder | Description
// ------------|------------
// `{http.robots.verdict}` | `allow`, `deny`, `limit` or `challenge`; in a dry run on a site that has `deny pass`, the last three start with `would_`
// `{http.robots.kind}` | `person`, `tool`, `service` or `crawler`
// `{http.robots.bot}` | The client's name
// `{http.robots.group}` | The name of the group that applies to it
// `{http.robots.rule}` | The rule that decided, such as `Disallow: /tmp/`; or `exempt path`, `malformed target`, `impostor` or `throttle`
// `{http.robots.line}` | The line of that rule
// `{http.robots.identity}` | `verified`, `impostor` or `unknown`
type Handler struct {
	// The path of a robots.txt file. An edit applies without a reload.
	File string `json:"file,omitempty"`

	// The http or https URL of a robots.txt file.
	URL string `json:"url,omitempty"`

	// The text of a robots.txt file.
	Text string `json:"text,omitempty"`

	// How often to fetch again. Default: 10s for the site's own file, and 1h
	// for a URL of rules, a block list, address ranges or keys. The catalogue's
	// own lists and keys are always fetched every 6h.
	Refresh caddy.Duration `json:"refresh,omitempty"`

	// What to add `Disallow: /` for: `ai`, a purpose such as `seo` or
	// `ai-training`, a bot's name, or the path or URL of a list in robots.txt format.
	Block []string `json:"block,omitempty"`

	// Leave /robots.txt to the site. By default the handler answers there
	// when file, url, text or block is set. It cannot be used with block.
	ServeOff bool `json:"serve_off,omitempty"`

	// Decide, log and count, but change no response.
	DryRun bool `json:"dry_run,omitempty"`

	// Requests that are never denied, limited or challenged. A request needs
	// to match only one of the sets.
	ExceptRaw caddyhttp.RawMatcherSets `json:"except,omitempty" caddy:"namespace=http.matchers"`

	// Whom the `*` group applies to: `crawlers` (default), `bots` for everything
	// that is not a browser, or `none`.
	Wildcard enforce.Wildcard `json:"wildcard,omitempty"`

	// More names to treat as crawlers. A name that browsers send is refused.
	Crawlers []string `json:"crawlers,omitempty"`

	// How to deny: `respond` (default) writes the answer, `error` hands it to
	// the error routes, and `pass` only sets the placeholders.
	Deny guard.DenyMode `json:"deny,omitempty"`

	// Turn the file's Noindex lines into X-Robots-Tag headers.
	Noindex bool `json:"noindex,omitempty"`

	// Check browsers on the pages that the `*` group disallows.
	Challenge *Challenge `json:"challenge,omitempty"`

	// How many requests each kind of robot may have at the site at once: a quarter
	// to a half of what the app can work on at once. With challenge, browsers that
	// have no pass are one such kind. There is no default.
	Throttle *int `json:"throttle,omitempty"`

	// Answer 429 to a crawler that is faster than its Crawl-delay.
	CrawlDelay *CrawlDelay `json:"crawl_delay,omitempty"`

	// Check that a crawler is who it says.
	Verify *Verify `json:"verify,omitempty"`

	app      *App
	guard    *guard.Guard
	logger   *zap.Logger
	position position // App.locateHandlers sets it.
}

// CaddyModule returns the Caddy module information.
func (*Handler) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{
		ID:  "http.handlers.robots",
		New: func() caddy.Module { return new(Handler) },
	}
}

// Provision checks the options and reads the local files. A source that cannot
// be read is logged, and is no reason to keep the site from starting.
func (h *Handler) Provision(ctx caddy.Context) (err error) {
	if err := h.expandPlaceholders(); err != nil {
		return err
	}
	if err := h.check(); err != nil {
		return err
	}
	h.app, err = appOf(ctx)
	if err != nil {
		return err
	}
	config, err := h.config(ctx)
	if err != nil {
		return err
	}
	h.logger = ctx.Logger()
	h.guard, err = h.app.shared.NewGuard(config, h.logger)
	if err != nil {
		return err
	}
	h.app.handlers = append(h.app.handlers, h)
	return nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request, next caddyhttp.Handler) error {
	in, isSent := h.input(r)
	if !isSent {
		return next.ServeHTTP(w, r)
	}
	result := h.guard.Check(&in)
	h.setPlaceholders(r, &result)
	return h.guard.Respond(w, &in, &result, next)
}

// Interface guards
var (
	_ caddy.Provisioner           = (*Handler)(nil)
	_ caddyhttp.MiddlewareHandler = (*Handler)(nil)
)
