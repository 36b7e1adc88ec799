// Package verify checks that a crawler is who it says, by the address lists,
// signing keys and reverse DNS that its operator publishes.
//
// Denying the real Googlebot is worse than serving a false one, so a client is
// an impostor only when every check that there is has been made and has failed.
// One check that succeeds is enough to verify it.
package verify

import (
	"net/netip"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/enum"
)

// Authenticity is what is known of a client's claim to its name.
type Authenticity uint8

// The degrees of authenticity.
const (
	Unknown Authenticity = iota
	Verified
	Impostor
)

var authenticities = []string{Unknown: "unknown", Verified: "verified", Impostor: "impostor"}

// String returns "unknown", "verified" or "impostor".
func (a Authenticity) String() string { return authenticities[a] }

// MarshalText implements encoding.TextMarshaler.
func (a Authenticity) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Authenticity) UnmarshalText(text []byte) error { return enum.Parse(a, authenticities, text) }

// A Verifier judges clients. It is safe for concurrent use once its fields are set.
type Verifier struct {
	Proofs Proofs
	DNS    *DNS

	// NoProxy says that no proxy stands in front of the server, so that signs
	// of one are no reason for doubt.
	NoProxy bool

	// OnDoubt, if it is not nil, is called when the outcome is Unknown and
	// there is a sign that addr belongs to a proxy.
	OnDoubt func(sign string, addr netip.Addr)
}

// Check judges a client's claim to a name. Chosen is the one of id.Names that
// chooses its group, or "". Check does not allocate for a client that has no
// proof, or whose address is in a list.
func (v *Verifier) Check(r *enforce.Request, id *agent.Identity, chosen string) Authenticity {
	proof := v.Proofs.Choose(id, chosen)
	if proof == nil {
		return Unknown
	}
	addr := plain(r.Addr())
	byLists := checkLists(proof.Lists, addr)
	if byLists == Verified {
		return Verified
	}

	sign := v.signOfProxy(r)
	bySignature := checkSignatures(proof.Directories, r).authenticity(v.mayBeProxied(r, sign))
	if bySignature == Verified {
		return Verified
	}

	byAddress := Unknown
	if sign == "" || len(proof.Lists)+len(proof.Domains) == 0 {
		byAddress = either(byLists, v.DNS.check(r.HTTP.Context(), addr, proof.Domains))
	}
	outcome := either(bySignature, byAddress)
	if outcome == Unknown && sign != "" && v.OnDoubt != nil {
		v.OnDoubt(sign, r.Addr())
	}
	return outcome
}

// either joins the outcomes of two checks, of which one has to succeed. A check
// that the operator does not offer gives Impostor, so that the other decides.
func either(a, b Authenticity) Authenticity {
	switch {
	case a == Verified || b == Verified:
		return Verified
	case a == Impostor && b == Impostor:
		return Impostor
	}
	return Unknown
}

// plain returns addr in the form that lists and DNS have it.
func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }
