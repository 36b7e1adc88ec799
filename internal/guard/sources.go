package guard

import (
	"cmp"
	"strings"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

// ruleSources is where a guard's rules come from, and how they are published.
type ruleSources struct {
	judge   *rules.Judge
	feeds   []*follower                // all that it follows
	rules   *source.Feed[*robots.File] // nil if the rules are the site's own
	source  string                     // the name of that feed
	learner *sitefile.Learner          // nil if there is another source and no block to publish

	publisher *sitefile.Publisher // nil if /robots.txt is left to the site
	block     string              // the words of the block option, if it is published
}

func (g *Guard) caller(r *enforce.Request) sitefile.Caller {
	return sitefile.Caller{Request: *r, Counters: g.site.files}
}

func (g *Guard) setUpRules() (err error) {
	config, s := &g.config, g.shared
	switch {
	case config.Text != "":
		g.rules = follow(g, rules.FileFormat, sourceKey{text: config.Text}, source.Text(config.Text), config.urlRefresh())
	case config.Location != "":
		g.rules, err = followAt(g, rules.FileFormat, config.Location, config.urlRefresh())
	}
	if err != nil {
		return err
	}
	if g.rules != nil {
		g.source = g.rules.String()
	}
	if !config.DryRun && !config.ServeOff && (g.rules != nil || len(config.Block) > 0) {
		g.publisher, g.block = sitefile.NewPublisher(), strings.Join(config.Block, "\n")
	}
	if g.rules == nil || g.block != "" {
		g.learner = s.process.copies.NewLearner(s.ctx, cmp.Or(config.Refresh, defaultSiteRefresh), g.block, g.logger)
	}
	return g.setUpJudge()
}

func (g *Guard) setUpJudge() (err error) {
	g.judge, err = g.config.Build(func(location string) (func() *rules.List, error) {
		feed, err := followAt(g, rules.ListFormat, location, g.config.urlRefresh())
		if err != nil {
			return nil, err
		}
		return feed.Value, nil
	})
	if err != nil {
		return err
	}

	// Sites with the same block option share one compiled list, and one warning.
	words := strings.Join(g.config.Block, "\n")
	if blocker := g.shared.blockers[words]; blocker != nil {
		g.judge.Blocker = blocker
		return nil
	}
	g.shared.blockers[words] = g.judge.Blocker
	for _, word := range g.config.Block {
		if known, ok := rules.NearMiss(word); ok {
			g.logger.Warn("block has a word that is one slip from a known one, and may block nothing", zap.String("word", word), zap.String("known", known))
		}
	}
	return nil
}

// HidesOthers reports whether the guard answers for /robots.txt without asking
// the site, and so hides what a later directive publishes.
func (g *Guard) HidesOthers() bool { return g.Publishes() && g.rules != nil }

// Publishes reports whether the guard, and not the site, answers for /robots.txt.
func (g *Guard) Publishes() bool { return g.publisher != nil }
