package throttle

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// maxHold keeps a hung backend or a slow client from holding a place for ever.
const maxHold = 30 * time.Second

// A Place is one request's turn at the site.
type Place struct {
	row        *Row
	isReleased atomic.Bool

	expiry *time.Timer
	cancel context.CancelFunc
}

func (r *Row) newPlace() *Place {
	r.countOpen()
	return &Place{row: r}
}

// Begin starts the turn, and returns the context for the site's work. For as long
// as a place can be held, that does not end with the client's. PHP works on after
// its client has left, so a robot that hangs up must not free a place.
func (p *Place) Begin(client context.Context) (work context.Context) {
	work, p.cancel = context.WithCancel(context.WithoutCancel(client))
	p.expiry = time.AfterFunc(maxHold, func() {
		p.Release()
		context.AfterFunc(client, p.cancel)
	})
	return work
}

// End ends what Begin has started.
func (p *Place) End() {
	p.expiry.Stop()
	p.cancel()
	p.Release()
}

// Release gives the place to the next in line. A second call does nothing.
func (p *Place) Release() {
	if wasReleased := p.isReleased.Swap(true); !wasReleased {
		p.row.giveBack()
	}
}

// IsHeld reports whether the place has not been released yet.
func (p *Place) IsHeld() bool { return !p.isReleased.Load() }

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
