package caddymodule

// A request that the module makes up must not count in the health checks of
// reverse_proxy, or one slow /robots.txt would take a whole pool down. The proxy
// has no switch for that. But it counts failures and open requests on the
// upstream that its selection policy returns, so the policy is wrapped.

import (
	"net/http"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp/intercept"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp/reverseproxy"

	"github.com/caddyrobots/caddy-robots/internal/sitefile"
)

// uncountedSelection gives a made-up request a stand-in for the chosen upstream,
// with counts that no one reads.
type uncountedSelection struct{ reverseproxy.Selector }

func (s uncountedSelection) Select(pool reverseproxy.UpstreamPool, r *http.Request, w http.ResponseWriter) *reverseproxy.Upstream {
	chosen := s.Selector.Select(pool, r, w)
	if chosen == nil || !sitefile.IsMadeUp(r) {
		return chosen
	}
	return &reverseproxy.Upstream{Dial: chosen.Dial, Host: new(reverseproxy.Host)}
}

// wrapProxiesOf must not run while the server answers requests.
func wrapProxiesOf(server *caddyhttp.Server) {
	wrapProxies(server.Routes)
	wrapErrorProxies(server.Errors)
	for _, route := range server.NamedRoutes {
		wrapProxies(caddyhttp.RouteList{*route})
	}
}

func wrapProxies(routes caddyhttp.RouteList) {
	for _, route := range routes {
		for _, handler := range route.Handlers {
			switch handler := handler.(type) {
			case *caddyhttp.Subroute:
				wrapProxies(handler.Routes)
				wrapErrorProxies(handler.Errors)
			case *intercept.Intercept:
				wrapResponseProxies(handler.HandleResponse)
			case *reverseproxy.Handler:
				wrapResponseProxies(handler.HandleResponse)
				wrapProxy(handler)
			}
		}
	}
}

func wrapErrorProxies(errors *caddyhttp.HTTPErrorConfig) {
	if errors != nil {
		wrapProxies(errors.Routes)
	}
}

func wrapResponseProxies(handlers []caddyhttp.ResponseHandler) {
	for _, handler := range handlers {
		wrapProxies(handler.Routes)
	}
}

func wrapProxy(proxy *reverseproxy.Handler) {
	if proxy.CB == nil && (proxy.HealthChecks == nil || proxy.HealthChecks.Passive == nil) {
		return
	}
	// Caddy does not let a module hold up an HTTP/3 connection. With only one pointer
	// changed, a request on one sees the old policy or the new, never half of each.
	balancing := *proxy.LoadBalancing
	balancing.SelectionPolicy = uncountedSelection{balancing.SelectionPolicy}
	proxy.LoadBalancing = &balancing
}
