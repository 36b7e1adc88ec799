package throttle

import (
	"context"
	"sync"
	"time"
)

// maxHold keeps a hung backend or a slow client from holding a place for ever.
const maxHold = 30 * time.Second

// A Place is one request's turn at the site.
type Place struct {
	row    *Row
	expiry *time.Timer

	mu         sync.Mutex
	isReleased bool
	onRelease  func()
}

func (r *Row) newPlace() *Place {
	r.countOpen()
	p := &Place{row: r}
	p.expiry = time.AfterFunc(maxHold, p.giveBack)
	return p
}

// Release gives the place to the next in line. A second call does nothing.
func (p *Place) Release() {
	p.expiry.Stop()
	p.giveBack()
}

func (p *Place) giveBack() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isReleased {
		return
	}
	p.isReleased = true
	p.row.giveBack()
	if p.onRelease != nil {
		p.onRelease()
	}
}

// IsHeld reports whether the place has been neither released nor held too long.
func (p *Place) IsHeld() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.isReleased
}

// Outlast returns a context that ends with the client's, but not while the place
// is held. PHP works on after its client has left, so a robot that hangs up must
// not free a place. The function that it returns ends both the hold and the context.
func (p *Place) Outlast(client context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(client))
	cancelIfLeft := func() {
		if client.Err() != nil {
			cancel()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onRelease = cancelIfLeft
	stop := context.AfterFunc(client, func() {
		if !p.IsHeld() {
			cancel()
		}
	})
	return ctx, func() {
		stop()
		p.Release()
		cancel()
	}
}
