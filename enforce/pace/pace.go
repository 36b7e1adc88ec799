// Package pace keeps allowances: those of Crawl-delay, and the challenge's budgets.
//
// An allowance is one number: the time at which its crawler will have paid
// for all its requests. Each request moves that time on by one interval, and
// is refused if it would then lie more than a burst of intervals ahead. This
// is the generic cell rate algorithm. Nothing sleeps.
package pace

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// MaxBurst keeps a burst of the longest delays within a time.Duration.
const MaxBurst = 1000

// A Rate is one request an Interval, with up to Burst at once.
type Rate struct {
	Interval time.Duration
	Burst    int
}

// A Key names an allowance.
type Key struct {
	enforce.Origin
	Bot     string  // or whatever else the allowance is for
	Network Network // zero if all addresses share the allowance
	Naming  Naming
	DryRun  bool // A dry run must not use up an allowance that is enforced.
	AnyHost bool // the site takes hosts that its configuration does not name
}

// Naming says who chose a key's name.
type Naming uint8

// The namings.
const (
	Known    Naming = iota // the catalogue or the file has the name
	Unknown                // the client made it up
	Impostor               // the client borrowed it
)

// A Network is an IPv4 address or an IPv6 /64, which one machine often has whole.
type Network [16]byte

// NetworkOf returns the network that addr counts as.
func NetworkOf(addr netip.Addr) Network {
	network := addr.As16()
	if !addr.Unmap().Is4() {
		clear(network[8:])
	}
	return network
}

// A Table holds allowances in a fixed 6 MiB. One that is in use is never
// dropped, so a flood of invented keys resets nothing; a key that finds no
// room goes unlimited until some is free. Keys that clients can invent have
// their own parts, and cannot crowd out a known crawler.
type Table struct {
	seed  maphash.Seed
	epoch time.Time

	mu    sync.Mutex
	parts *[3][1 << 14]bucket
}

type bucket [8]allowance

type allowance struct {
	key  uint64
	paid time.Duration // since the epoch
}

// NewTable returns a table in which every allowance is full.
func NewTable() *Table {
	return &Table{seed: maphash.MakeSeed(), epoch: time.Now(), parts: new([3][1 << 14]bucket)}
}

// Take uses one request of an allowance. If there is none left it returns how
// long it is until there will be.
func (t *Table) Take(key Key, rate Rate) time.Duration { return t.charge(key, rate, rate.Interval) }

// Peek returns what Take would, and uses nothing.
func (t *Table) Peek(key Key, rate Rate) time.Duration { return t.charge(key, rate, 0) }

func (t *Table) charge(key Key, rate Rate, price time.Duration) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Since(t.epoch)
	a := t.find(key, now)
	if a == nil {
		return 0
	}
	ahead := time.Duration(rate.Burst) * rate.Interval
	// The upper bound shortens a wait that began when the delay was longer.
	a.paid = min(max(a.paid, now), now+ahead)
	if wait := a.paid + rate.Interval - ahead - now; wait > 0 {
		return wait
	}
	a.paid += price
	return 0
}

func (t *Table) hasRoom(key Key) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.find(key, time.Since(t.epoch)) != nil
}

// find returns the key's allowance, or gives the key the place of one that is
// no longer in use. The caller holds the lock.
func (t *Table) find(key Key, now time.Duration) *allowance {
	part := &t.parts[0]
	if key.Naming != Known {
		part = &t.parts[1]
	} else if key.Network != (Network{}) || key.AnyHost {
		part = &t.parts[2]
	}
	hash := maphash.Comparable(t.seed, key)
	b := &part[hash%uint64(len(part))]

	var free *allowance
	for i := range b {
		if b[i].key == hash {
			return &b[i]
		}
		if b[i].paid <= now {
			free = &b[i]
		}
	}
	if free != nil {
		free.key = hash
	}
	return free
}
