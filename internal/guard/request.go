package guard

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Request is all that a decision needs.
type Request struct {
	// HTTP gives the headers, the host, the connection and the context.
	HTTP *http.Request

	// Method and Target are what the client sent, whatever has been rewritten since.
	Method, Target string

	Origin   enforce.Origin
	Named    bool   // the configuration names the host, so no client has made it up
	ClientIP string // as far as proxies are trusted; it is no address on a Unix socket
	Trusted  bool   // the peer is a trusted proxy
	IsFirst  bool   // no handler before the guard can change its response
	Time     time.Time

	// Server is the whole server that the request came to, which has the site's own file.
	Server http.Handler
}

// OriginOf returns the origin of a request.
func OriginOf(r *http.Request, listener enforce.Listener, trusted bool) enforce.Origin {
	host, _ := sitefile.SplitHost(r.Host)
	host = host[:min(len(host), sitefile.MaxHostLength+1)] // A longer one is no real host's.

	origin := enforce.Origin{Listener: listener, HTTPS: r.TLS != nil, Host: strings.ToLower(host)}
	if trusted && !origin.HTTPS {
		scheme, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
		origin.HTTPS = strings.EqualFold(scheme, "https")
	}
	return origin
}

func (r *Request) readsRules() bool {
	return enforce.IsRead(r.Method) && enforce.PathOf(r.Target) == robots.Path
}

// addr returns the zero Addr for a client that has none.
func (r *Request) addr() netip.Addr {
	addr, _ := netip.ParseAddr(r.ClientIP)
	return addr
}

func (r *Request) peer() netip.Addr {
	peer, _ := netip.ParseAddrPort(r.HTTP.RemoteAddr)
	return peer.Addr()
}
