package challenge

import (
	"hash/maphash"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/caddyrobots/caddy-robots/enforce"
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

func (t *Tickets) holder(r *enforce.Request) ticketHolder {
	return ticketHolder{r.Addr(), maphash.String(t.seed, r.Header("User-Agent"))}
}

// Issue gives a ticket to the browser that has made the request.
func (t *Tickets) Issue(r *enforce.Request) { t.issued.Add(t.holder(r), time.Now()) }

func (t *Tickets) redeem(r *enforce.Request) bool {
	holder := t.holder(r)
	issued, ok := t.issued.Peek(holder)
	return ok && t.issued.Remove(holder) && r.Time.Sub(issued) < redirectTime
}
