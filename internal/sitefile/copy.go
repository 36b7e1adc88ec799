package sitefile

import (
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/pace"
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

	// changedBy is the one network that has been given these rules in place of others, or
	// nil. The site may have banned that client, so the next network asks again.
	changedBy *pace.Network

	blocks    blocks
	config    <-chan struct{} // is closed when the configuration that has checked it ends
	forReader time.Time       // when a reader last had it checked
	tried     time.Time       // when the last fetch began, whatever came of it
	counters  *Counters       // nil until a fetch has ended
	usual     bool            // its host is written in the usual way
	named     bool            // the configuration names that host too
}

// after returns the copy that follows from a fetch. Neither a failure nor a refusal replaces good rules.
func (c *Copy) after(f *fetch, a *answer, config <-chan struct{}) *Copy {
	next := *c
	next.tried, next.counters, next.named = f.began, f.counters, f.named
	if a.kind == failed {
		next.State = c.Failed(a.err)
		return &next
	}
	next.Err, next.Note, next.blocks = nil, a.note(), a.blocks
	if a.isRefusal() {
		return &next
	}

	file := f.file.Load()
	next.NoFile, next.Redirects = file == rules.None && a.kind != elsewhere, nil
	if file != rules.None { // A page that /robots.txt leads to is not exempt.
		next.Redirects = a.redirects
	}
	if file != c.Value {
		next.State = rules.FileFormat.Loaded(c.State, file, time.Now())
	}
	switch network := f.network.network; {
	case c.isUnconfirmedFor(network):
		next.changedBy = nil
	case c.Value != nil && file != c.Value:
		next.changedBy = &network
	}
	next.Checked, next.config = f.began, config
	if f.entry.wasReadSince(c.Checked) {
		next.forReader = f.began
	}
	return &next
}

func (c *Copy) isUnconfirmedFor(network pace.Network) bool {
	return c.changedBy != nil && *c.changedBy != network
}
