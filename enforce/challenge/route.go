package challenge

import (
	"hash/maphash"
	"net/http"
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

func (v *Visit) isDirect() bool { return !v.Trusted && enforce.ForwardingOf(v.Header) == 0 }

// IsWorthNoting reports whether a request is plainly for a page. Parts are too many to note.
func IsWorthNoting(header http.Header) bool {
	return header["Upgrade-Insecure-Requests"] != nil || first(header, metadataHeader) == "document"
}

// Note remembers which headers a visit for a page has brought through a proxy.
func (rs *Routes) Note(v *Visit) {
	if !IsWorthNoting(v.Header) || v.isDirect() {
		return
	}
	for _, header := range [...]string{languageHeader, metadataHeader} {
		if v.Header[header] == nil {
			continue
		}
		slot, hash := rs.slot(v, header)
		if now := hash&^hourMask | hourOf(v); slot.Load() != now {
			slot.Store(now)
		}
	}
}

// keeps reports whether no proxy could have dropped the header from the visit.
func (rs *Routes) keeps(v *Visit, header string) bool {
	if v.isDirect() {
		return true
	}
	slot, hash := rs.slot(v, header)
	seen := slot.Load()
	return seen&^hourMask == hash&^hourMask && (hourOf(v)-seen)&hourMask <= rememberHours
}

func hourOf(v *Visit) uint64 { return uint64(v.Time.Unix()/3600) & hourMask }

func (rs *Routes) slot(v *Visit, header string) (slot *atomic.Uint64, hash uint64) {
	via := route{header: header, origin: v.Origin, trusted: v.Trusted, forwarding: enforce.ForwardingOf(v.Header)}
	if !v.Trusted {
		// Anyone can send these headers, so one client must not change what is known of a CDN's route.
		via.proxy, _ = v.Peer.Prefix(v.Peer.BitLen() / 2)
	}
	hash = maphash.Comparable(routeSeed, via)
	return &rs.slots[hash%uint64(len(rs.slots))], hash
}
