package challenge

import (
	"net/url"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// IsMarked reports whether a request has a sign that the check page has sent it.
func IsMarked(r *enforce.Request) bool {
	return markerIn(r.Target).by != nobody || markerIn(referer(r)).isForm
}

func referer(r *enforce.Request) string { return r.Header("Referer") }

func refererURL(r *enforce.Request) *url.URL {
	from, err := url.Parse(referer(r))
	if err != nil {
		return new(url.URL)
	}
	return from
}

// publicHost returns the host that the browser shows, which a proxy may have replaced.
func publicHost(r *enforce.Request) string {
	forwarded, _, _ := strings.Cut(r.Header("X-Forwarded-Host"), ",")
	if forwarded == "" || len(forwarded) > enforce.MaxHostLength+len(":65535") {
		return r.Origin.Host
	}
	return (&url.URL{Host: forwarded}).Hostname()
}

// isFromOutside takes a request that does not say where it is from for another origin's.
func isFromOutside(r *enforce.Request) bool {
	if site := r.Header("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	return !strings.EqualFold(refererURL(r).Hostname(), publicHost(r))
}

func isPrefetch(r *enforce.Request) bool {
	return strings.Contains(r.Header("Sec-Purpose")+r.Header("Purpose"), "prefetch")
}

// takesRedirectBack is false for text browsers, which show their stored copy of
// the check after a redirect to its URL.
func takesRedirectBack(r *enforce.Request) bool {
	return r.Has("Sec-Fetch-Mode") || r.Has("Upgrade-Insecure-Requests")
}

// refersToCheck reports whether the Referer is the check page's own URL.
func refersToCheck(r *enforce.Request) bool {
	return markerIn(referer(r)).isForm || Unmark(refererURL(r).RequestURI()) == Unmark(r.Target)
}

// lostMarker returns the marker of a request from the check page, where a proxy has
// dropped the query. The script leaves a form's marker in the Referer too. In a
// sandbox or without scripts it cannot, and the only sign is that the browser asks again.
func lostMarker(r *enforce.Request, p probe) marker {
	if m := markerIn(referer(r)); m.isForm {
		return m
	}
	by := p.shownAt(r.Target)
	if by == nobody || !takesRedirectBack(r) || r.Header("Sec-Fetch-Site") == "none" {
		return marker{}
	}
	return marker{by: by, isForm: true}
}
