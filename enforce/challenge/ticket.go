package challenge

import (
	"hash/maphash"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// redirectTime is how long a browser may take to follow a redirect.
	redirectTime = 10 * time.Second

	maxTickets = 4096
)

// Tickets let a browser without cookies follow the site's own redirect from a
// page that it has passed the check for. Each lets in one request.
type Tickets struct {
	seed   maphash.Seed
	issued *lru.Cache[ticketHolder, time.Time]
}

// A ticketHolder has no URL, as a proxy may rewrite the one that is redirected to.
type ticketHolder struct {
	addr      netip.Addr
	userAgent uint64
}

// NewTickets returns a set that has none.
func NewTickets() *Tickets {
	issued, _ := lru.New[ticketHolder, time.Time](maxTickets) // Only a size below 1 fails.
	return &Tickets{maphash.MakeSeed(), issued}
}

func (t *Tickets) holder(v *Visit) ticketHolder {
	return ticketHolder{v.Addr, maphash.String(t.seed, first(v.Header, "User-Agent"))}
}

// Issue gives a ticket to the browser that has made the visit.
func (t *Tickets) Issue(v *Visit) { t.issued.Add(t.holder(v), time.Now()) }

func (t *Tickets) redeem(v *Visit) bool {
	holder := t.holder(v)
	issued, ok := t.issued.Peek(holder)
	return ok && t.issued.Remove(holder) && v.Time.Sub(issued) < redirectTime
}
