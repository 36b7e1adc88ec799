package enforce

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/caddyrobots/caddy-robots/robots"
)

// A Request is what a client has sent, and the way by which it has come.
type Request struct {
	// HTTP gives the headers, the host, the connection and the context.
	HTTP *http.Request

	// Method and Target are what the client sent, whatever has been rewritten since.
	Method, Target string

	Origin   Origin
	Named    bool   // the configuration names the host, so no client has made it up
	ClientIP string // as far as proxies are trusted; it is no address on a Unix socket
	Trusted  bool   // the peer is a trusted proxy
	IsFirst  bool   // no earlier handler can change the response
	Time     time.Time

	// Server is the whole server that the request came to, which has the site's own file.
	Server http.Handler
}

// Header is [http.Header.Get] for a name that is already canonical, which is quicker.
func (r *Request) Header(name string) string {
	if values := r.HTTP.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Has reports whether the request has the header of a canonical name, even an empty one.
func (r *Request) Has(name string) bool { return r.HTTP.Header[name] != nil }

// Addr returns the client's address, or the zero Addr if it has none.
func (r *Request) Addr() netip.Addr {
	addr, _ := netip.ParseAddr(r.ClientIP)
	return addr
}

// Peer returns the address of the other end of the connection, or the zero Addr.
func (r *Request) Peer() netip.Addr {
	peer, _ := netip.ParseAddrPort(r.HTTP.RemoteAddr)
	return peer.Addr()
}

// ReadsRules reports whether it is a GET or HEAD of /robots.txt.
func (r *Request) ReadsRules() bool { return IsRead(r.Method) && PathOf(r.Target) == robots.Path }
