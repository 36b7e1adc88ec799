package challenge

import (
	"hash/maphash"
	"net/netip"
	"sync/atomic"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// The lack of these headers gives a program away, but some CDNs drop them.
const (
	languageHeader = "Accept-Language"
	metadataHeader = "Sec-Fetch-Dest"
)

// Routes remembers by which routes a host receives those headers. The zero Routes
// is ready. A route that loses its slot to another is forgotten, which only makes
// the check milder.
type Routes struct {
	slots [1 << 14]atomic.Uint64 // a route's hash, with the hour when it was seen in the low bits
}

const (
	hourMask = 1<<16 - 1

	// rememberHours lets the check notice that a CDN has begun to drop a header.
	rememberHours = 24
)

var routeSeed = maphash.MakeSeed()

// A route is how a header came to a host.
type route struct {
	header     string
	origin     enforce.Origin
	trusted    bool
	forwarding enforce.Forwarding
	proxy      netip.Prefix
}

func isDirect(r *enforce.Request) bool { return !r.Trusted && enforce.ForwardingOf(r.HTTP.Header) == 0 }

// IsWorthNoting reports whether a request is plainly for a page. Parts are too many to note.
func IsWorthNoting(r *enforce.Request) bool {
	return r.Has("Upgrade-Insecure-Requests") || r.Header(metadataHeader) == "document"
}

// Note remembers which headers a request for a page has brought through a proxy.
func (rs *Routes) Note(r *enforce.Request) {
	if !IsWorthNoting(r) || isDirect(r) {
		return
	}
	for _, header := range [...]string{languageHeader, metadataHeader} {
		if !r.Has(header) {
			continue
		}
		slot, hash := rs.slot(r, header)
		if now := hash&^hourMask | hourOf(r); slot.Load() != now {
			slot.Store(now)
		}
	}
}

// keeps reports whether no proxy could have dropped the header from the request.
func (rs *Routes) keeps(r *enforce.Request, header string) bool {
	if isDirect(r) {
		return true
	}
	slot, hash := rs.slot(r, header)
	seen := slot.Load()
	return seen&^hourMask == hash&^hourMask && (hourOf(r)-seen)&hourMask <= rememberHours
}

func hourOf(r *enforce.Request) uint64 { return uint64(r.Time.Unix()/3600) & hourMask }

func (rs *Routes) slot(r *enforce.Request, header string) (slot *atomic.Uint64, hash uint64) {
	via := route{header: header, origin: r.Origin, trusted: r.Trusted, forwarding: enforce.ForwardingOf(r.HTTP.Header)}
	if !r.Trusted {
		// Anyone can send these headers, so one client must not change what is known of a CDN's route.
		via.proxy, _ = r.Peer().Prefix(r.Peer().BitLen() / 2)
	}
	hash = maphash.Comparable(routeSeed, via)
	return &rs.slots[hash%uint64(len(rs.slots))], hash
}
