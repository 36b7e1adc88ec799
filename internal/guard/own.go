package guard

import (
	"errors"
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp/reverseproxy"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
)

// checkOwn is for a request that a guard has sent to its own site, which is not judged.
func (g *Guard) checkOwn(r *enforce.Request) Result {
	id := g.identify(r)
	isBlocked := !g.isExcepted(r) && g.judge.Blocker.Blocklist().Names(&id)
	return Result{Decision: enforce.Decision{Kind: id.Kind, Bot: id.Name()}, isOwn: true, isBlocked: isBlocked}
}

// forwardOwn neither logs nor counts such a request, but it must get what this guard publishes.
func (g *Guard) forwardOwn(w http.ResponseWriter, r *enforce.Request, result *Result, site caddyhttp.Handler) error {
	caddyhttp.SetVar(r.HTTP.Context(), caddyhttp.LogSkipVar, true)
	if g.publisher != nil && r.ReadsRules() {
		if isServed := g.serveFixedFile(w, r.HTTP); isServed {
			return nil
		}
		if g.block != "" {
			sitefile.AddBlock(r.HTTP, g.blockGroup(), result.isBlocked)
		}
	}
	err := site.ServeHTTP(w, r.HTTP)
	if err != nil {
		sitefile.NoteTrouble(r.HTTP, troubleOf(err))
	}
	return err
}

func troubleOf(err error) sitefile.Trouble {
	_, cannotDial := errors.AsType[reverseproxy.DialError](err)
	switch {
	case cannotDial || strings.HasSuffix(err.Error(), "no upstreams available"): // Caddy does not export that error.
		return sitefile.BackendUnreachable
	case statusOf(err) >= http.StatusInternalServerError:
		return sitefile.BackendFailed
	default:
		return sitefile.NoTrouble
	}
}
