package guard

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// forward lets the site answer, and counts the request.
func (g *Guard) forward(w http.ResponseWriter, r *enforce.Request, result *Result, site caddyhttp.Handler) error {
	if r.ReadsRules() {
		site = g.robotsTxt(*r, result.isBlocked, site)
	}
	if result.answer.IsPrivate() || result.isRefusal() && !g.config.DryRun {
		site = uncached(site)
	}
	if result.answer.NeedsTicket() {
		site = g.withTicket(*r, site)
	}
	if result.place != nil {
		site = &turn{place: result.place, site: site, isDryRun: g.config.DryRun}
	}
	if g.checker != nil {
		result.answer.Hide(r)
	}
	return g.serveAndRecord(w, r, result, site)
}

// statusOf returns what Caddy answers where a handler writes nothing and returns err.
func statusOf(err error) int {
	if err == nil {
		return http.StatusOK
	}
	handlerErr, _ := errors.AsType[caddyhttp.HandlerError](err)
	return cmp.Or(handlerErr.StatusCode, http.StatusInternalServerError)
}

// beforeHeaders returns a writer that calls see just before it sends an answer's headers.
func beforeHeaders(w http.ResponseWriter, see func(status int, header http.Header)) http.ResponseWriter {
	return caddyhttp.NewResponseRecorder(w, nil, func(status int, header http.Header) (isBuffered bool) {
		see(status, header)
		return false
	})
}
