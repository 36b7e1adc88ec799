package sitefile

import (
	"cmp"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Copy is the site's file as one audience was last given it by one route. It is never changed.
type Copy struct {
	source.State[*robots.File] // Value is nil until the site has given an answer that counts

	URL       string
	Audience  Audience
	Proxied   bool
	Redirects []string // the targets that lead to the file
	NoFile    bool
	Note      string // what the last answer was, if it was a refusal or led to another host

	blocks blocks
	last   try
}

// A try is what says when the site is to be asked again.
type try struct {
	began, ended time.Time // began is zero until the first
	forReader    time.Time // when a reader last caused one
	pause        pause     // zero if it has worked

	config   <-chan struct{} // is closed when the configuration that sent it has ended
	counters *Counters
	named    bool // no client has invented the host
}

// A pause leaves a site alone after tries that did not work.
type pause struct {
	misses int // in a row
	until  time.Time
}

const (
	firstPause = time.Minute
	maxPause   = time.Hour
	shortPause = time.Second

	// quickRefusals is how many networks in a row are tried without a short pause.
	quickRefusals = 3
)

// longer returns the pause that follows p.
func (p pause) longer(now time.Time) pause {
	return pause{p.misses + 1, now.Add(source.Backoff(firstPause, maxPause, p.misses))}
}

// after returns the copy that follows from an answer and the file in it, which
// may be nil. Neither a failure nor a refusal replaces good rules.
func (c *Copy) after(a *answer, file *robots.File, latest try) *Copy {
	next := *c
	next.last = latest
	next.last.pause = c.pauseAfter(a, latest)
	if a.kind == failed {
		next.State = c.Failed(a.err)
		return &next
	}

	next.Err, next.Note, next.blocks = nil, a.note(), a.blocks
	if a.isRefusal() {
		return &next
	}

	next.NoFile, next.Redirects = file == nil && a.kind != elsewhere, nil
	if file != nil { // A page that /robots.txt leads to is not exempt.
		next.Redirects = a.redirects
	}
	if file = cmp.Or(file, rules.None); file != c.Value {
		next.State = rules.FileFormat.Loaded(c.State, file, latest.ended)
	}
	return &next
}

func (c *Copy) pauseAfter(a *answer, latest try) pause {
	var earlier pause
	if wasFailure, isFailure := c.Err != nil, a.kind == failed; wasFailure == isFailure {
		earlier = c.last.pause
	}
	switch {
	case a.kind == failed && a.trouble == BackendUnreachable: // It serves no one, so a try costs it nothing.
		return pause{earlier.misses, latest.ended.Add(shortPause)}
	case a.kind == failed:
		return earlier.longer(latest.ended)
	case a.isRefusal() && earlier.misses < quickRefusals: // The next client may be welcome.
		return pause{earlier.misses + 1, latest.began}
	case a.isRefusal():
		return pause{earlier.misses, latest.ended.Add(shortPause)}
	default:
		return pause{}
	}
}
