package audit

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// maxHost is the longest name in DNS, with a port.
const maxHost = 260

// hostKey returns the one spelling that a host is reported under.
func hostKey(host string) string {
	host = strings.ToLower(host[:min(len(host), maxHost)])
	for _, suffix := range [...]string{":80", ":443", "."} {
		host = strings.TrimSuffix(host, suffix)
	}
	return host
}

func withoutPort(host string) string {
	if !strings.Contains(host, ":") {
		return strings.TrimSuffix(host, ".") // SplitHostPort would allocate its error.
	}
	name, _, _ := net.SplitHostPort(host)
	return name
}

// isWanted compares the port only if one is asked for. A host without a port has that of http or https.
func (a *Audit) isWanted(host string) bool {
	return len(a.Hosts) == 0 || slices.ContainsFunc(a.Hosts, func(want string) bool {
		return strings.EqualFold(want, host) || strings.EqualFold(want, withoutPort(host)) || hostKey(want) == host
	})
}

// Policies has the rules of each host, and under "" those for all other hosts.
type Policies map[string]*enforce.Policy

// Add gives a host its rules. It reports false if the host had some.
func (p Policies) Add(host string, policy enforce.Policy) bool {
	isNew := p[hostKey(host)] == nil
	p[hostKey(host)] = &policy
	return isNew
}

// of returns the rules for a host as hostKey spells it, or nil. Those for its port come before those for its name.
func (p Policies) of(host string) *enforce.Policy {
	return cmp.Or(p[host], p[withoutPort(host)], p[""])
}
