package guard

import (
	"context"
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/source"
)

// A sourceKey is what a feed is about. It has a location or a text.
type sourceKey struct {
	format         string
	location, text string
}

// A follower is one configuration's use of a feed.
type follower struct {
	feed
	format string
	every  time.Duration // the shortest refresh that any guard asks for

	isBuiltin bool // it is an operator's list or keys, which the catalogue names
}

// run keeps the feed current until ctx ends.
func (f *follower) run(ctx context.Context, env source.Env) {
	var first time.Duration
	if health := f.Health(); f.isBuiltin && health.Err == nil {
		first = time.Until(health.Checked.Add(f.every))
	}
	f.Follow(ctx, env, min(first, f.every), f.every)
}

// feed is a source.Feed of any type.
type feed interface {
	Follow(ctx context.Context, env source.Env, first, every time.Duration)
	Health() source.Health
	String() string
}

// followAt follows a path or URL.
func followAt[T any](g *Guard, format *source.Format[T], location string, every time.Duration) (*source.Feed[T], error) {
	src, err := source.At(location)
	if err != nil {
		return nil, err
	}
	return follow(g, format, sourceKey{location: location}, src, every), nil
}

// follow returns the one feed that all guards have for a key, with what is local
// already read. It is kept current once the configuration starts.
func follow[T any](g *Guard, format *source.Format[T], key sourceKey, src source.Source, every time.Duration) *source.Feed[T] {
	s := g.shared
	key.format = format.Name
	f := s.followers[key]
	if f == nil {
		feed := source.NewFeed(src, format)
		if old := s.previous.followers[key]; old != nil {
			feed = old.feed.(*source.Feed[T])
		}
		env := s.env()
		s.await(func() { feed.Open(s.ctx, env) })
		f = &follower{feed: feed, format: format.Name, every: every}
		s.followers[key] = f
	}
	f.every = min(f.every, every)
	if !slices.Contains(g.feeds, f) {
		g.feeds = append(g.feeds, f)
	}
	return f.feed.(*source.Feed[T])
}
