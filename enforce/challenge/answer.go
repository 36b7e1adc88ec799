package challenge

import (
	"net/http"
	"strconv"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// A Reason is why a browser is checked.
type Reason uint8

// The reasons.
const (
	Disallowed Reason = iota // the * group disallows the page
	Busy                     // the throttle has no place for it
)

var statuses = [...]int{Disallowed: http.StatusForbidden, Busy: http.StatusTooManyRequests}

// An Answer is what to do with a request.
type Answer struct {
	Outcome Outcome

	probe, pass string // the cookies to set
	needsTicket bool

	// noReferrer keeps the check page's own URL from going on as the Referer. A
	// site that redirects to the Referer would act again and again. It is set only if
	// there is a Referer, as Firefox would otherwise forget that a request is cross-site.
	noReferrer bool

	why      Reason
	page     filledPage
	location string
}

// Responds reports whether [Answer.Respond] gives the response. If not, the site does.
func (a *Answer) Responds() bool {
	return a.Outcome == Shown || a.Outcome == Prefetched || a.location != ""
}

// IsPrivate reports whether the answer has cookies, which no cache may give to others.
func (a *Answer) IsPrivate() bool { return a.probe != "" }

// NeedsTicket reports whether the browser may have no pass to show, should the site redirect it.
func (a *Answer) NeedsTicket() bool { return a.needsTicket }

// SetCookies adds the answer's cookies, if it has any.
func (a *Answer) SetCookies(header http.Header) {
	for _, cookie := range [...]string{a.pass, a.probe} {
		if cookie != "" {
			header["Set-Cookie"] = append(header["Set-Cookie"], cookie)
		}
	}
}

// Respond writes the redirect, the check page or the refusal of a prefetch.
func (a *Answer) Respond(w http.ResponseWriter) {
	header := w.Header()
	if a.location != "" {
		header.Set("Location", a.location)
		if a.noReferrer {
			header.Set("Referrer-Policy", "no-referrer")
		}
		w.WriteHeader(http.StatusFound)
		return
	}
	if a.Outcome == Shown {
		header["Content-Type"] = []string{"text/html; charset=utf-8"}
		header["Content-Security-Policy"] = []string{a.page.policy}
		header["Content-Length"] = []string{strconv.Itoa(len(a.page.body))}
	}
	w.WriteHeader(statuses[a.why])
	_, _ = w.Write(a.page.body) // Only a client that has gone makes it fail.
}

// passedHeader tells a second challenge behind this one to let the browser
// through. That one never sees the cookies, and would ask for ever.
const passedHeader = "Caddy-Robots-Passed"

// Hide takes what the check has left in a request's headers out of them, before
// the site sees it.
func (a *Answer) Hide(r *enforce.Request) {
	header := r.HTTP.Header
	hadPass := removeCookies(header)
	if hadPass || a.Outcome != Unchecked {
		header[passedHeader] = []string{"1"}
	}
	if a.noReferrer || markerIn(referer(r)).isForm {
		delete(header, "Referer")
	}
}
