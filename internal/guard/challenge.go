package guard

import (
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
)

// ChallengeConfig says how clients with a browser's header are checked.
type ChallengeConfig struct {
	Automatic int
	Page      *challenge.Page
}

func (g *Guard) setUpChallenge(config *ChallengeConfig) {
	// With deny pass, another tool does the check itself.
	if g.config.Deny != DenyPass && !g.config.DryRun {
		g.checker = &challenge.Checker{
			Automatic: config.Automatic, Page: config.Page, Key: g.shared.signingKey().Load,
			Budgets: g.shared.process.budgets(), Tickets: g.shared.process.tickets,
		}
	}
	policy := g.policy(g.fixedFile(), g.source)
	anyPage := policy.DecideBrowser(&enforce.Attempt{Method: http.MethodGet, Target: "/any-page"})
	g.warnOfWholeSite(&anyPage)
}

// challenge judges a browser's request. With the challenge off it is allowed,
// but a disallowed page is still counted, so the report can say what it would check.
func (g *Guard) challenge(r *enforce.Request, asked *enforce.Attempt, policy *enforce.Policy, result *Result) {
	d := policy.DecideBrowser(asked)
	if d.Cause == enforce.ExemptPath && g.checker != nil {
		result.Decision = d
		return
	}
	isDisallowed := d.Verdict == enforce.Challenge
	isMarked := g.checker != nil && !asked.Identity.IsProgram && enforce.IsRead(r.Method) && challenge.IsMarked(r)
	if !isDisallowed && !isMarked && !challenge.IsWorthNoting(r) {
		return
	}
	routes := &g.shared.process.routes
	routes.Note(r)
	if !isDisallowed && !isMarked || !routes.IsPage(r) {
		return
	}

	if isDisallowed {
		result.Decision = d
	}
	if g.config.Challenge == nil {
		result.Verdict = enforce.Allow
		return
	}
	g.warnOfWholeSite(&d)
	if g.checker == nil {
		return
	}
	result.answer = g.checker.Admit(r, challenge.Disallowed)
	if result.answer.Outcome == challenge.Unchecked && isDisallowed {
		result.answer = g.checker.Show(r, challenge.Disallowed)
	}
	if result.answer.Outcome != challenge.Shown {
		result.Verdict = enforce.Allow
	}
}

// withTicket lets the browser follow a redirect of the site's with no second check.
func (g *Guard) withTicket(r enforce.Request, site caddyhttp.Handler) caddyhttp.Handler {
	return caddyhttp.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) error {
		return site.ServeHTTP(beforeHeaders(w, func(status int, header http.Header) {
			if status/100 == 3 && header["Location"] != nil {
				g.checker.Tickets.Issue(&r)
			}
		}), r.HTTP)
	})
}

func (g *Guard) warnOfWholeSite(d *enforce.Decision) {
	if d.Verdict != enforce.Challenge || d.Cause != enforce.Rules || strings.Trim(d.Rule.Pattern, "/*") != "" {
		return
	}
	rule, source := d.Rule, d.Source
	g.warnedOfWholeSite.Do(func() {
		g.logger.Warn("the * group disallows the whole site, so the challenge checks every page; disallow only the costly URLs if that is not meant",
			zap.Stringer("rule", rule), zap.Int("line", rule.Line), zap.String("source", source))
	})
}
