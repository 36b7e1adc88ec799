// Package stats adds up requests: who sent them, what they cost, what became
// of them, and which change would help.
//
// A [Tally] does the adding, in bounded memory, and gives a [Report]. The audit
// fills one from a log. A [Live] keeps several for a running site, one for each
// part of the last hour and the last day.
//
// Every request is counted by its client and by what became of it. What takes
// work to learn, such as its cost and its kind of URL, comes from a [Sample].
package stats

import (
	"net/netip"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
)

// An Event is a request that has been answered.
type Event struct {
	Time           time.Time     // of the answer; zero if it is not known
	Method, Target string        // as they were sent
	Client         *agent.Client // nil if it is not catalogued
	NoUserAgent    bool

	Decision     enforce.Decision
	DryRun       bool
	Authenticity verify.Authenticity
	Challenge    challenge.Outcome

	// Refused says that the client got a refusal or the check. Decision does not
	// tell that in a dry run, with deny pass, or in an audit.
	Refused bool

	Sample
}

// A Sample is the details of a request. The zero Sample is that of a request that was left out.
type Sample struct {
	Weight int64 // how many requests it stands for

	URL       URL
	UserAgent string
	Addr      netip.Addr // zero if it is not known
	ViaProxy  bool       // Addr is that of a proxy that Caddy does not trust
	IsPage    bool       // a browser asked for a page; it matters only if URL.InStarter

	NotFound bool
	Bytes    int64
	Timed    bool // Backend is known, and is not the life of a stream
	Backend  time.Duration
}

func (e *Event) isBrowser() bool { return e.Decision.Kind == agent.Person }

// isCheckable reports whether a browser asked for a page that * disallows.
func (e *Event) isCheckable() bool { return e.Decision.Choice == enforce.ByChallenge }

func (e *Event) isThrottled() bool { return e.Refused && e.Decision.Cause == enforce.Throttle }

// IsStricter reports whether e tells more than another directive's event of the same request.
func (e *Event) IsStricter(other *Event) bool { return e.strictness() > other.strictness() }

func (e *Event) strictness() int {
	switch {
	case e.Refused:
		return 4
	case e.Decision.Verdict != enforce.Allow:
		return 3
	case e.Challenge != challenge.Unchecked:
		return 2
	case e.isCheckable():
		return 1
	}
	return 0
}

// usage returns the event as so many requests, which cost what its sample stands for.
func (e *Event) usage(requests int64) Usage {
	u := Usage{Requests: requests, Bytes: e.Bytes * e.Weight}
	if e.Timed {
		u.Timed, u.Backend = e.Weight, e.Backend*time.Duration(e.Weight)
	}
	if e.Refused && !e.isBrowser() {
		u.Refused = requests
	}
	switch verdict := e.Decision.Verdict; {
	case e.isThrottled():
		u.Throttled = requests
	case verdict == enforce.Deny:
		u.ToDeny, u.WouldDeny = requests, requests-u.Refused
		u.WouldDenyBytes, u.WouldDenyBackend = u.Bytes, u.Backend
	case verdict == enforce.Limit:
		u.ToLimit, u.WouldLimit = requests, requests-u.Refused
	}
	return u
}

// checks returns the event as so many requests, if it is checkable.
func (e *Event) checks(requests int64) Checks {
	switch {
	case !e.isCheckable():
		return Checks{}
	case e.Challenge == challenge.Unchecked:
		return Checks{WouldChallenge: requests}
	case e.Refused:
		return Checks{Shown: requests}
	case e.Challenge == challenge.PassedByScript || e.Challenge == challenge.PassedByClick:
		return Checks{Passed: requests}
	}
	return Checks{Admitted: requests}
}
