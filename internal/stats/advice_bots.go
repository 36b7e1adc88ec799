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

// A namedBot is a row with its key.
type namedBot struct {
	name string
	*bot
}

// choose returns the bots that got through and are wanted, the busiest first.
func (bs *bots) choose(wanted func(namedBot) bool) (found []namedBot) {
	for name, b := range bs.all {
		if s := (namedBot{name, b}); b.blockable.Requests > 0 && wanted(s) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b namedBot) int {
		return cmp.Or(cmp.Compare(b.blockable.Requests, a.blockable.Requests), cmp.Compare(a.name, b.name))
	})
	return found
}

func adviceAbout(kind AdviceKind, line string, bots ...namedBot) Advice {
	a := Cost{}.advice(kind, line)
	for _, b := range bots {
		a.add(&b.blockable)
		a.Bots = append(a.Bots, b.name)
	}
	return a
}

// adviseBlock advises blocking the purposes that bring a site no visitors, and
// costly crawlers that the site does not seem to need.
func (t *Tally) adviseBlock(setup *Setup) (advice []Advice) {
	for _, purpose := range []agent.Purpose{agent.AITraining, agent.SEO} {
		bots := t.bots.choose(func(b namedBot) bool { return b.client != nil && b.client.Purpose == purpose && !setup.blocks(b) })
		a := adviceAbout(AddBlock, "block "+purpose.String(), bots...)
		a.Purpose = purpose.String()
		if a.isPartOf(&t.sums.ByBots, minShare) {
			advice = append(advice, a)
		}
	}
	for _, b := range t.bots.choose(namedBot.isExpendable) {
		if b.blockable.isPartOf(&t.sums.ByBots, nameShare) && !setup.blocks(b) && isSafeToBlock(b.name) {
			advice = append(advice, adviceAbout(AddBlock, "block "+b.name, b))
		}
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
func (s *Setup) blocks(b namedBot) bool {
	if s.ServeOff {
		return !b.blockable.wentOnAfter(s.RulesChanged)
	}
	return has(s.Block, b.name) || b.client != nil && (has(s.Block, b.client.Purpose.String()) || b.client.Purpose.IsAI() && has(s.Block, "ai"))
}

func has(words []string, word string) bool {
	return slices.ContainsFunc(words, func(have string) bool { return strings.EqualFold(have, word) })
}

// isExpendable reports whether a crawler is surely no search engine. An unknown one that
// reads robots.txt may be a new one, and one that has its own group is the owner's guest.
func (b namedBot) isExpendable() bool {
	if b.client != nil {
		return b.client.Purpose == agent.AISearch || b.client.Purpose == agent.AIAssistant || b.client.Purpose == agent.Data && !b.named
	}
	return b.kind == agent.Crawler && !b.named && !b.fetchedRobots && !strings.Contains(strings.ToLower(b.name), "search")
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

func (t *Tally) floods(b namedBot) bool {
	return b.flood.flooded && b.blockable.isPartOf(&t.sums.Usage, nameShare)
}

// adviseCrawlers advises treating a tool or a service that floods as a crawler.
func (t *Tally) adviseCrawlers(setup *Setup) (advice []Advice) {
	for _, b := range t.bots.choose(t.floods) {
		if _, err := agent.NewReader(b.name); err == nil && b.kind != agent.Crawler && isToken(b.name) && !has(setup.Crawlers, b.name) {
			advice = append(advice, adviceAbout(AddCrawlers, "crawlers "+b.name, b))
		}
	}
	return advice
}

// adviseVerify advises proving a search engine's name that floods, since the real ones rarely do.
func (t *Tally) adviseVerify(setup *Setup) []Advice {
	bots := t.bots.choose(func(b namedBot) bool {
		return b.client != nil && b.client.Purpose == agent.Search && len(b.client.Ranges)+len(b.client.Domains) > 0 && t.floods(b)
	})
	if setup.Verify || len(bots) == 0 {
		return nil
	}
	return []Advice{adviceAbout(AddVerify, "verify", bots...)}
}
