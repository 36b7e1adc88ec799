package guard

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// These are Caddy's variables of a request.
const (
	uncountedVar = "robots.uncounted"

	// laterVar is set by the first of a site's guards to see a request, which is
	// the one to count it. It holds the strictest event of the later ones.
	laterVar = "robots.later."
)

// DoNotCount leaves a request out of the report and the metrics.
func DoNotCount(r *http.Request) { caddyhttp.SetVar(r.Context(), uncountedVar, true) }

// served is what the site has answered. The zero value says that it has not been
// asked, or that its answer has not been measured.
type served struct {
	status int
	header http.Header
	bytes  int
	took   time.Duration
}

// record counts a request that the guard answers itself.
func (g *Guard) record(r *enforce.Request, result *Result) {
	g.count(r, result, g.beginCounting(r, result), served{})
}

// serveAndRecord lets the site answer, and counts the request. It measures the
// answer only where that is of use, which keeps most requests of a busy site cheap.
func (g *Guard) serveAndRecord(w http.ResponseWriter, r *enforce.Request, result *Result, site caddyhttp.Handler) (err error) {
	c := g.beginCounting(r, result)
	if c.weight == 0 && !result.isRefusal() {
		defer g.count(r, result, c, served{}) // The site may abort, which is a panic.
		return site.ServeHTTP(w, r.HTTP)
	}
	recorder, began := caddyhttp.NewResponseRecorder(w, nil, nil), time.Now()
	defer func() {
		g.count(r, result, c, served{cmp.Or(recorder.Status(), statusOf(err)), w.Header(), recorder.Size(), time.Since(began)})
	}()
	return site.ServeHTTP(recorder, r.HTTP)
}

// counting is what is settled about a request's count before it is answered.
type counting struct {
	weight  int64        // in the sample
	later   *stats.Event // nil if the site has one guard
	isLater bool
}

func (g *Guard) beginCounting(r *enforce.Request, result *Result) (c counting) {
	if len(g.site.Guards) > 1 {
		c.later, c.isLater = caddyhttp.GetVar(r.HTTP.Context(), laterVar+g.site.Name).(*stats.Event)
		if c.isLater {
			return c
		}
		c.later = new(stats.Event)
		caddyhttp.SetVar(r.HTTP.Context(), laterVar+g.site.Name, c.later)
	}
	c.weight = g.site.live.Weigh(r.Time, result.Kind)
	return c
}

func (g *Guard) count(r *enforce.Request, result *Result, c counting, answer served) {
	if result.answer.Outcome == challenge.Prefetched || caddyhttp.GetVar(r.HTTP.Context(), uncountedVar) != nil {
		return
	}
	event := stats.Event{
		Time: r.Time.Add(answer.took), Method: r.Method, Target: r.Target,
		Client: result.client, NoUserAgent: result.Kind != agent.Person && result.Bot == "" && r.HTTP.UserAgent() == "",
		Decision: result.Decision, DryRun: g.config.DryRun, Authenticity: result.Authenticity, Challenge: result.answer.Outcome,
		Refused: g.wasRefused(r, result, answer),
	}
	if c.later != nil && c.later.IsStricter(&event) {
		event = *c.later
	}
	if c.isLater {
		*c.later = event
		return
	}
	if c.weight > 0 {
		event.Sample = g.sample(r, &event, c.weight, answer)
	}
	g.site.live.Add(&event)
}

func (g *Guard) wasRefused(r *enforce.Request, result *Result, answer served) bool {
	switch {
	case result.answer.Outcome == challenge.Shown:
		return true
	case !result.isRefusal() || g.config.DryRun:
		return false
	case g.config.Deny != DenyPass:
		return true
	}
	// The site's own routes have refused it, with a status or by aborting, or have not.
	isAborted := answer.status == http.StatusOK && answer.bytes == 0 && r.Method == http.MethodGet
	return isAborted || answer.status/100 == 4 && answer.status != http.StatusNotFound
}

func (g *Guard) sample(r *enforce.Request, event *stats.Event, weight int64, answer served) stats.Sample {
	s := stats.Sample{
		Weight: weight, URL: stats.ReadURL(r.Target), UserAgent: r.HTTP.UserAgent(),
		Addr: r.Addr(), ViaProxy: !r.Trusted && r.Has("X-Forwarded-For"),
	}
	if event.Decision.Choice == enforce.IsPerson && s.URL.InStarter() {
		s.IsPage = g.shared.process.routes.IsPage(r)
	}
	if answer.status == 0 || event.Refused {
		return s
	}
	s.NotFound, s.Bytes = answer.status == http.StatusNotFound, int64(answer.bytes)
	// How long someone stays on a WebSocket or a stream of events is not the backend's work.
	if answer.status != http.StatusSwitchingProtocols && !strings.HasPrefix(answer.header.Get("Content-Type"), "text/event-stream") {
		s.Timed, s.Backend = true, answer.took
	}
	return s
}
