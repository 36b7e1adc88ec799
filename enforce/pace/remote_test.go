package pace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeStore allows everything. Like a real client, it connects when it has
// no idle connection, and loses the connection if the call is cut short.
type fakeStore struct {
	mu               sync.Mutex
	connect, latency time.Duration
	idle             int
	failing          string // Keys that start with this fail, unless it is empty.
	keys             []string
	reports          []error
}

var errRefused = errors.New("refused")

func (s *fakeStore) Take(ctx context.Context, key string, _ Rate) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keys = append(s.keys, key)
	if s.failing != "" && strings.HasPrefix(key, s.failing) {
		return 0, errRefused
	}
	delay := s.latency
	if s.idle == 0 {
		delay += s.connect
	} else {
		s.idle--
	}

	s.mu.Unlock()
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	s.mu.Lock()

	if ctx.Err() == nil {
		s.idle++
	}
	return 0, ctx.Err()
}

func (s *fakeStore) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// taker returns a function that takes from an allowance of one request an
// hour. After its first call, a wait of zero can only come from the store.
func (s *fakeStore) taker(ctx context.Context, t *testing.T) func() time.Duration {
	report := func(err error) { s.locked(func() { s.reports = append(s.reports, err) }) }
	shared := &Remote{Store: s, Local: NewTable(), Report: report}
	return func() time.Duration {
		began := time.Now()
		wait := shared.Take(ctx, lampBot, Rate{time.Hour, 1})
		if lost := time.Since(began); lost > 40*time.Millisecond {
			t.Errorf("a request waited for %v", lost)
		}
		return wait
	}
}

// expectReports lets a minute pass, and checks all reports so far.
func (s *fakeStore) expectReports(t *testing.T, want ...error) {
	t.Helper()
	time.Sleep(time.Minute)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.EqualFunc(s.reports, want, errors.Is) {
		t.Errorf("the reports are %v, want %v", s.reports, want)
	}
}

func TestSlowStore(t *testing.T) {
	for latency, want := range map[time.Duration]error{100 * time.Millisecond: errSlow, time.Hour: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			store := new(fakeStore)
			take := store.taker(t.Context(), t)
			expect(t, take()+take(), 0)

			store.locked(func() { store.latency = latency })
			began := time.Now()
			first, second := take(), take()
			if first == 0 || second == 0 {
				t.Error("the crawler is not limited locally")
			}
			expect(t, time.Since(began), 40*time.Millisecond) // Only the first request waits.
			store.expectReports(t, want)

			store.locked(func() { store.latency = 0 })
			store.expectReports(t, want, nil)
			expect(t, take(), 0)
		})
	}
}

func TestSlowConnectionIsNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{connect: 2 * time.Second, latency: 30 * time.Millisecond}
		take := store.taker(t.Context(), t)
		settles := func(connections int) {
			t.Helper()
			store.expectReports(t)
			expect(t, take(), 0)
			store.locked(func() {
				if store.idle != connections {
					t.Errorf("%d connections are kept, want %d", store.idle, connections)
				}
			})
		}
		take()
		settles(1)

		var load sync.WaitGroup
		for range 10 {
			load.Go(func() { take() })
		}
		load.Wait()
		settles(10)

		store.locked(func() { store.idle = 0 }) // The server closes idle connections.
		take()
		settles(1)
	})
}

func TestOneNodeFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{failing: lampBot.digest()[:ShardDigits]}
		take := store.taker(t.Context(), t)
		for range 3600 {
			take()
			time.Sleep(time.Second)
		}
		store.expectReports(t, errRefused)

		store.locked(func() {
			if len(store.keys) > 200 || slices.Contains(store.keys[1:], lampBot.digest()) {
				t.Errorf("the probes are too many, or charge the crawler: %d calls", len(store.keys))
			}
			store.failing = ""
		})
		store.expectReports(t, errRefused, nil)
	})
}

func TestShutdownIsNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		store := &fakeStore{connect: time.Second}
		store.taker(ctx, t)()
		cancel()
		store.expectReports(t)
	})
}
