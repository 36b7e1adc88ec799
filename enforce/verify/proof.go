package verify

import (
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// A Source holds a value that someone else keeps current.
type Source[T any] interface {
	// Value returns nil until the source has loaded.
	Value() T
	// Checked returns when the last successful fetch began. It must not move
	// before Value gives the result of that fetch.
	Checked() time.Time
	// Outdated reports whether the value has not been refreshed for a day.
	Outdated() bool
	// Refresh asks for a fetch now, and returns at once.
	Refresh()
}

// A Proof is how the real owner of a name is known.
type Proof struct {
	Lists       []Source[*Ranges]
	Domains     []string // that its reverse DNS names end in, in lower case
	Directories []*Directory
}

// Proofs holds proofs by name.
type Proofs ascii.Map[*Proof]

// Add returns the proof for a name, which is empty if it is new.
func (p Proofs) Add(name string) *Proof {
	name = ascii.Lower(name)
	if p[name] == nil {
		p[name] = new(Proof)
	}
	return p[name]
}

// AddHost lets a signer prove the name of its host, by which a group can address it.
func (p Proofs) AddHost(signer agent.Signer, proof *Proof) {
	if host := signer.HostName(); signer.IsOrigin() && host != "" && p.get(host) == nil {
		p[host] = proof
	}
}

// get returns the proof for a name, or nil if it is missing or empty.
func (p Proofs) get(name string) *Proof {
	proof := ascii.Map[*Proof](p).Get(name)
	if proof == nil || len(proof.Lists)+len(proof.Domains)+len(proof.Directories) == 0 {
		return nil
	}
	return proof
}

// Choose returns the proof that a client has to meet, or nil. The name that
// chooses the group comes first, so that one true name cannot cover a false one.
func (p Proofs) Choose(id *agent.Identity, chosen string) *Proof {
	if proof := p.ofName(id.Client, chosen); proof != nil {
		return proof
	}
	if id.Client != nil && id.Client.OnDevices {
		return nil
	}
	for _, name := range id.Names() {
		if proof := p.ofName(id.Client, name); proof != nil {
			return proof
		}
	}
	return nil
}

// ofName returns the proof for one of a client's names, or nil if the real
// client may be unable to meet it.
func (p Proofs) ofName(client *agent.Client, name string) *Proof {
	proof := p.get(name)
	if proof == nil {
		return nil
	}
	owner := agent.Lookup(name)
	if owner != nil && owner.OnDevices {
		return nil
	}
	if client == nil || !slices.Contains(client.Fallback, name) {
		return proof
	}
	// Applebot follows Googlebot's group, but not from Google's addresses.
	if client.OnDevices || owner == nil || owner.Operator != client.Operator {
		return nil
	}
	// ChatGPT's agent follows ChatGPT-User's group, but has only its signature to show.
	if client.AlwaysSigns && owner.Signer != client.Signer {
		return nil
	}
	return proof
}
