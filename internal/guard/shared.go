package guard

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/sitefile"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

// patience is how long a hung disk or storage can hold up a configuration.
const patience = 5 * time.Second

// Storage is the part of Caddy's storage that guards use.
type Storage interface {
	source.Storage
	Lock(ctx context.Context, name string) error
	Unlock(ctx context.Context, name string) error
}

// Shared is what the guards of one configuration have in common. What must
// outlive a reload is taken over from the configuration before, by what it is
// about; what this one has no use for ends with that one.
//
// Call NewGuard for each directive, then SetSites, then Start.
type Shared struct {
	ctx      context.Context // ends with the configuration
	storage  Storage
	logger   *zap.Logger // taken from any one of the guards
	previous *Shared     // until Start
	waited   time.Duration

	process     *process
	followers   map[sourceKey]*follower
	blockers    map[string]*rules.Blocker
	directories map[SignerConfig]*verify.Directory
	resolvers   map[string]*verify.DNS
	key         *signingKey // nil without a challenge
	sites       []*Site
}

// process is the state that all sites share, so that one memory limit covers them.
type process struct {
	copies  *sitefile.Store
	denials *denialLog
	routes  challenge.Routes
	tickets *challenge.Tickets

	allowances, budgets func() *pace.Table
}

// NewShared starts a configuration. previous is that of the one that is running, or nil.
func NewShared(ctx context.Context, storage Storage, previous *Shared) *Shared {
	if previous == nil {
		previous = &Shared{process: &process{
			copies: sitefile.NewStore(), denials: newDenialLog(), tickets: challenge.NewTickets(),
			allowances: sync.OnceValue(pace.NewTable), budgets: sync.OnceValue(pace.NewTable),
		}}
	}
	return &Shared{
		ctx: ctx, storage: storage, previous: previous, process: previous.process,
		followers: map[sourceKey]*follower{}, blockers: map[string]*rules.Blocker{},
		directories: map[SignerConfig]*verify.Directory{}, resolvers: map[string]*verify.DNS{},
	}
}

// Start follows the sources until the configuration ends. Before that, nothing
// is fetched, watched or written.
func (s *Shared) Start() {
	s.previous = nil
	for _, f := range s.followers {
		go f.run(s.ctx, s.env())
	}
	for _, site := range s.sites {
		for _, g := range site.Guards {
			if g.places != nil && g.places.BusyFor() > 0 {
				g.logBusy()
			}
		}
	}
	if s.key != nil {
		go s.key.keepStored(s.ctx, s.storage, s.logger)
	}
}

func (s *Shared) env() source.Env { return source.Env{Logger: s.logger, Storage: s.storage} }

// await runs work that should be done before the first request. Once patience has
// run out, the work goes on in the background.
func (s *Shared) await(work func()) {
	began, done := time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(patience - s.waited):
	}
	s.waited += time.Since(began)
}
