package source

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
)

// fetchFunc is a source made of a function.
type fetchFunc func(ctx context.Context) (string, error)

func (f fetchFunc) Fetch(ctx context.Context) (string, error) { return f(ctx) }
func (fetchFunc) Forget()                                     {}
func (fetchFunc) String() string                              { return "test" }

var errBad, errDown = errors.New("bad text"), errors.New("down")

var quiet = Env{Logger: zap.NewNop()}

var textFormat = &Format[string]{
	Name: "text",
	Size: func(text string) (int, int) { return 0, len(text) },
	Parse: func(text string) (string, error) {
		if text == "bad" {
			return "", errBad
		}
		return text, nil
	},
}

func TestFeedKeepsTheLastGoodValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed := NewFeed(nil, textFormat)
		for i, step := range []struct {
			text      string
			err       error
			value     string
			stateErr  error
			newlyRead bool
		}{
			{"", errDown, "", errDown, false},
			{"one", nil, "one", nil, true},
			{"one", nil, "one", nil, false},
			{"", errDown, "one", errDown, false},
			{"", errUnchanged, "one", nil, false},
			{"bad", nil, "one", errBad, false},
			{"", errUnchanged, "one", errBad, false},
			{"one", nil, "one", nil, false},
			{"", nil, "", nil, true},
		} {
			before := feed.Health()
			feed.Source = fetchFunc(func(context.Context) (string, error) { return step.text, step.err })
			feed.Open(t.Context(), quiet)
			if got := feed.Health(); feed.Value() != step.value || !errors.Is(got.Err, step.stateErr) || (got.Loads > before.Loads) != step.newlyRead {
				t.Errorf("step %d: %q, %+v", i, feed.Value(), got)
			}
		}
	})
}

func TestHalfATextIsReadAgain(t *testing.T) {
	const whole = "Disallow: /private/\nDisallow: /more\n"
	for name, c := range map[string]struct {
		reads []string
		want  string
	}{
		"finished meanwhile": {[]string{"Disallow: /", "Disallow: /new\n"}, "Disallow: /new\n"},
		"still growing":      {[]string{"", "Disallow: /", whole}, whole},
		"really shorter":     {[]string{"Disallow: /private/\n", "Disallow: /private/\n"}, "Disallow: /private/\n"},
		"never the same":     {[]string{"D", "Di", "Dis", "Disa"}, whole},
		"another text":       {[]string{"Allow: /"}, "Allow: /"},
	} {
		synctest.Test(t, func(t *testing.T) {
			reads := append([]string{whole}, c.reads...)
			feed := NewFeed(fetchFunc(func(context.Context) (text string, _ error) {
				text, reads = reads[0], reads[1:]
				return text, nil
			}), textFormat)
			feed.Open(t.Context(), quiet)
			feed.Open(t.Context(), quiet)
			if feed.Value() != c.want || len(reads) > 0 {
				t.Errorf("%s: got %q, with %q not read", name, feed.Value(), reads)
			}
		})
	}
}

func TestFollowBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seconds []int
		start := time.Now()
		ctx, cancel := context.WithCancel(t.Context())
		NewFeed(fetchFunc(func(context.Context) (string, error) {
			seconds = append(seconds, int(time.Since(start).Seconds()))
			if len(seconds) < 11 {
				return "", errDown
			}
			if len(seconds) == 12 {
				cancel()
			}
			return "up", nil
		}), textFormat).Follow(ctx, quiet, 0, time.Hour)
		if want := []int{0, 1, 3, 7, 15, 31, 63, 127, 255, 495, 735, 735 + 3600}; !slices.Equal(seconds, want) {
			t.Errorf("fetched at %v", seconds)
		}
	})
}

func TestOutdatedAfterADayOfFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		downFrom := time.Now().Add(30 * time.Hour)
		feed := NewFeed(fetchFunc(func(context.Context) (string, error) {
			if time.Now().After(downFrom) {
				return "", errDown
			}
			return "up", nil
		}), textFormat)
		go feed.Follow(t.Context(), quiet, 0, time.Hour)
		time.Sleep(53 * time.Hour)
		before := feed.Outdated()
		time.Sleep(2 * time.Hour)
		if before || !feed.Outdated() {
			t.Errorf("outdated after 23 hours: %t; after 25: %t", before, feed.Outdated())
		}
	})
}

func TestEndedConfigurationIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	feed := NewFeed(fetchFunc(func(ctx context.Context) (string, error) { return "", ctx.Err() }), textFormat)
	feed.Open(ctx, quiet)
	if err := feed.Health().Err; err != nil {
		t.Error(err)
	}
}
