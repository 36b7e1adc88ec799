package stats

import "time"

// A Cost is what some requests took from the site.
type Cost struct {
	Requests int64         `json:"requests"`
	Bytes    int64         `json:"bytes"`
	Backend  time.Duration `json:"backend_ns"`

	last int64 // the time of the latest, in Unix milliseconds
}

func (c Cost) weight() int64 { return c.Requests + c.Backend.Milliseconds() }

func (c *Cost) count(e *Event) {
	u := e.usage(e.Weight)
	c.add(&Cost{u.Requests, u.Bytes, u.Backend, e.Time.UnixMilli()})
}

func (c *Cost) add(more *Cost) {
	c.Requests += more.Requests
	c.Bytes += more.Bytes
	c.Backend += more.Backend
	c.last = max(c.last, more.last)
}

// wentOnAfter reports whether any of the requests came after a change, which so has not stopped them.
func (c Cost) wentOnAfter(change time.Time) bool { return c.last >= change.UnixMilli() }

// isPartOf reports whether c is enough for advice, and at least one part in share of the whole by any measure.
func (c Cost) isPartOf(whole *Usage, share int64) bool {
	return c.Requests >= minRequests &&
		(c.Requests >= whole.Requests/share || c.Bytes > whole.Bytes/share || c.Backend > whole.Backend/time.Duration(share))
}
