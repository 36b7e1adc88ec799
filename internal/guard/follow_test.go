package guard

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/internal/source"
)

type countedSource struct {
	source.Text
	fetches *atomic.Int32
}

func (s countedSource) Fetch(ctx context.Context) (string, error) {
	s.fetches.Add(1)
	return s.Text.Fetch(ctx)
}

func TestReloadsDoNotFetchTheOperatorsListsAgain(t *testing.T) {
	for isBuiltin, want := range map[bool]int32{false: 7, true: 2} {
		synctest.Test(t, func(t *testing.T) {
			list := countedSource{"192.0.2.0/24", new(atomic.Int32)}
			f := &follower{feed: source.NewFeed(list, rangesFormat), every: builtinRefresh, isBuiltin: isBuiltin}
			for range 7 {
				config, end := context.WithTimeout(t.Context(), 59*time.Minute)
				f.run(config, source.Env{Logger: zap.NewNop()})
				end()
			}
			if got := list.fetches.Load(); got != want {
				t.Errorf("built in: %t; fetched %d times", isBuiltin, got)
			}
		})
	}
}
