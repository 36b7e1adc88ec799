package throttle

import (
	"context"
	"sync/atomic"
	"time"
)

// A Row is the places of one kind of robot, and the line that waits for them.
type Row struct {
	throttle *Throttle
	name     string
	patience time.Duration

	// taken has a value for each place that is held. Go serves its senders in order.
	taken chan struct{}

	open, waiting, mostOpen, refused atomic.Int64
}

func (t *Throttle) newRow(name string, patience time.Duration) *Row {
	return &Row{throttle: t, name: name, patience: patience, taken: make(chan struct{}, t.Config.Places)}
}

// TryTake returns a place if one is free, and otherwise nil.
func (r *Row) TryTake() *Place {
	if r.throttle.Config.DryRun {
		return r.newPlace()
	}
	select {
	case r.taken <- struct{}{}:
		return r.newPlace()
	default:
		return nil
	}
}

// Take waits for a place. It returns nil, and counts a refusal, if the row's
// patience runs out or the client leaves.
func (r *Row) Take(client context.Context) *Place {
	if place := r.TryTake(); place != nil {
		return place
	}
	r.waiting.Add(1)
	defer r.waiting.Add(-1)
	select {
	case r.taken <- struct{}{}:
		return r.newPlace()
	case <-client.Done():
	case <-time.After(r.patience):
	}
	r.CountRefusal()
	return nil
}

// CountRefusal notes that a request has gone without a place.
func (r *Row) CountRefusal() {
	r.refused.Add(1)
	r.throttle.lastRefusal.Store(time.Now().UnixNano())
}

func (r *Row) countOpen() {
	open := r.open.Add(1)
	for {
		most := r.mostOpen.Load()
		if open <= most || r.mostOpen.CompareAndSwap(most, open) {
			return
		}
	}
}

func (r *Row) giveBack() {
	r.open.Add(-1)
	if !r.throttle.Config.DryRun {
		<-r.taken
	}
}

func (r *Row) status() RowStatus {
	return RowStatus{Row: r.name, Open: r.open.Load(), Waiting: r.waiting.Load(), MostOpen: r.mostOpen.Load(), Refused: r.refused.Load()}
}
