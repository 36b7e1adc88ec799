package source

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

// outdatedAfter is how long a value is relied on while it cannot be refreshed.
const outdatedAfter = 24 * time.Hour

// Env is what one configuration lends a feed, which may outlive it.
type Env struct {
	Logger  *zap.Logger
	Storage Storage // may be nil
}

// A Feed holds the last good value of a source.
type Feed[T any] struct {
	Source Source

	format  *Format[T]
	state   atomic.Pointer[State[T]]
	fetched atomic.Bool // a fetch has worked, so the value is more than a stored copy
	wake    chan struct{}

	mu       sync.Mutex // held during a load; guards the rest
	text     string     // of the value
	parseErr error      // of the text last fetched
	stored   storedCopy
}

// NewFeed returns a feed that has no value yet.
func NewFeed[T any](source Source, format *Format[T]) *Feed[T] {
	f := &Feed[T]{Source: source, format: format, wake: make(chan struct{}, 1)}
	f.state.Store(new(State[T]))
	return f
}

// Value returns the last good value, or the zero value. It never blocks.
func (f *Feed[T]) Value() T { return f.state.Load().Value }

// Health returns how the source is doing.
func (f *Feed[T]) Health() Health { return f.state.Load().Health }

// Checked returns when the last fetch that worked began.
func (f *Feed[T]) Checked() time.Time { return f.state.Load().Checked }

// Outdated reports whether the value is over a day old because every fetch has failed.
func (f *Feed[T]) Outdated() bool {
	state := f.state.Load()
	return (state.Err != nil || !f.fetched.Load()) && time.Since(state.Checked) > outdatedAfter
}

// Refresh has a feed that is being followed load now. It does not wait.
func (f *Feed[T]) Refresh() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *Feed[T]) String() string { return f.Source.String() }

// Open loads what needs no other server: a file, a text, or the stored copy of a URL.
func (f *Feed[T]) Open(ctx context.Context, env Env) {
	url, isURL := f.Source.(*URL)
	if isURL && !f.Health().Loaded.IsZero() {
		return
	}
	if isURL {
		f.restore(ctx, env, url)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.load(ctx, env)
}

// Follow keeps the feed current until ctx ends. It begins after first, and every is the pause for a URL.
func (f *Feed[T]) Follow(ctx context.Context, env Env, first, every time.Duration) {
	alarm := newAlarm()
	defer alarm.stop()
	for wait, failures := first, 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-alarm.rings:
		case <-f.wake:
		case <-time.After(wait):
		}

		f.mu.Lock()
		f.load(ctx, env)
		wait = every
		if file, ok := f.Source.(*File); ok {
			wait = pollEvery // A stat is too cheap to back off from.
			alarm.watch(file)
		} else if f.Health().Err != nil {
			// The first tries come soon, so that a source that was late at start is not missed for an hour.
			wait = Backoff(min(every, time.Second), 4*min(every, time.Minute), failures)
			failures++
		} else {
			failures = 0
			f.store(ctx, env)
		}
		f.mu.Unlock()
	}
}

// load fetches once. It needs the lock.
func (f *Feed[T]) load(ctx context.Context, env Env) {
	began := time.Now()
	text, err := f.Source.Fetch(ctx)
	if err == nil && isCutShort(text, f.text) {
		f.Source.Forget()
		text, err = Confirm(ctx, text, f.text, func() (string, error) {
			defer f.Source.Forget()
			return f.Source.Fetch(ctx)
		})
	}
	if err != nil && ctx.Err() != nil {
		return // The configuration has ended, so this is no failure of the source.
	}

	before := f.state.Load()
	after := *before
	if err == nil {
		after = f.take(after, text)
	}
	if err == nil || errors.Is(err, errUnchanged) {
		err = f.parseErr
	}
	if err != nil {
		after = after.Failed(err)
	} else {
		after.Err, after.Checked = nil, began
		f.fetched.Store(true)
	}
	f.state.Store(&after)
	if IsNews(before.Health, after.Health) {
		f.format.Log(env.Logger, f.String(), before, &after)
	}
}

// take returns state with the value of text, if that is new and good.
func (f *Feed[T]) take(state State[T], text string) State[T] {
	f.parseErr = nil
	if text == f.text && !state.Loaded.IsZero() {
		return state
	}
	value, err := f.format.Parse(text)
	if err != nil {
		f.parseErr = err
		return state
	}
	f.text = text
	return f.format.Loaded(state, value, time.Now())
}

// Backoff returns the pause after some failures in a row: first, then twice as
// long each time, up to longest.
func Backoff(first, longest time.Duration, failures int) time.Duration {
	return min(first<<min(failures, 10), longest)
}
