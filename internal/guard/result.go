package guard

import (
	"net/http"
	"strconv"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/throttle"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Result is what has been decided about a request.
type Result struct {
	enforce.Decision
	Authenticity verify.Authenticity

	client     *agent.Client
	retryAfter time.Duration    // zero unless the answer is a 429
	answer     challenge.Answer // what the challenge has to say
	place      *throttle.Place  // the one that the request holds, or nil
	robotsTags []string
	isOwn      bool // a guard has sent it to its own site
	isBlocked  bool // it reads /robots.txt, and the block option names it
}

func (r *Result) isRefusal() bool { return r.Verdict == enforce.Deny || r.Verdict == enforce.Limit }

// setHeaders adds what goes with the result, whoever gives the response.
func (r *Result) setHeaders(header http.Header) {
	for _, tag := range r.robotsTags {
		header.Add("X-Robots-Tag", tag)
	}
	if r.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int((r.retryAfter+time.Second-1)/time.Second)))
	}
	r.answer.SetCookies(header)
}

// status returns that of a refusal.
func (r *Result) status() int {
	if r.Verdict == enforce.Limit {
		return http.StatusTooManyRequests
	}
	return http.StatusForbidden
}

// explain returns the one line that a refused client gets.
func (r *Result) explain() string {
	switch r.Cause {
	case enforce.Throttle:
		return "The site is busy, and has no place for this crawler now. Try again later."
	case enforce.Impostor:
		return "Denied as an impostor: nothing proves that this request is " + clip(r.Bot, maxName) + "'s. See " + robots.Path
	}
	rule, line := r.Reason()
	var where string
	if line > 0 {
		where = ", line " + strconv.Itoa(line)
	}
	return "Denied by " + robots.Path + " for User-agent " + clip(r.Group, maxName) + " (" + clip(rule, maxText) + where + ")"
}
