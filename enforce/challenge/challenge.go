// Package challenge checks that a client with a browser's header is a browser.
//
//	GET /blame?x=1                  403, a page that continues by itself; sets the probe
//	GET /blame?x=1&robots_check=a   302 to ?x=1; sets the pass
//	GET /blame?x=1                  the site's page
//
// If the probe does not come back, neither would a pass, so the second request
// goes to the site, marker and all. No URL is ever changed but by a redirect, so
// a login or a firewall before the check judges just what the site will see.
//
// Pages without a press are counted, and when a budget is empty the page waits
// for its button. No one is ever refused.
package challenge

import (
	"cmp"
	"strings"
	"sync/atomic"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
)

// An Outcome is how a browser's request for a page ended.
type Outcome uint8

// The outcomes.
const (
	Unchecked      Outcome = iota // the challenge had no say
	Shown                         // it got the check page
	PassedByScript                // the check page continued by itself
	PassedByClick                 // the button was pressed
	Admitted                      // it had a pass, or needed none
	Prefetched                    // a prefetch, which is refused and not counted
)

// A Checker runs the challenge for one site. Set its fields before use.
type Checker struct {
	Automatic int // the site's pages a minute that need no press
	Page      *Page
	Key       func() *Key

	// Other sites may share these.
	Budgets *pace.Table
	Tickets *Tickets

	ranOut atomic.Int64 // when the site's budget was last found empty, in Unix seconds
}

// Admit lets in a request that comes from the check page or has a pass, and counts
// the page against its budget. It returns the zero Answer for any other request.
func (c *Checker) Admit(r *enforce.Request, why Reason) Answer {
	if isPrefetch(r) {
		return Answer{}
	}
	jar := readCookies(r.HTTP.Header)
	held := c.Key().validPass(jar.passes, r.Origin.Host, r.Time)

	// The marker leaves the URL if a pass can take its place. A form's marker
	// must leave in any case, as it stands where the query stood.
	m := markerIn(r.Target)
	keepsPass := (jar.probe != "" || held.valid) && takesRedirectBack(r)
	switch {
	case m.by != nobody && keepsPass:
		a := c.grant(r, m, held)
		a.location = cmp.Or(m.back, relativeURL(Unmark(r.Target)))
		return a
	case m.isForm:
		return Answer{Outcome: Admitted, location: withMarker(m.back, m.by), noReferrer: referer(r) != ""}
	case r.Has(passedHeader) || len(queryOf(r.Target)) > maxQuery || c.Tickets.redeem(r):
		return Answer{Outcome: Admitted, needsTicket: true}
	}

	if m = cmp.Or(m, lostMarker(r, jar.probe)); m.by != nobody {
		if hadBudget := c.spendAs(r, m.by, held); !hadBudget {
			return Answer{}
		}
		return c.grant(r, m, held)
	}

	var isPaid bool
	switch by := jar.probe.justPassed(); {
	case held.valid:
		isPaid = c.spend(r, held)
	case by != nobody: // The pass is another server's, or has been dropped.
		isPaid = c.spendAs(r, by, held)
	case mayBeDownload(r, why):
		isPaid = c.spend(r, pass{})
	}
	if !isPaid {
		return Answer{}
	}
	return Answer{Outcome: Admitted, needsTicket: jar.probe == "" && !held.valid}
}

// grant gives a pass, unless that would take the place of one that is as good.
func (c *Checker) grant(r *enforce.Request, m marker, held pass) Answer {
	a := Answer{Outcome: PassedByScript, probe: probeAfter(m.by).cookie(r.Origin.HTTPS), needsTicket: true}
	a.noReferrer = referer(r) != "" && (m.isForm || refersToCheck(r))
	if m.by == button {
		a.Outcome = PassedByClick
	}
	if m.by == button || !held.valid {
		a.pass = c.Key().passCookie(r, m.by == button)
	}
	return a
}

// Show returns the check page for a request that [Checker.Admit] has not let in.
func (c *Checker) Show(r *enforce.Request, why Reason) Answer {
	if isPrefetch(r) {
		return Answer{Outcome: Prefetched, why: why} // Browsers drop a prefetch that fails.
	}
	by := button
	if c.hasAutomatic(r) && !c.Key().validPass(readCookies(r.HTTP.Header).passes, r.Origin.Host, r.Time).valid {
		by = script
	}
	target := Unmark(r.Target)
	return Answer{
		Outcome: Shown, why: why, probe: probeAt(target, by).cookie(r.Origin.HTTPS),
		page: c.Page.fill(form{by: by, why: why, site: publicHost(r), back: relativeURL(target), isOutside: isFromOutside(r)}),
	}
}

// queryOf returns a target's query with its "?", or "".
func queryOf(target string) string {
	path, _, _ := strings.Cut(target, "?")
	return target[len(path):]
}
