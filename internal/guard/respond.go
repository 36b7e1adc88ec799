package guard

import (
	"errors"
	"net/http"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/enum"
)

// A DenyMode is how a request is denied.
type DenyMode uint8

// The modes. The zero value is the default, because a catch-all error route
// could serve the very page that was denied.
const (
	DenyRespond DenyMode = iota
	DenyError
	DenyPass
)

var denyModes = []string{DenyRespond: "respond", DenyError: "error", DenyPass: "pass"}

// MarshalText implements encoding.TextMarshaler.
func (m DenyMode) MarshalText() ([]byte, error) { return []byte(denyModes[m]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *DenyMode) UnmarshalText(text []byte) error { return enum.Parse(m, denyModes, text) }

// Respond answers a request as the result says, itself or through the site. It
// also logs a denial, and counts the request.
func (g *Guard) Respond(w http.ResponseWriter, r *enforce.Request, result *Result, site caddyhttp.Handler) error {
	if result.isOwn {
		return g.forwardOwn(w, r, result, site)
	}
	if result.Verdict != enforce.Allow {
		g.logDenial(r, result)
	}
	if g.config.DryRun {
		return g.forward(w, r, result, site)
	}
	result.setHeaders(w.Header())

	switch {
	case result.answer.Responds():
		forbidCachingOwn(w.Header(), r)
		result.answer.Respond(w)
	case result.Cause == enforce.ExemptPath:
		forbidCachingOwn(w.Header(), r)
		w.Header().Set("Location", challenge.WithoutQuery(r.Target))
		w.WriteHeader(http.StatusFound)
	case !result.isRefusal() || g.config.Deny == DenyPass:
		return g.forward(w, r, result, site)
	case g.config.Deny == DenyError:
		ForbidCaching(w.Header())
		g.record(r, result)
		return caddyhttp.Error(result.status(), errors.New(result.explain()))
	default:
		forbidCachingOwn(w.Header(), r)
		writeText(w, result.status(), result.explain())
	}
	g.record(r, result)
	return nil
}

func writeText(w http.ResponseWriter, status int, line string) {
	header := w.Header()
	header["Content-Type"] = []string{"text/plain; charset=utf-8"}
	header["X-Content-Type-Options"] = []string{"nosniff"}
	w.WriteHeader(status)
	_, _ = w.Write(append([]byte(line), '\n')) // Only a client that has gone makes it fail.
}
