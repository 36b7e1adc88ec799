package challenge

import (
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// A Visit is a browser's GET or HEAD.
type Visit struct {
	Origin  enforce.Origin
	AnyHost bool // the site takes hosts that its configuration does not name
	Target  string
	Header  http.Header

	Addr    netip.Addr // the client's
	Peer    netip.Addr
	Trusted bool // the peer is a trusted proxy
	Time    time.Time
}

// IsMarked reports whether a request has a sign that the check page has sent it.
func IsMarked(target string, header http.Header) bool {
	return markerIn(target).by != nobody || markerIn(first(header, "Referer")).isForm
}

func (v *Visit) referer() string { return first(v.Header, "Referer") }

func (v *Visit) refererURL() *url.URL {
	from, err := url.Parse(v.referer())
	if err != nil {
		return new(url.URL)
	}
	return from
}

// publicHost returns the host that the browser shows, which a proxy may have replaced.
func (v *Visit) publicHost() string {
	forwarded, _, _ := strings.Cut(first(v.Header, "X-Forwarded-Host"), ",")
	if forwarded == "" || len(forwarded) > maxHost {
		return v.Origin.Host
	}
	return (&url.URL{Host: forwarded}).Hostname()
}

const maxHost = 260

// isFromOutside takes a visit that does not say where it is from for another origin's.
func (v *Visit) isFromOutside() bool {
	if site := first(v.Header, "Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	return !strings.EqualFold(v.refererURL().Hostname(), v.publicHost())
}

func (v *Visit) isPrefetch() bool {
	return strings.Contains(first(v.Header, "Sec-Purpose")+first(v.Header, "Purpose"), "prefetch")
}

// takesRedirectBack is false for text browsers, which show their stored copy of
// the check after a redirect to its URL.
func (v *Visit) takesRedirectBack() bool {
	return v.Header["Sec-Fetch-Mode"] != nil || v.Header["Upgrade-Insecure-Requests"] != nil
}

// refersToCheck reports whether the Referer is the check page's own URL.
func (v *Visit) refersToCheck() bool {
	from := v.referer()
	return markerIn(from).isForm || from != "" && Unmark(v.refererURL().RequestURI()) == Unmark(v.Target)
}

// lostMarker returns the marker of a visit from the check page, where a proxy has
// dropped the query. The script leaves a form's marker in the Referer too. In a
// sandbox or without scripts it cannot, and the only sign is that the browser asks again.
func (v *Visit) lostMarker(p probe) marker {
	if m := markerIn(v.referer()); m.isForm {
		return m
	}
	by := p.shownAt(v.Target)
	if by == nobody || !v.takesRedirectBack() || first(v.Header, "Sec-Fetch-Site") == "none" {
		return marker{}
	}
	if v.referer() != "" && v.refererURL().EscapedPath() != enforce.PathOf(v.Target) {
		return marker{}
	}
	return marker{by: by, isForm: true}
}

// downloadEndings are those of archives and documents.
var downloadEndings = strings.Fields(`.7z .bundle .bz2 .gz .rar .tar .tgz .xz .zip .zst
	.csv .doc .docx .epub .ics .odp .ods .odt .pdf .ppt .pptx .xls .xlsx`)

// mayBeDownload reports whether the visit may come from <a download>, which
// cannot show the check. Chromium marks such a request, but Firefox and WebKit do not.
func (v *Visit) mayBeDownload() bool {
	ending := strings.ToLower(path.Ext(enforce.PathOf(v.Target)))
	if !slices.Contains(downloadEndings, ending) || v.isFromOutside() || first(v.Header, "Sec-Fetch-Site") == "none" {
		return false
	}
	return !strings.Contains(first(v.Header, "User-Agent"), "Chrome/")
}
