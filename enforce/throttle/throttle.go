// Package throttle gives each kind of robot a few places at a site, which its
// requests take in turn.
//
// It counts requests in flight, and not a rate, so it needs no knowledge of what
// a page costs: the slower the site, the fewer robots get in. Each kind has a row
// of its own, so that a flood of one kind does not crowd out the others.
package throttle

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// MaxPlaces is more than any app works on at once.
const MaxPlaces = 10_000

const (
	// A search engine drops URLs that keep failing, and a person must not be kept waiting.
	searchPatience  = 10 * time.Second
	crawlerPatience = time.Second
	browserPatience = 500 * time.Millisecond

	// CalmAfter is how long a site counts as busy after a request was refused.
	CalmAfter = 10 * time.Second
)

// A Config is all that tells one throttle from another.
type Config struct {
	Places int
	DryRun bool // every request gets a place, and is only counted
}

// A Throttle is the rows of one directive.
type Throttle struct {
	Config   Config
	Crawlers *Row // all that have no row of their own
	Browsers *Row // those that ask for a page and have no pass

	token         string       // It is secret, and marks the requests that hold a place.
	searchEngines sync.Map     // of *Row, by name
	lastRefusal   atomic.Int64 // in Unix nanoseconds
}

// New returns a throttle whose places are all free.
func New(config Config) *Throttle {
	t := &Throttle{Config: config, token: rand.Text()}
	t.Crawlers = t.newRow("crawlers", crawlerPatience)
	t.Browsers = t.newRow("browsers", browserPatience)
	return t
}

// SearchEngine returns the row that a search or ads crawler has to itself. Rows
// are never dropped, so the name must be the catalogue's.
func (t *Throttle) SearchEngine(name string) *Row {
	row, ok := t.searchEngines.Load(name)
	if !ok {
		row, _ = t.searchEngines.LoadOrStore(name, t.newRow(name, searchPatience))
	}
	return row.(*Row)
}

// BusyFor returns how much longer the site counts as busy, or 0 if it does not.
func (t *Throttle) BusyFor() time.Duration {
	return max(time.Until(time.Unix(0, t.lastRefusal.Load()).Add(CalmAfter)), 0)
}

// A RowStatus is the state of one row.
type RowStatus struct {
	Row      string `json:"row"` // "crawlers", "browsers", or the name of a search or ads crawler
	Open     int64  `json:"open"`
	Waiting  int64  `json:"waiting"`
	MostOpen int64  `json:"most_open"`
	Refused  int64  `json:"refused"` // for browsers, sent to the check
}

// Status returns the two shared rows, and then those of the search engines that have come.
func (t *Throttle) Status() []RowStatus {
	var own []RowStatus
	for _, row := range t.searchEngines.Range {
		own = append(own, row.(*Row).status())
	}
	slices.SortFunc(own, func(a, b RowStatus) int { return cmp.Compare(a.Row, b.Row) })
	return append([]RowStatus{t.Crawlers.status(), t.Browsers.status()}, own...)
}
