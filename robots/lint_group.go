package robots

import (
	"fmt"
	"strings"
)

// filler stands for any text in an example of what a pattern matches. No real
// rule holds it, so only a star matches it.
const filler = "`"

// example returns a URL that stands for all that a pattern's key matches.
func example(key string) string {
	key, anchored := strings.CutSuffix(key, string(end))
	if !anchored {
		key += filler
	}
	return "/" + strings.ReplaceAll(key, string(star), filler)
}

// maxLintSteps limits the matching that one check does, to about a tenth of a
// second. A file is checked each time that it is loaded.
const maxLintSteps = 25 * maxSteps

// checkShadows finds the rules that another always beats, whoever asks.
func (l *linter) checkShadows() {
	f, steps := l.file, 0
	s := f.trie.newSearch()
	for _, set := range f.sets {
		for _, index := range set.rules {
			if steps > maxLintSteps {
				return
			}
			if rule := f.rules[index]; rule.Effect != Noindex {
				winner, work := s.winnerOver(rule, &set.root)
				steps += work
				l.checkShadow(rule, f.rule(winner))
			}
		}
	}
}

// winnerOver returns the rule below root that decides all that rule matches, or
// zero. It also returns how much work that took.
func (s *search) winnerOver(rule Rule, root *node) (winner ruleID, steps int) {
	for i, p := range patternsOf(rule.Pattern) {
		s.reset()
		s.walk(root, asKey(example(p.key)))
		steps += s.steps
		if i > 0 && s.best != winner {
			return 0, steps
		}
		winner = s.best
	}
	return winner, steps
}

// checkShadow compares a rule with the one that decides its example.
func (l *linter) checkShadow(rule, winner Rule) {
	never := check{"never-decides", Advice}
	switch {
	case rule.Effect == Disallow && rule.Pattern == Path:
		l.add(never, rule.Line, "this rule can never decide, as "+Path+" is always allowed; remove it")
	case winner.Line == 0: // No one rule wins, or a stray "%" is read differently in the example.
	case winner.Effect != rule.Effect:
		l.add(never, rule.Line, fmt.Sprintf("this rule can never decide: wherever it matches, crawlers follow %s on line %d; remove one of them", quote(winner.String()), winner.Line))
	case winner.Pattern == rule.Pattern && winner.Line != rule.Line:
		l.add(check{"repeated", Advice}, rule.Line, fmt.Sprintf("this rule can never decide, as it repeats line %d; remove it", winner.Line))
	}
}

// checkDropped finds the groups that seem meant to add to the * group, though
// they replace it. A group that only allows, or bans all, means what it says.
func (l *linter) checkDropped() {
	f := l.file
	sample, examples := sampleRules(f.Group(Wildcard))
	reported, steps := map[*ruleSet]bool{}, 0
	for _, g := range f.groups {
		if g.name == Wildcard || isToken(g) || g.AllowsAll() && g.delayLine == 0 || reported[g.sets[0]] || l.firstLine[g.index] == 0 {
			continue
		}
		for i, rule := range sample {
			if steps > maxLintSteps {
				return
			}
			best, work := g.search(examples[i])
			steps += work + len(examples[i])
			if best == 0 {
				reported[g.sets[0]] = true
				l.add(check{"replaces-wildcard", Advice}, l.firstLine[g.index], fmt.Sprintf(
					"a named group replaces the * group, so %s does not follow %s on line %d; repeat here the rules that it should follow", quote(g.name), quote(rule.String()), rule.Line))
				break
			}
		}
	}
}

// sampleRules returns a group's first few Disallow rules, each with its
// example. To try them all would cost names × rules.
func sampleRules(g *Group) (rules []Rule, examples []string) {
	const most = 20
	if g == nil {
		return nil, nil
	}
	for rule := range g.Rules() {
		if len(rules) < most && kindsOf(rule) == disallows && rule.Pattern[0] == '/' {
			rules = append(rules, rule)
			examples = append(examples, example(patternsOf(rule.Pattern)[0].key))
		}
	}
	return rules, examples
}
