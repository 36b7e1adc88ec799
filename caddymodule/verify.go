package caddymodule

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/guard"
	"github.com/caddyrobots/caddy-robots/robots"
)

// Verify configures the check that a crawler is who it says. The `*` group
// applies to an impostor, as well as the group that it claims. Where there is
// any doubt, a client is not called an impostor.
type Verify struct {
	// Do not use the catalogue's address lists, domains and signers.
	BuiltinOff bool `json:"builtin_off,omitempty"`

	// For a name, the addresses that it crawls from: CIDR ranges, and the URLs
	// or paths of lists. They replace the catalogue's lists for that name.
	Ranges map[string][]string `json:"ranges,omitempty"`

	// For a name, the domains that its reverse DNS names end in. They replace
	// the catalogue's domains for that name.
	RDNS map[string][]string `json:"rdns,omitempty"`

	// Clients that sign their requests. They replace the catalogue's signer for that name.
	Keys []Signer `json:"keys,omitempty"`

	// The IP address of the DNS server to ask, with an optional port.
	// Default: the system's
	Resolver string `json:"resolver,omitempty"`

	// Deny impostors everything except /robots.txt and certificate checks.
	DenyImpostors bool `json:"deny_impostors,omitempty"`

	// No proxy stands in front of Caddy, so a private address or a forwarding
	// header is no reason to doubt that the client's address is its own.
	NoProxy bool `json:"no_proxy,omitempty"`
}

// Signer is a client that proves its name by signing its requests.
type Signer struct {
	// The name by which robots.txt addresses the client.
	Name string `json:"name"`

	// What it sends as Signature-Agent, such as `https://signer.example` or
	// `https://signer.example/keys.json`.
	Origin string `json:"origin"`

	// The path or URL of its keys. Default: that URL or, if it has no path, the
	// well-known directory of its host
	Directory string `json:"directory,omitempty"`
}

// config turns the options into the guard's, or says what is wrong with them.
func (v *Verify) config() (config *guard.VerifyConfig, err error) {
	if v == nil {
		return nil, nil
	}
	config = &guard.VerifyConfig{BuiltinOff: v.BuiltinOff, DenyImpostors: v.DenyImpostors, NoProxy: v.NoProxy, Proofs: map[string]*guard.ProofConfig{}}
	proofOf := func(name string) *guard.ProofConfig {
		// Names are compared without case.
		for known, proof := range config.Proofs {
			if strings.EqualFold(known, name) {
				return proof
			}
		}
		config.Proofs[name] = new(guard.ProofConfig)
		return config.Proofs[name]
	}
	for _, signer := range v.Keys {
		if err := addSigner(proofOf(signer.Name), signer); err != nil {
			return nil, err
		}
	}
	for name, entries := range v.Ranges {
		if err := addRanges(proofOf(name), entries); err != nil {
			return nil, err
		}
	}
	for name, domains := range v.RDNS {
		if err := addDomains(proofOf(name), domains); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Proofs)) {
		if name == "" || name == robots.Wildcard || robots.Name(name) != name || verify.IsRange(name) {
			return nil, fmt.Errorf("%q is no crawler's name; expected one such as Googlebot", name)
		}
	}
	config.Resolver, err = v.resolverAddress()
	return config, err
}

func addSigner(proof *guard.ProofConfig, option Signer) error {
	signer, err := agent.ParseSigner(option.Origin)
	if err != nil {
		return err
	}
	directory := option.Origin // Its query is no part of the name, but is of the request.
	if signer.IsOrigin() {
		directory = signer.Directory()
	}
	proof.Signers = append(proof.Signers, guard.SignerConfig{Signer: signer, Directory: cmp.Or(option.Directory, directory)})
	return nil
}

func addRanges(proof *guard.ProofConfig, entries []string) error {
	for _, entry := range entries {
		if _, err := verify.ParseRanges(entry); err != nil && verify.IsRange(entry) {
			return err
		}
	}
	proof.Ranges = append(proof.Ranges, entries...)
	return nil
}

func addDomains(proof *guard.ProofConfig, domains []string) error {
	for _, domain := range domains {
		clean := strings.ToLower(strings.Trim(strings.TrimPrefix(domain, "*"), "."))
		if !strings.Contains(clean, ".") || strings.ContainsAny(clean, "/:* ") {
			return fmt.Errorf("%q is no domain; expected one such as googlebot.com", domain)
		}
		proof.Domains = append(proof.Domains, clean)
	}
	return nil
}

func (v *Verify) resolverAddress() (string, error) {
	if _, err := netip.ParseAddr(v.Resolver); err == nil {
		return net.JoinHostPort(v.Resolver, "53"), nil
	}
	if _, port, _ := net.SplitHostPort(v.Resolver); v.Resolver != "" && (port == "" || strings.Trim(port, "0123456789") != "") {
		return "", fmt.Errorf("the resolver is %q; expected an address such as 192.0.2.53 or 192.0.2.53:5353", v.Resolver)
	}
	return v.Resolver, nil
}
