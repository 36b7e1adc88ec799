package challenge

import (
	"time"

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

func siteKey(v *Visit) pace.Key { return pace.Key{Origin: v.Origin, AnyHost: v.AnyHost} }

func addressKey(v *Visit) pace.Key {
	return pace.Key{Origin: v.Origin, Bot: "address", Network: pace.NetworkOf(v.Addr)}
}

// hasAutomatic reports whether a page would need no press. It spends nothing.
func (c *Checker) hasAutomatic(v *Visit) bool {
	if c.Automatic == 0 {
		return false
	}
	if c.Budgets.Peek(siteKey(v), c.siteRate()) > 0 {
		c.ranOut.Store(v.Time.Unix())
		return false
	}
	return c.Budgets.Peek(addressKey(v), addressRate) == 0
}

// spend counts one page against the budgets that go with a pass, or with none,
// and reports whether they had it.
func (c *Checker) spend(v *Visit, held pass) bool {
	if held.valid && held.pressed {
		return c.Budgets.Take(pace.Key{Origin: v.Origin, Bot: held.id, Naming: pace.Unknown}, pressedRate) == 0
	}
	if !c.hasAutomatic(v) {
		return false
	}
	c.Budgets.Take(addressKey(v), addressRate)
	return c.Budgets.Take(siteKey(v), c.siteRate()) == 0
}

// spendAs is spend for a visit that by has sent. No budget limits presses, as
// that would turn a person away.
func (c *Checker) spendAs(v *Visit, by actor, held pass) bool {
	return by == button || c.spend(v, held)
}

// RanOut reports whether the site's budget has been empty in the minute before now.
func (c *Checker) RanOut(now time.Time) bool { return now.Unix()-c.ranOut.Load() <= 60 }
