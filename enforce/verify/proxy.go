package verify

import (
	"net/netip"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// signOfProxy returns a reason to doubt that the request's address is the client's own, or "".
func (v *Verifier) signOfProxy(r *enforce.Request) string {
	addr := plain(r.Addr())
	switch {
	case !addr.IsValid():
		return "no address"
	case v.NoProxy:
		return ""
	case !isPublic(addr):
		return "a private address"
	case r.Trusted && plain(r.Peer()) == addr:
		return "a trusted proxy that names no client"
	case r.Trusted:
		return ""
	}
	if forwarding := enforce.ForwardingOf(r.HTTP.Header); forwarding != 0 {
		return forwarding.String() + " from an untrusted peer"
	}
	return ""
}

// mayBeProxied reports whether a proxy may have changed the request. A trusted
// one tells the truth about the address, but can still rewrite Host or drop headers.
func (v *Verifier) mayBeProxied(r *enforce.Request, sign string) bool {
	return !v.NoProxy && (r.Trusted || sign != "")
}

// sharedSpace is what carriers and mesh networks use behind their NAT.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// isPublic reports whether a crawler could come from addr. Any other address
// is that of a proxy.
func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !sharedSpace.Contains(addr)
}
