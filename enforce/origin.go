package enforce

import (
	"net/http"
	"strings"
)

// MaxHostLength is that of the longest name in DNS.
const MaxHostLength = 253

// An Origin is what one robots.txt covers. A host that is served on two
// listeners, or by two schemes, can have two files and two allowances.
type Origin struct {
	Listener Listener
	HTTPS    bool   // the connection is TLS, or a trusted proxy says that the client's was
	Host     string // in lower case and without a port, which is the client's choice
}

// A Listener is where a server takes requests.
type Listener struct {
	Bind string // its addresses or socket paths; "" for every interface
	Port int
}

// Scheme returns "http" or "https".
func (o Origin) Scheme() string {
	if o.HTTPS {
		return "https"
	}
	return "http"
}

// OriginOf returns the origin of a request. trusted says that its peer is a trusted proxy.
func OriginOf(r *http.Request, listener Listener, trusted bool) Origin {
	host, _ := SplitHost(r.Host)
	host = host[:min(len(host), MaxHostLength+1)] // A longer one is no real host's.
	origin := Origin{Listener: listener, HTTPS: r.TLS != nil, Host: strings.ToLower(host)}
	if trusted && !origin.HTTPS {
		scheme, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
		origin.HTTPS = strings.EqualFold(scheme, "https")
	}
	return origin
}

// SplitHost reads a Host header as Caddy's host matcher does, which takes
// anything for a port. The port keeps its colon.
func SplitHost(header string) (name, port string) {
	if i := strings.LastIndexByte(header, ':'); i > strings.LastIndexByte(header, ']') {
		header, port = header[:i], header[i:]
	}
	return strings.TrimSuffix(strings.TrimPrefix(header, "["), "]"), port
}
