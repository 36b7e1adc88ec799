package robots

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// training holds what a file says about training AI models.
type training struct {
	stances map[*Group]stance // a line above all groups is kept under nil
	block   int               // the block of the last such line
	stance  stance            // what that block has said so far

	checkedBlock int // the last block in which the training token was looked for
}

type stance struct {
	refusedOn int  // the first line that refuses training for the whole site
	allows    bool // a line allows it, at least for some paths
}

func (s stance) with(other stance) stance {
	return stance{cmp.Or(s.refusedOn, other.refusedOn), s.allows || other.allows}
}

// noteStance records what a line says to the groups that it stands in.
func (l *linter) noteStance(line syntax.Line, said stance) {
	t := &l.training
	if line.Block != t.block {
		t.block, t.stance = line.Block, stance{}
	}
	if t.stance.with(said) == t.stance {
		return // To repeat it for each name would cost names × lines.
	}
	t.stance = t.stance.with(said)
	if line.Block == 0 {
		t.stances[nil] = t.stance
	}
	for _, g := range l.runs.current.groups {
		t.stances[g] = t.stances[g].with(said)
	}
}

// checkTraining finds a file that refuses training but lets its crawlers in.
func (l *linter) checkTraining() {
	f, stances, wildcard := l.file, l.training.stances, l.file.Group(Wildcard)
	var line int
	var allowed []string
	for _, name := range l.names.Training {
		own := cmp.Or(f.Group(name), wildcard)
		said := cmp.Or(stances[own], stances[wildcard], stances[nil], l.tokenStance())
		if said.refusedOn != 0 && !said.allows && f.Allowed(name, "/") {
			line = cmp.Or(line, said.refusedOn)
			allowed = append(allowed, name)
		}
	}
	if allowed == nil {
		return
	}
	const named = 3
	who := strings.Join(allowed[:min(len(allowed), named)], ", ")
	if len(allowed) > named {
		who += fmt.Sprintf(" and %d more", len(allowed)-named)
	}
	l.add(check{"ai-training", Advice}, line, "this line refuses AI training but denies no request, and the rules allow "+who+
		"; to keep training crawlers out, use the option \"block ai-training\"")
}

// tokenStance returns what the group of the training token says of the whole site.
func (l *linter) tokenStance() stance {
	if g := l.file.Group(syntax.TrainingToken); g != nil && g.DisallowsAll() {
		return stance{refusedOn: l.firstLine[g.index]}
	}
	return stance{}
}

func isToken(g *Group) bool { return ascii.EqualFold(g.name, syntax.TrainingToken) }

// isSlipForToken reports whether a name that is not the training token was meant
// to be. Tokens for other uses, such as "__usage_search", may come, and are no slip.
func isSlipForToken(name string) bool {
	name = squash(name)
	hasItsWords := strings.Contains(name, "usage") && strings.Contains(name, "train")
	return hasItsWords || name == "aitraining" || oneSlipApart(name, squash(syntax.TrainingToken))
}

// checkTokenGroup finds a crawler that stands in one group with the training
// token, where a Disallow keeps it from fetching at all. Lists of AI crawlers
// do that on purpose, but no list bans those that the token is there to let in.
func (l *linter) checkTokenGroup(line syntax.Line) {
	if effectOf(line) != Disallow || line.Block == l.training.checkedBlock {
		return
	}
	l.training.checkedBlock = line.Block
	groups := l.runs.current.groups
	if !slices.ContainsFunc(groups, isToken) {
		return
	}
	severity := Mistake
	if slices.ContainsFunc(groups, l.isTrainer) {
		severity = Advice
	}
	i := slices.IndexFunc(groups, func(g *Group) bool { return !isToken(g) && !l.isTrainer(g) })
	if search := slices.IndexFunc(groups, bindsSearch); search >= 0 {
		i, severity = search, Mistake
	}
	if i >= 0 {
		l.add(check{"training-token", severity}, line.Number, fmt.Sprintf(
			"%s shares its group with %s, so this rule also stops it from fetching; to refuse only training, give the token a group of its own",
			quote(groups[i].name), syntax.TrainingToken))
	}
}

func (l *linter) isTrainer(g *Group) bool {
	return slices.ContainsFunc(l.names.Training, func(name string) bool { return ascii.EqualFold(name, g.name) })
}

// bindsSearch reports whether a group takes a site out of Google or Bing, which read the token.
func bindsSearch(g *Group) bool {
	return g.name == Wildcard || ascii.EqualFold(g.name, "Googlebot") || ascii.EqualFold(g.name, "bingbot")
}
