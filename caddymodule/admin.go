package caddymodule

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/caddyserver/caddy/v2"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

func init() {
	caddy.RegisterModule(adminAPI{})
}

// adminAPI serves the state of all robots handlers: as JSON at /robots/status,
// and as a page at /robots/report. With ?site=NAME, each has only that site.
type adminAPI struct{}

// CaddyModule returns the Caddy module information.
func (adminAPI) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{
		ID:  "admin.api.robots",
		New: func() caddy.Module { return new(adminAPI) },
	}
}

// Routes returns the endpoints.
func (adminAPI) Routes() []caddy.AdminRoute {
	return []caddy.AdminRoute{
		{Pattern: stats.StatusPath, Handler: caddy.AdminHandlerFunc(serveAdmin)},
		{Pattern: "/robots/report", Handler: caddy.AdminHandlerFunc(serveAdmin)},
	}
}

func serveAdmin(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodGet {
		return caddy.APIError{HTTPStatus: http.StatusMethodNotAllowed, Err: errors.New("method not allowed")}
	}
	// After a failed reload this module belongs to the configuration that was
	// refused, so it must not keep its own context.
	app, site := runningApp(), r.URL.Query().Get("site")
	if site != "" && len(app.status(site)) == 0 {
		return caddy.APIError{HTTPStatus: http.StatusNotFound, Err: fmt.Errorf("no site with a robots handler is called %q", site)}
	}
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path == stats.StatusPath {
		return app.serveStatus(w, site)
	}
	return app.serveReport(w, r, site)
}

// Interface guard
var _ caddy.AdminRouter = adminAPI{}
