package throttle

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxHold keeps a hung backend or a slow client from holding a place for ever.
const maxHold = 30 * time.Second

// A Place is one request's turn at the site.
type Place struct {
	row    *Row
	client context.Context
	cancel context.CancelFunc // ends the site's work
	expiry *time.Timer

	mu         sync.Mutex
	isReleased bool
	unlink     func() bool // keeps the client's end from calling cancel; set by Release
}

func (r *Row) newPlace() *Place {
	r.countOpen()
	return &Place{row: r}
}

// Begin starts the turn, and returns the context for the site's work. While the
// place is held, that does not end with the client's. PHP works on after its client
// has left, so a robot that hangs up must not free a place.
func (p *Place) Begin(client context.Context) (work context.Context) {
	p.client = client
	work, p.cancel = context.WithCancel(context.WithoutCancel(client))
	p.expiry = time.AfterFunc(maxHold, p.Release)
	return work
}

// Release gives the place to the next in line, while the work goes on for as long
// as its client stays. A second call does nothing.
func (p *Place) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isReleased {
		p.isReleased = true
		p.row.giveBack()
		p.unlink = context.AfterFunc(p.client, p.cancel)
	}
}

// End ends what Begin has started. Call it once.
func (p *Place) End() {
	p.expiry.Stop()
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isReleased {
		p.unlink()
		return
	}
	p.isReleased = true
	p.row.giveBack()
}

// IsHeld reports whether the place has not been given back yet.
func (p *Place) IsHeld() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.isReleased
}

const markHeader = "Caddy-Robots-Place"

// Mark notes the place in a request's headers. An app that calls its own site with
// its visitor's headers would otherwise wait for the place that it holds.
func (p *Place) Mark(header http.Header) {
	header[markHeader] = append(header[markHeader], p.row.throttle.token)
}

// IsMarked reports whether the headers are those of a request that holds one of t's places.
func (t *Throttle) IsMarked(header http.Header) bool {
	// An app that passes the header on may join its values.
	return slices.ContainsFunc(header[markHeader], func(value string) bool { return strings.Contains(value, t.token) })
}
