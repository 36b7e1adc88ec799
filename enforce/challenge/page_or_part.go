package challenge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// IsPage reports whether a request is for what fills a tab. Only there can a
// browser show a button. Where the headers leave doubt it is not a page, because
// a part that is refused stays broken.
func (rs *Routes) IsPage(r *enforce.Request) bool {
	dest, mode, accept := r.Header(metadataHeader), r.Header("Sec-Fetch-Mode"), r.Header("Accept")
	switch {
	case isNeverPage(r):
		return false
	case dest != "":
		return dest == "document"
	case mode != "":
		return mode == "navigate" // Chrome 76 to 79 send no destination.
	case r.Has("Upgrade-Insecure-Requests"):
		return true
	case strings.Contains(accept, "application/xhtml+xml") && strings.Contains(accept, "*/*") && !r.Has("X-Requested-With"):
		return true
	}

	// A program has left out what the browser that it names sends with every part.
	if !r.Has(languageHeader) && rs.keeps(r, languageHeader) {
		return true
	}
	if r.Origin.HTTPS && sendsMetadata(r.Header("User-Agent")) && rs.keeps(r, metadataHeader) {
		return true
	}

	// What is left is a part of a page, or a typed address in an old or text browser.
	isFromPage := r.Has("Referer") || r.Has("Origin") || r.Has("X-Requested-With")
	return !isFromPage && strings.HasPrefix(accept, "text/html") && strings.Contains(accept, "/*")
}

// neverPageHeaders mark a range, a WebSocket, a service worker's script, and the
// request by which Caddy, Traefik or nginx asks whether someone is logged in.
var neverPageHeaders = []string{"Range", "Upgrade", "Sec-Websocket-Key", "Service-Worker", "X-Forwarded-Method", "X-Original-Method", "X-Original-Uri"}

func isNeverPage(r *enforce.Request) bool {
	scheme, _, _ := strings.Cut(r.Header("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") || slices.ContainsFunc(neverPageHeaders, r.Has)
}

// sendsMetadata reports whether the browser that has this header is known to
// send Sec-Fetch headers to an https origin.
func sendsMetadata(userAgent string) bool {
	has := func(word string) bool { return strings.Contains(userAgent, word) }
	switch {
	case has("; wv)") || has("Electron/"):
		return false // An app sends its web view's header with its other requests too.
	case has("Edge/") || has("Goanna/") || has("SeaMonkey/"):
		return false // These name a version of another browser.
	case has(" like Mac OS X"):
		return isAtLeast(userAgent, " OS ", 16, 4) // Every browser on iOS has the system's engine.
	case has("Chrome/"):
		return isAtLeast(userAgent, "Chrome/", 76, 0)
	case has("Firefox/"):
		return isAtLeast(userAgent, "Firefox/", 90, 0)
	default:
		return has("Macintosh") && has("Safari/") && isAtLeast(userAgent, "Version/", 16, 4)
	}
}

// isAtLeast compares the version that follows label, such as "16.4" or "16_4".
func isAtLeast(userAgent, label string, major, minor int) bool {
	_, rest, _ := strings.Cut(userAgent, label)
	gotMajor, rest := cutNumber(rest)
	gotMinor, _ := cutNumber(strings.TrimLeft(rest, "._"))
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

func cutNumber(s string) (n int, rest string) {
	rest = strings.TrimLeft(s, "0123456789")
	n, _ = strconv.Atoi(s[:len(s)-len(rest)]) // No digits are version 0.
	return n, rest
}
