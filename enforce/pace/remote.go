package pace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync/atomic"
	"time"
)

// ShardDigits is how many digits at the start of a key may decide which node
// of a store holds it. That lets a probe reach the node that failed.
const ShardDigits = 4

const (
	// requestTimeout is the longest that a request waits for the store.
	requestTimeout = 40 * time.Millisecond

	// callTimeout ends a call to the store. The call goes on after its request
	// has stopped waiting, so that a new connection is finished and kept.
	callTimeout = 5 * time.Second

	// probeCalls allows for a call that connects and one that is late by chance.
	probeCalls = 3

	minProbeDelay = 500 * time.Millisecond
	maxProbeDelay = 30 * time.Second
)

var errSlow = fmt.Errorf("the store takes over %v to answer", requestTimeout)

// A Store holds allowances that several servers share.
type Store interface {
	// Take is [Table.Take], as one atomic step. The key is at least
	// [ShardDigits] hex digits. Take must return when ctx ends.
	Take(ctx context.Context, key string, rate Rate) (time.Duration, error)
}

// Remote takes from a store, and from a local table while the store is slow or failing.
type Remote struct {
	Store Store
	Local *Table

	// Report is called once when an outage begins, and with nil when it ends.
	// An outage is a call that fails, or a store that is slow once connected.
	Report func(error)

	paused atomic.Bool // requests skip the store until a probe succeeds
}

// A reply is the result of one call to the store.
type reply struct {
	wait time.Duration
	err  error
}

// Take is [Table.Take]. ctx is the lifetime of s, not that of a request.
func (s *Remote) Take(ctx context.Context, key Key, rate Rate) time.Duration {
	// Storing only what the table has room for bounds the store too.
	if s.paused.Load() || !s.Local.hasRoom(key) {
		return s.Local.Take(key, rate)
	}
	digest := key.digest()
	replies := make(chan reply, 1)
	go func() { replies <- s.call(ctx, digest, rate) }()

	select {
	case r := <-replies:
		if r.err == nil {
			if r.wait == 0 {
				s.Local.Take(key, rate) // An outage must not refill the allowance.
			}
			return r.wait
		}
		replies <- r // A failure is handled as a late reply is.
	case <-time.After(requestTimeout):
	}

	first := s.paused.CompareAndSwap(false, true)
	if first {
		go s.resume(ctx, digest[:ShardDigits], replies)
	}
	return s.Local.Take(key, rate)
}

// resume ends the pause once the store is quick again. It waits for the reply
// that caused the pause, because that call may only be making a connection.
func (s *Remote) resume(ctx context.Context, shard string, replies <-chan reply) {
	defer s.paused.Store(false)
	err := (<-replies).err
	if err == nil {
		err = s.probe(ctx, shard)
	}
	if err == nil || ctx.Err() != nil {
		return
	}

	s.Report(err)
	began := time.Now()
	for err != nil {
		// Probes become rarer in a long outage, as a store's client may log each.
		delay := min(max(time.Since(began)/10, minProbeDelay), maxProbeDelay)
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		err = s.probe(ctx, shard)
	}
	s.Report(nil)
}

// probe returns nil if a shard answers as quickly as a request needs. The
// shard's digits are its key, so it uses no crawler's allowance.
func (s *Remote) probe(ctx context.Context, shard string) error {
	for range probeCalls {
		began := time.Now()
		r := s.call(ctx, shard, Rate{Interval: time.Millisecond, Burst: MaxBurst})
		if r.err != nil || time.Since(began) < requestTimeout {
			return r.err
		}
	}
	return errSlow
}

func (s *Remote) call(ctx context.Context, key string, rate Rate) reply {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	wait, err := s.Store.Take(ctx, key, rate)
	return reply{wait, err}
}

// digest is the same on every server, and holds none of a client's text.
func (k Key) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %x %d %t", k.Host, k.Bot, k.Network, k.Naming, k.DryRun))
	return hex.EncodeToString(sum[:16])
}
