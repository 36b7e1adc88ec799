package challenge

import (
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
)

// These are the default and the limit of Checker.Automatic.
const (
	DefaultAutomatic = 60
	MaxAutomatic     = 1_000_000
)

var (
	addressRate = pace.Rate{Interval: time.Minute / 10, Burst: 40}
	pressedRate = pace.Rate{Interval: time.Minute / 10, Burst: 200}
)

// siteRate allows at once what comes in 100 seconds.
func (c *Checker) siteRate() pace.Rate {
	return pace.Rate{Interval: time.Minute / time.Duration(c.Automatic), Burst: c.Automatic * 100 / 60}
}

func siteKey(r *enforce.Request) pace.Key { return pace.Key{Origin: r.Origin, AnyHost: !r.Named} }

func addressKey(r *enforce.Request) pace.Key {
	return pace.Key{Origin: r.Origin, Bot: "address", Network: pace.NetworkOf(r.Addr())}
}

// hasAutomatic reports whether a page would need no press. It spends nothing.
func (c *Checker) hasAutomatic(r *enforce.Request) bool {
	if c.Automatic == 0 {
		return false
	}
	if c.Budgets.Peek(siteKey(r), c.siteRate()) > 0 {
		c.ranOut.Store(r.Time.Unix())
		return false
	}
	return c.Budgets.Peek(addressKey(r), addressRate) == 0
}

// spend counts one page against the budgets that go with a pass, or with none,
// and reports whether they had it.
func (c *Checker) spend(r *enforce.Request, held pass) bool {
	if held.valid && held.pressed {
		return c.Budgets.Take(pace.Key{Origin: r.Origin, Bot: held.id, Naming: pace.Unknown}, pressedRate) == 0
	}
	if !c.hasAutomatic(r) {
		return false
	}
	c.Budgets.Take(addressKey(r), addressRate)
	return c.Budgets.Take(siteKey(r), c.siteRate()) == 0
}

// spendAs is spend for a request that by has sent. No budget limits presses, as
// that would turn a person away.
func (c *Checker) spendAs(r *enforce.Request, by actor, held pass) bool {
	return by == button || c.spend(r, held)
}

// RanOut reports whether the site's budget has been empty in the minute before now.
func (c *Checker) RanOut(now time.Time) bool { return now.Unix()-c.ranOut.Load() <= 60 }
