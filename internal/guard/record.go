package guard

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// wantsMeasured reports whether record has a use for what the site answers. It
// has none for a person at an allowed URL, which keeps that request cheap.
func (g *Guard) wantsMeasured(r *Request, result *Result) bool {
	return !result.isOrdinary() || g.learner != nil && r.readsRules()
}

func (r *Result) isOrdinary() bool {
	return r.Kind == agent.Person && r.Choice != enforce.ByChallenge && r.answer.Outcome == challenge.Unchecked
}

// record counts a request, once it has been answered.
func (g *Guard) record(r *Request, result *Result, answer served) {
	if g.learner != nil && r.readsRules() && answer.status != 0 {
		g.learner.NoteAnswer(r.Origin, answer.status, time.Now())
	}
	switch {
	case result.answer.Outcome == challenge.Prefetched:
	case result.isOrdinary():
		g.site.live.AddPerson(r.Time, g.config.DryRun)
	default:
		var addr netip.Addr // Only browsers are listed by network.
		if result.Kind == agent.Person {
			addr = r.addr()
		}
		g.site.live.Add(&stats.Event{
			Time: r.Time, Method: r.Method, Target: r.Target, Addr: addr,
			Client: result.client, NoUserAgent: result.Bot == "" && r.HTTP.UserAgent() == "",
			Decision: result.Decision, DryRun: g.config.DryRun, Identity: result.Identity, Challenge: result.answer.Outcome,
			// The life of a WebSocket is not the backend's work.
			Served: answer.status != 0 && answer.status != http.StatusSwitchingProtocols,
			Bytes:  int64(answer.bytes), Backend: answer.took,
			// With deny pass, the site's own routes refuse it, or do not.
			Refused: result.isRefusal() && !g.config.DryRun && (answer.status >= http.StatusBadRequest || answer.bytes == 0),
		})
	}
}
