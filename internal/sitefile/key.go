package sitefile

import (
	"hash/maphash"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A key says whom a copy is for. The site is expected to give all requests
// with one key the same file.
type key struct {
	hostKey
	audience Audience

	// A client that goes around a CDN can copy its headers, but is not trusted.
	proxied, trusted bool
}

// A hostKey is a host as the site will see it.
type hostKey struct {
	origin    enforce.Origin
	port      string // of the Host header, with its colon
	forwarded uint64 // a hash of the forwarded hosts; zero if they only repeat the Host header
}

// maxPortLength leaves room for one digit more than a real port has.
const maxPortLength = len(":65535") + 1

var seed = maphash.MakeSeed()

// keyOf runs for every request, so it looks up few headers.
func keyOf(c *Caller, audience Audience) key {
	header := c.HTTP.Header
	_, port := enforce.SplitHost(c.HTTP.Host)
	k := key{
		hostKey:  hostKey{origin: c.Origin, port: port[:min(len(port), maxPortLength)]},
		audience: audience, trusted: c.Trusted, proxied: header["X-Forwarded-For"] != nil,
	}
	var sum uint64
	for host := range forwardedHosts(header) {
		sum = sum*31 + maphash.String(seed, host)
		if rest, ok := strings.CutPrefix(host, c.Origin.Host); !ok || rest != port || k.forwarded != 0 {
			k.forwarded = sum
		}
	}
	return k
}

// hash is quicker to look up than the key. Its seed is secret, so no client can aim at another's.
func (k key) hash() uint64 { return maphash.Comparable(seed, k) }

// Proxies tell an app its host with Forwarded or one of hostHeaders. Some apps
// also believe otherHostHeaders, which a fetch therefore leaves out.
var (
	hostHeaders      = [...]string{"X-Forwarded-Host", "X-Original-Host"}
	otherHostHeaders = []string{"X-Host", "X-Forwarded-Server", "X-Http-Host-Override"}
)

// forwardedHosts yields them all, because apps differ in which one they believe.
func forwardedHosts(header http.Header) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range hostHeaders {
			for _, host := range header[name] {
				if !yield(host) {
					return
				}
			}
		}
		for _, line := range header["Forwarded"] {
			for pair := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ';' || r == ',' }) {
				name, value, _ := strings.Cut(pair, "=")
				if strings.EqualFold(strings.TrimSpace(name), "host") && !yield(strings.Trim(value, `"`)) {
					return
				}
			}
		}
	}
}

// isUsual reports whether the host is written as a visitor of its origin would
// write it. Clients can invent any number of other ports and forwarded hosts.
func (k hostKey) isUsual() bool { return k.canonical() == hostKey{origin: k.origin} }

func (k hostKey) listenerPort() string { return ":" + strconv.Itoa(k.origin.Listener.Port) }

// canonical takes both ways to write the usual port for one.
func (k hostKey) canonical() hostKey {
	if k.port == k.listenerPort() {
		k.port = ""
	}
	return k
}

// hostHeader returns the one Host header with which the site is asked for this key.
func (k hostKey) hostHeader() string {
	if strings.Contains(k.origin.Host, ":") {
		return "[" + k.origin.Host + "]" + k.port
	}
	return k.origin.Host + k.port
}

// url names the file for the log and the status, by the first forwarded host if there is one.
func (k hostKey) url(header http.Header) string {
	u := url.URL{Scheme: k.origin.Scheme(), Host: k.hostHeader(), Path: robots.Path}
	for host := range forwardedHosts(header) {
		u.Host = host[:min(len(host), enforce.MaxHostLength)]
		break
	}
	return u.String()
}
