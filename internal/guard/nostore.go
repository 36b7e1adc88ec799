package guard

import (
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// ForbidCaching keeps a cache from serving a bot's denial to people. Varnish,
// nginx and CDNs each have a header that overrules Cache-Control.
//
// An error route, or an earlier deferred header directive, writes after this
// handler. Neither can replace a key that is not canonical, and one in capitals
// is sent first, which is the one that Varnish reads. The canonical key is for
// the handlers in Caddy, which see no other.
func ForbidCaching(header http.Header) {
	for name := range header {
		if strings.HasSuffix(name, "Cdn-Cache-Control") || name == "Surrogate-Control" || name == "X-Accel-Expires" {
			delete(header, name)
		}
	}
	for _, name := range [...]string{"Cache-Control", "CACHE-CONTROL", "CDN-CACHE-CONTROL", "SURROGATE-CONTROL"} {
		header[name] = []string{"no-store"}
	}
	header["X-ACCEL-EXPIRES"] = []string{"0"}
}

// forbidCachingOwn is for a response that the guard writes itself. If nothing
// can add to that, two headers are enough, which makes a flood cheaper to refuse.
func forbidCachingOwn(header http.Header, r *enforce.Request) {
	if !r.IsFirst {
		ForbidCaching(header)
		return
	}
	noStore := []string{"no-store"}
	header["Cache-Control"], header["Cdn-Cache-Control"] = noStore, noStore
}

// uncached leaves the answer to the site, but not its caching.
func uncached(site caddyhttp.Handler) caddyhttp.Handler {
	return caddyhttp.HandlerFunc(func(w http.ResponseWriter, r *http.Request) error {
		ForbidCaching(w.Header())
		defer ForbidCaching(w.Header()) // The site may write nothing.
		return site.ServeHTTP(beforeHeaders(w, func(_ int, header http.Header) { ForbidCaching(header) }), r)
	})
}
