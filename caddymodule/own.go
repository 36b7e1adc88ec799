package caddymodule

import (
	"errors"
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp/reverseproxy"

	"github.com/caddyrobots/caddy-robots/internal/guard"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
)

// serveOwn passes on a request that a robots handler has sent to its own site.
func (h *Handler) serveOwn(w http.ResponseWriter, next caddyhttp.Handler, in *guard.Request) error {
	caddyhttp.SetVar(in.HTTP.Context(), caddyhttp.LogSkipVar, true)
	result := h.guard.CheckOwn(in)
	h.setPlaceholders(in.HTTP, &result)
	err := h.guard.RespondOwn(w, in, &result, next)
	if err != nil {
		sitefile.NoteTrouble(in.HTTP, troubleOf(err))
	}
	return err
}

func troubleOf(err error) sitefile.Trouble {
	_, cannotDial := errors.AsType[reverseproxy.DialError](err)
	switch {
	case cannotDial || strings.HasSuffix(err.Error(), "no upstreams available"): // Caddy does not export that error.
		return sitefile.BackendUnreachable
	case guard.StatusOf(err) >= http.StatusInternalServerError:
		return sitefile.BackendFailed
	default:
		return sitefile.NoTrouble
	}
}
