package agent

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/caddyrobots/caddy-robots/robots"
)

// A Signer is the URL at which an agent publishes its keys, which is how Web Bot
// Auth names it (draft-ietf-webbotauth-httpsig-protocol-01, section 5.5). It is
// in normal form and has no query. Earlier drafts named an origin and meant its
// well-known directory, so that directory is written as the origin alone:
//
//	https://A.example:443/keys.json?v=2                              https://a.example/keys.json
//	https://a.example/.well-known/http-message-signatures-directory  https://a.example
type Signer string

const (
	wellKnownDirectory = "/.well-known/http-message-signatures-directory"

	// maxHost is the length of the longest DNS name with a port.
	maxHost = 253 + len(":65535")
)

var defaultPorts = map[string]string{"https": "443", "http": "80"}

// ParseSigner returns the signer that a URL names. The result is in ASCII.
func ParseSigner(location string) (Signer, error) {
	u, err := url.Parse(location)
	if err != nil || defaultPorts[u.Scheme] == "" || !isPlainHost(u) {
		return "", fmt.Errorf("%q is no signer; expected a URL in ASCII, such as https://signer.example", location)
	}
	host := strings.TrimSuffix(u.Host, ":"+u.Port())
	host = strings.TrimRight(strings.ToLower(host), ".")
	if u.Port() != "" && u.Port() != defaultPorts[u.Scheme] {
		host += ":" + u.Port()
	}
	withoutDotSegments := u.ResolveReference(u)
	path := robots.Normalize(withoutDotSegments.EscapedPath())
	if path == "/" || path == wellKnownDirectory {
		path = ""
	}
	return Signer(u.Scheme + "://" + host + path), nil
}

// isPlainHost reports whether the host of u could be a DNS name or an IP
// address. Package url also accepts *, quotes and escaped bytes there.
func isPlainHost(u *url.URL) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	name := u.Hostname()
	if strings.HasPrefix(u.Host, "[") {
		name = strings.ReplaceAll(name, ":", "0")
	}
	return len(u.Host) <= maxHost && strings.Trim(name, ".") != "" && strings.Trim(name, allowed) == ""
}

// IsOrigin reports whether the signer speaks for its whole host. Any other path
// may belong to one of the host's customers.
func (s Signer) IsOrigin() bool { return strings.Count(string(s), "/") == len("//") }

// IsPattern reports whether s, of the catalogue, stands for several signers.
func (s Signer) IsPattern() bool { return strings.Contains(s.HostName(), "*") }

// Directory returns the URL of the signer's keys.
func (s Signer) Directory() string {
	if s.IsOrigin() {
		return string(s) + wellKnownDirectory
	}
	return string(s)
}

// HostName returns the name by which a group can address a signer. A host
// without a dot gives none, or "https://googlebot" would get Googlebot's group.
func (s Signer) HostName() string {
	_, host, _ := strings.Cut(string(s), "://")
	host, _, _ = strings.Cut(host, "/")
	host, _, _ = strings.Cut(host, ":")
	if !strings.Contains(host, ".") {
		return ""
	}
	return host
}
