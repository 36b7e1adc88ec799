package caddymodule

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// input turns Caddy's request into the guard's. It reports false for one that
// no client has sent: an error route sees a request for the second time, and a
// template's httpInclude copies the client's headers but has no target.
func (h *Handler) input(r *http.Request) (enforce.Request, bool) {
	h.app.locateHandlers()
	ctx, position := r.Context(), &h.position
	sent := ctx.Value(caddyhttp.OriginalRequestCtxKey).(http.Request)
	if sent.RequestURI == "" || !position.isFirst && ctx.Value(caddyhttp.ErrorCtxKey) != nil {
		return enforce.Request{}, false
	}
	// Only a handler that is nested in another handler's routes does not know its server.
	server, bind := position.server, position.bind
	if server == nil {
		server = ctx.Value(caddyhttp.ServerCtxKey).(*caddyhttp.Server)
		bind = bindOf(server)
	}

	in := enforce.Request{HTTP: r, Method: sent.Method, Target: sent.RequestURI, IsFirst: position.isFirst, Server: server, Time: time.Now()}
	vars := ctx.Value(caddyhttp.VarsCtxKey).(map[string]any)
	in.ClientIP, _ = vars[caddyhttp.ClientIPVarKey].(string)
	in.Trusted, _ = vars[caddyhttp.TrustedProxyVarKey].(bool)
	in.Origin = enforce.OriginOf(r, enforce.Listener{Bind: bind, Port: localPort(ctx)}, in.Trusted)
	in.Named = position.hosts[in.Origin.Host]
	return in, true
}

// localPort returns the listener's port, as the client chooses the one in a Host header.
func localPort(ctx context.Context) int {
	switch addr := ctx.Value(http.LocalAddrContextKey).(type) {
	case *net.TCPAddr:
		return addr.Port
	case *net.UDPAddr:
		return addr.Port
	default:
		return 0
	}
}
