package caddymodule

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/internal/guard"
	"github.com/caddyrobots/caddy-robots/internal/render"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

func init() {
	caddy.RegisterModule(new(Report))
	httpcaddyfile.RegisterHandlerDirective("robots_report", func(h httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
		report := new(Report)
		return report, report.UnmarshalCaddyfile(h.Dispenser)
	})
	// That is after the logins and encode, and before a catch-all handle block.
	httpcaddyfile.RegisterDirectiveOrder("robots_report", httpcaddyfile.Before, "templates")
}

// Report serves a page about who is on its site now, what that costs, and which
// rule to add. With `?format=json` it serves the same data as JSON.
//
// The page shows addresses, so it is only for a user whom Caddy has authenticated.
type Report struct {
	// Answer anyone who reaches this handler. This is for a route that is guarded
	// in another way, such as by forward_auth.
	NoLogin bool `json:"no_login,omitempty"`

	app  *App
	site string // App.locateHandlers sets it.
}

// CaddyModule returns the Caddy module information.
func (*Report) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{
		ID:  "http.handlers.robots_report",
		New: func() caddy.Module { return new(Report) },
	}
}

// Provision sets up the handler.
func (rep *Report) Provision(ctx caddy.Context) (err error) {
	rep.app, err = appOf(ctx)
	return err
}

const (
	needsLogin = "This report shows visitors' addresses, so it needs a login. Put basic_auth before robots_report, for the same path.\n" +
		"If the path is guarded in another way, such as by forward_auth, add no_login to robots_report."
	needsHandler = "There is nothing to report: this site block has no robots directive of its own. One in a named route is reported by caddy robots status."
)

func (rep *Report) ServeHTTP(w http.ResponseWriter, r *http.Request, _ caddyhttp.Handler) error {
	guard.DoNotCount(r) // An open page asks every few seconds.
	guard.ForbidCaching(w.Header())
	user, _ := r.Context().Value(caddy.ReplacerCtxKey).(*caddy.Replacer).GetString("http.auth.user.id")
	if user == "" && !rep.NoLogin {
		http.Error(w, needsLogin, http.StatusForbidden)
		return nil
	}
	rep.app.locateHandlers()
	if rep.site == "" || len(rep.app.status(rep.site)) == 0 {
		http.Error(w, needsHandler, http.StatusNotFound)
		return nil
	}
	return rep.app.serveReport(w, r, rep.site)
}

// status returns the state of one site, or of all for "". A nil App has none.
func (a *App) status(site string, spans ...stats.Span) []stats.SiteStatus {
	if a == nil {
		return []stats.SiteStatus{}
	}
	a.locateHandlers()
	return a.shared.Status(site, time.Now(), spans...)
}

func (a *App) serveReport(w http.ResponseWriter, r *http.Request, site string) error {
	query := r.URL.Query()
	switch {
	case query.Get("format") == "json" || strings.HasPrefix(r.Header.Get("Accept"), "application/json"):
		return a.serveStatus(w, site)
	case query.Get("span") == "day":
		return a.servePage(w, site, stats.Day)
	default:
		return a.servePage(w, site, stats.Hour)
	}
}

func (a *App) serveStatus(w http.ResponseWriter, site string) error {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(stats.Status{Sites: a.status(site, stats.Hour, stats.Day)})
}

func (a *App) servePage(w http.ResponseWriter, site string, span stats.Span) error {
	var page bytes.Buffer
	if err := render.LivePage(&page, a.status(site, span), span); err != nil {
		return err
	}
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", render.ContentSecurityPolicy())
	// A templates handler around this one would run a client's text that has these braces.
	_, err := w.Write(bytes.ReplaceAll(page.Bytes(), []byte("{{"), []byte("&#123;&#123;")))
	return err
}

// UnmarshalCaddyfile sets up the handler from Caddyfile tokens. Syntax:
//
//	robots_report [<matcher>] [no_login]
func (rep *Report) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next() // consume directive name
	args := d.RemainingArgs()
	rep.NoLogin = len(args) == 1 && args[0] == "no_login"
	hasBlock := d.NextBlock(0)
	if len(args) > 0 && !rep.NoLogin || hasBlock {
		return d.Err("wrong arguments; expected: robots_report [<matcher>] [no_login]")
	}
	return nil
}

// Interface guards
var (
	_ caddy.Provisioner           = (*Report)(nil)
	_ caddyhttp.MiddlewareHandler = (*Report)(nil)
	_ caddyfile.Unmarshaler       = (*Report)(nil)
)
