package stats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/robots"
)

// isBlockable reports whether block would have stopped a request that the rules
// allow. An Allow in the bot's own group wins over block.
func isBlockable(d *enforce.Decision) bool {
	return d.Verdict == enforce.Allow && d.Cause == enforce.Rules && d.Choice != enforce.IsExcepted &&
		(d.Choice != enforce.ByName || d.Rule.Effect != robots.Allow)
}

// choose returns the names of the bots that are wanted, the busiest first, and what each has cost.
func (bs *bots) choose(wanted func(name string, b *bot) bool) (names []string, costs map[string]cost) {
	costs = map[string]cost{}
	for name, b := range bs.all {
		if b.blockable.requests > 0 && wanted(name, b) {
			names, costs[name] = append(names, name), b.blockable
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[b].requests, costs[a].requests), cmp.Compare(a, b))
	})
	return names, costs
}

func adviceAbout(names []string, costs map[string]cost, kind AdviceKind, line string) Advice {
	var sum cost
	for _, name := range names {
		sum.add(new(costs[name]))
	}
	a := sum.advice(kind, line)
	a.Bots = names
	return a
}

// adviseBlock advises blocking the purposes that bring a site no visitors, and
// costly crawlers that the site does not seem to need.
func (t *Tally) adviseBlock(setup *Setup) (advice []Advice) {
	for _, purpose := range []agent.Purpose{agent.AITraining, agent.SEO} {
		names, costs := t.bots.choose(func(name string, b *bot) bool {
			return b.client != nil && b.client.Purpose == purpose && !setup.blocks(name, b)
		})
		a := adviceAbout(names, costs, AddBlock, "block "+purpose.String())
		a.Purpose = purpose.String()
		if (cost{requests: a.Requests, bytes: a.Bytes, backend: a.Backend}).isPartOf(&t.sums.ByBots, minShare) {
			advice = append(advice, a)
		}
	}
	names, costs := t.bots.choose(func(name string, b *bot) bool {
		return b.blockable.isPartOf(&t.sums.ByBots, nameShare) && !setup.blocks(name, b) && b.isExpendable(name) && isSafeToBlock(name)
	})
	for _, name := range names {
		advice = append(advice, adviceAbout([]string{name}, costs, AddBlock, "block "+name))
	}

	// The block option needs to publish its group. Without that, the owner must write it.
	if setup.ServeOff {
		for i, a := range advice {
			advice[i].Place, advice[i].Lines = InRobotsTxt, groupLines("These may fetch nothing.", a.Bots, []string{"Disallow: /"})
		}
	}
	return advice
}

// blocks reports whether a bot that got through earlier is now kept out.
func (s *Setup) blocks(name string, b *bot) bool {
	if s.ServeOff {
		return !b.blockable.wentOnAfter(s.RulesChanged)
	}
	return has(s.Block, name) || b.client != nil && (has(s.Block, b.client.Purpose.String()) || b.client.Purpose.IsAI() && has(s.Block, "ai"))
}

func has(words []string, word string) bool {
	return slices.ContainsFunc(words, func(have string) bool { return strings.EqualFold(have, word) })
}

// isExpendable reports whether a crawler is surely no search engine. An unknown one that
// reads robots.txt may be a new one, and one that has its own group is the owner's guest.
func (b *bot) isExpendable(name string) bool {
	if b.client != nil {
		return b.client.Purpose == agent.AISearch || b.client.Purpose == agent.AIAssistant || b.client.Purpose == agent.Data && !b.named
	}
	return b.kind == agent.Crawler && !b.named && !b.fetchedRobots && !strings.Contains(strings.ToLower(name), "search")
}

// isSafeToBlock reports whether "block name" stops that one crawler and no other.
// A client chooses its name, and may choose "ai" or one that Google reads as "Googlebot".
func isSafeToBlock(name string) bool {
	var purpose agent.Purpose
	isPurpose := purpose.UnmarshalText([]byte(strings.ToLower(name))) == nil
	if !isToken(name) || isPurpose || strings.EqualFold(name, "ai") || agent.IsBrowserName(name) {
		return false
	}
	if other := agent.Lookup(robots.GoogleName(name)); other != nil && other.Name != name {
		return false
	}
	for client := range agent.Clients() {
		if has(client.Fallback, name) {
			return false
		}
	}
	return true
}

var token = regexp.MustCompile(`^[\w-]{1,64}$`)

// isToken reports whether a name means only itself, in a robots.txt and in a Caddyfile.
func isToken(name string) bool { return token.MatchString(name) && robots.Name(name) == name }

func (t *Tally) floods(b *bot) bool {
	return b.pressure.flooded && b.blockable.isPartOf(&t.sums.Usage, nameShare)
}

// adviseCrawlers advises treating a tool or a service that floods as a crawler.
func (t *Tally) adviseCrawlers(setup *Setup) (advice []Advice) {
	names, costs := t.bots.choose(func(name string, b *bot) bool {
		return b.kind != agent.Crawler && t.floods(b) && isToken(name) && !has(setup.Crawlers, name)
	})
	for _, name := range names {
		if _, err := agent.NewReader(name); err == nil {
			advice = append(advice, adviceAbout([]string{name}, costs, AddCrawlers, "crawlers "+name))
		}
	}
	return advice
}

// adviseVerify advises proving a search engine's name that floods, since the real ones rarely do.
func (t *Tally) adviseVerify(setup *Setup) []Advice {
	names, costs := t.bots.choose(func(_ string, b *bot) bool {
		return b.client != nil && b.client.Purpose == agent.Search && len(b.client.Ranges)+len(b.client.Domains) > 0 && t.floods(b)
	})
	if setup.Verify || len(names) == 0 {
		return nil
	}
	return []Advice{adviceAbout(names, costs, AddVerify, "verify")}
}
