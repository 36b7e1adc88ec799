package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// An explanation says what some advice is, what it would have done, and what to know before following it.
type explanation struct{ Title, Effect string }

func explain(a stats.Advice) explanation {
	requests := count(a.Requests, "request")
	cost := requests + ", which took " + amounts(a.Bytes, a.Backend) + "."
	e := explanation{Effect: "This would have stopped " + cost}
	switch a.Kind {
	case stats.AddBlock:
		e.Title = "Block " + some(a.Bots)
		if a.Purpose != "" {
			e.Title = "Block " + a.Purpose + " crawlers, such as " + some(a.Bots)
		}
	case stats.AddStarter:
		e.Title = "Disallow the costly URLs, with the starter for " + a.App
		if a.Browsers > 0 {
			e.Effect = "It covers " + cost + " Browsers sent " + comma(a.Browsers) + " of them, and only the challenge stops those."
		}
	case stats.AddChallenge:
		e.Title = "Check browsers on disallowed pages"
		e.Effect = "This would have checked " + cost
	case stats.AddThrottle:
		e.Title = "Make robots take turns, so that the site stays fast"
		e.Effect = "A crowd slowed down " + cost + " Set the throttle to between a quarter and a half of your app's workers."
	case stats.AddCrawlers:
		e.Title = "Treat " + some(a.Bots) + " as a crawler"
		e.Effect = "The rules for * and the throttle would have applied to " + cost + " Make sure that you do not depend on it."
	case stats.AddVerify:
		e.Title = "Find out whether " + some(a.Bots) + " is real"
		e.Effect = "A search engine seldom floods. This would have tested " + cost
	case stats.TrustProxy:
		e.Title = "Trust your proxy"
		e.Effect = requests + " came through a proxy in one network, so all clients seem to be there. Trust that network only if it is your own."
	case stats.StartEnforcing:
		e.Title = "Start to enforce"
		e.Effect = "This would have refused " + requests + ". If no bot that you need is among them, remove dry_run from the robots directive."
	}
	return e
}

// A paste is some lines, and where they go.
type paste struct {
	Instruction string
	Lines       []string
}

// A group is safe at the top of any file. At the end, it would join a last group that has no rules.
var instructions = map[stats.Place]string{
	stats.InRobotsTxt:     "Add at the top of robots.txt:",
	stats.InDirective:     "Add inside the robots directive:",
	stats.InGlobalOptions: "Add to the global options, between { and } at the top of the Caddyfile, or join it with the servers block that is there:",
}

func pasteOf(a stats.Advice) paste { return paste{instructions[a.Place], a.Lines} }

// linesFor joins the lines that go to one place.
func linesFor(place stats.Place, advice []stats.Advice) (lines []string) {
	for _, a := range advice {
		for _, line := range a.Lines {
			// Two pieces may both need the challenge.
			if a.Place == place && (place != stats.InDirective || !slices.Contains(lines, line)) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// insideDirective is the advice for a site that has a robots directive.
func insideDirective(advice []stats.Advice) paste {
	return paste{instructions[stats.InDirective], linesFor(stats.InDirective, advice)}
}

// wholeDirective is the advice for a site that may have none yet, without which no rule is enforced.
func wholeDirective(advice []stats.Advice) paste {
	p := paste{"Add to your site's block in the Caddyfile, or join it with the robots directive that is there:", []string{"robots"}}
	if lines := linesFor(stats.InDirective, advice); lines != nil {
		p.Lines = strings.Split("robots {\n    "+strings.Join(lines, "\n    ")+"\n}", "\n")
	}
	return p
}

func writeAdvice(w io.Writer, advice []stats.Advice, directive paste) {
	if len(advice) == 0 {
		return
	}
	for _, a := range advice {
		e := explain(a)
		fmt.Fprintf(w, "\nAdvice: %s\n  %s\n", safetext.Printable(e.Title), e.Effect)
	}
	for _, place := range []stats.Place{stats.InRobotsTxt, stats.InGlobalOptions} {
		writePaste(w, paste{instructions[place], linesFor(place, advice)})
	}
	writePaste(w, directive)
}

func writePaste(w io.Writer, p paste) {
	if p.Lines != nil {
		fmt.Fprintf(w, "\n%s\n\n", p.Instruction)
		writeLines(w, "    ", p.Lines...)
	}
}
