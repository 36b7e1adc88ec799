package caddymodule

import (
	"context"
	"net"
	"sync"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce/pace"
	"github.com/caddyrobots/caddy-robots/internal/guard"
)

func init() {
	caddy.RegisterModule(new(App))
}

const appID = "robots"

// App is what the robots handlers of one configuration have in common. The
// first handler creates it, and it has no options.
//
// Unlike a handler, an app is started, so validating a configuration fetches,
// watches and stores nothing.
type App struct {
	ctx      caddy.Context
	shared   *guard.Shared
	servers  map[string]*caddyhttp.Server
	handlers []*Handler
	stores   map[string]*pace.Remote // by their JSON

	located sync.Once
}

// CaddyModule returns the Caddy module information.
func (*App) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{
		ID:  appID,
		New: func() caddy.Module { return new(App) },
	}
}

// Provision takes over from the configuration that is running, if there is one.
func (a *App) Provision(ctx caddy.Context) error {
	var previous *guard.Shared
	if running := runningApp(); running != nil {
		previous = running.shared
	}
	a.ctx, a.stores = ctx, map[string]*pace.Remote{}
	a.shared = guard.NewShared(ctx.Context, ctx.Storage(), previous)

	if app, err := ctx.AppIfConfigured("http"); err == nil {
		a.servers = app.(*caddyhttp.App).Servers
	}
	// A request may come to a proxy without passing a robots handler, so each connection waits.
	for _, server := range a.servers {
		server.RegisterConnContext(func(ctx context.Context, _ net.Conn) context.Context {
			a.locateHandlers()
			return ctx
		})
	}
	return nil
}

// Start follows the sources until the configuration's context ends.
func (a *App) Start() error {
	a.locateHandlers()
	a.shared.Start()
	return a.ctx.GetMetricsRegistry().Register(collector{a})
}

// Stop does nothing, because all work ends with the configuration's context.
func (*App) Stop() error { return nil }

// appOf returns the app of a configuration, and creates it if need be.
func appOf(ctx caddy.Context) (*App, error) {
	app, err := ctx.App(appID)
	if err != nil {
		return nil, err
	}
	return app.(*App), nil
}

// runningApp returns the app of the configuration that is in force, or nil.
func runningApp() *App {
	app, err := caddy.ActiveContext().AppIfConfigured(appID)
	if err != nil {
		return nil
	}
	return app.(*App)
}

// Interface guards
var (
	_ caddy.App         = (*App)(nil)
	_ caddy.Provisioner = (*App)(nil)
)
