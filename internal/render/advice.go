package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

func adviceTitle(a stats.Advice) string {
	switch a.Kind {
	case stats.AddStarter:
		return "Disallow the costly URLs, with the starter for " + a.App
	case stats.AddChallenge:
		return "Check browsers on disallowed pages"
	case stats.AddThrottle:
		return "Make robots take turns, so that the site stays fast"
	case stats.AddCrawlers:
		return "Treat " + some(a.Bots) + " as a crawler"
	case stats.AddVerify:
		return "Find out whether " + some(a.Bots) + " is real"
	case stats.TrustProxy:
		return "Trust your proxy"
	case stats.StartEnforcing:
		return "Start to enforce"
	}
	if a.Purpose != "" {
		return fmt.Sprintf("Block %s crawlers, such as %s", a.Purpose, some(a.Bots))
	}
	return "Block " + some(a.Bots)
}

// adviceEffect says what the advice would have done, and what to know before following it.
func adviceEffect(a stats.Advice) string {
	requests := Count(a.Requests, "request") + ", which took " + amounts(a.Bytes, a.Backend) + "."
	switch a.Kind {
	case stats.AddStarter:
		if a.Browsers > 0 {
			return "It covers " + requests + " Browsers sent " + humanize.Comma(a.Browsers) + " of them, and only the challenge stops those."
		}
	case stats.AddChallenge:
		return "This would have checked " + requests
	case stats.AddThrottle:
		return "A crowd slowed down " + requests + " Set the throttle to between a quarter and a half of your app's workers."
	case stats.AddCrawlers:
		return "The rules for * and the throttle would have applied to " + requests + " Make sure that you do not depend on it."
	case stats.AddVerify:
		return "A search engine seldom floods. This would have tested " + requests
	case stats.TrustProxy:
		return Count(a.Requests, "request") + " came through a proxy in one network, so all clients seem to be there. Trust that network only if it is your own."
	case stats.StartEnforcing:
		return "This would have refused " + Count(a.Requests, "request") + ". If no bot that you need is among them, remove dry_run from the robots directive."
	}
	return "This would have stopped " + requests
}

// A paste is some lines, and where they go.
type paste struct {
	place       stats.Place
	Instruction string
	Lines       []string
}

// A group is safe at the top of any file. At the end, it would join a last group that has no rules.
var instructions = map[stats.Place]string{
	stats.InRobotsTxt:     "Add at the top of robots.txt:",
	stats.InDirective:     "Add inside the robots directive:",
	stats.InGlobalOptions: "Add to the global options, between { and } at the top of the Caddyfile:",
}

func pasteOf(a stats.Advice) paste { return paste{a.Place, instructions[a.Place], a.Lines} }

// pastesOf joins the lines that go to one place.
func pastesOf(advice []stats.Advice) (pastes []paste) {
	for _, place := range []stats.Place{stats.InRobotsTxt, stats.InDirective, stats.InGlobalOptions} {
		var lines []string
		for _, a := range advice {
			for _, line := range a.Lines {
				// Two pieces may both need the challenge.
				if a.Place == place && (place != stats.InDirective || !slices.Contains(lines, line)) {
					lines = append(lines, line)
				}
			}
		}
		if lines != nil {
			pastes = append(pastes, paste{place, instructions[place], lines})
		}
	}
	return pastes
}

// newSitePastes is pastesOf for a site that may have no robots directive yet, without which no rule is enforced.
func newSitePastes(advice []stats.Advice) []paste {
	if len(advice) == 0 {
		return nil
	}
	directive := paste{stats.InDirective, "Add to your site's block in the Caddyfile, or join it with the robots directive that is there:", []string{"robots"}}
	var others []paste
	for _, p := range pastesOf(advice) {
		if p.place == stats.InDirective {
			directive.Lines = strings.Split("robots {\n    "+strings.Join(p.Lines, "\n    ")+"\n}", "\n")
		} else {
			others = append(others, p)
		}
	}
	return append(others, directive)
}

func writeAdvice(w io.Writer, advice []stats.Advice, pastes []paste) {
	for _, a := range advice {
		fmt.Fprintf(w, "\nAdvice: %s\n  %s\n", Printable(adviceTitle(a)), adviceEffect(a))
	}
	for _, p := range pastes {
		fmt.Fprintf(w, "\n%s\n\n", p.Instruction)
		for _, line := range p.Lines {
			fmt.Fprintf(w, "    %s\n", Printable(line))
		}
	}
}
