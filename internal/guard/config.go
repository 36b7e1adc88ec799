package guard

import (
	"cmp"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce/throttle"
	"github.com/caddyrobots/caddy-robots/internal/rules"
)

const (
	defaultSiteRefresh = 10 * time.Second
	defaultURLRefresh  = time.Hour
)

// Config is the options of one robots directive.
type Config struct {
	rules.Options

	// The rules are at Location, a path or URL, or are Text. With neither, they are the site's own.
	Location, Text string

	Refresh  time.Duration // zero for the defaults
	ServeOff bool
	DryRun   bool
	Noindex  bool
	Deny     DenyMode
	Throttle int // the places of each row, or 0

	// These may be nil.
	Except    func(*http.Request) bool
	Challenge *ChallengeConfig
	Pace      *PaceConfig
	Verify    *VerifyConfig
}

func (c *Config) urlRefresh() time.Duration { return cmp.Or(c.Refresh, defaultURLRefresh) }

// NewGuard returns a guard that has read its local files. A source that cannot
// be read is logged, and is no reason to keep the site from starting.
func (s *Shared) NewGuard(config Config, logger *zap.Logger) (g *Guard, err error) {
	s.logger = logger
	g = &Guard{config: config, shared: s, logger: logger}
	if err := g.setUpRules(); err != nil {
		return nil, err
	}
	if config.Verify != nil {
		if err := g.setUpVerify(config.Verify); err != nil {
			return nil, err
		}
	}
	if config.Challenge != nil {
		g.setUpChallenge(config.Challenge)
	}
	if config.Throttle > 0 {
		g.places = throttle.New(throttle.Config{Places: config.Throttle, DryRun: config.DryRun})
	}
	return g, nil
}
