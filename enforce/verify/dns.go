package verify

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxAnswers = 16_384
	maxLookups = 64 // With this many under way, the outcome of another is unknown.
	maxNames   = 4  // Only this many names of one address are looked up forwards.

	// A lookup goes on after its request stops waiting, so the next request has the answer.
	maxWait       = time.Second
	lookupTimeout = 3 * time.Second
)

// These say how long an outcome is remembered.
const (
	keepVerified   = time.Hour
	keepUnverified = 10 * time.Minute
	keepFailure    = 2 * time.Second
)

// reverseOnly holds the domains in which some names of real crawlers have no
// address. Baidu tells sites to check only the reverse name.
var reverseOnly = []string{"baidu.com", "baidu.jp"}

// DNS confirms reverse DNS names forwards, and remembers the outcomes.
type DNS struct {
	resolver *net.Resolver

	mu      sync.Mutex
	answers *simplelru.LRU[question, *answer]
	running int
}

type question struct {
	addr    netip.Addr
	domains string // joined by spaces
}

type answer struct {
	ready   context.Context // ends when the outcome is in, or is not worth waiting for
	outcome Authenticity
	expires time.Time // zero until then
}

// NewDNS returns a DNS that asks server, a host and port, or the system's
// resolver if server is "".
func NewDNS(server string) *DNS {
	d := &DNS{resolver: net.DefaultResolver}
	if server != "" {
		d.resolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server)
		}}
	}
	d.answers, _ = simplelru.NewLRU[question, *answer](maxAnswers, nil) // fails only for a size below one
	return d
}

// check judges an address by its name, which has to be in one of domains.
func (d *DNS) check(ctx context.Context, addr netip.Addr, domains []string) Authenticity {
	if len(domains) == 0 {
		return Impostor
	}
	a := d.ask(question{addr, strings.Join(domains, " ")})
	if a == nil {
		return Unknown
	}
	select {
	case <-a.ready.Done():
	case <-ctx.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return a.outcome
}

// ask returns the answer, which may be on its way, or nil if too many are.
func (d *DNS) ask(q question) *answer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if a, ok := d.answers.Get(q); ok && (a.expires.IsZero() || time.Now().Before(a.expires)) {
		return a
	}
	if d.running == maxLookups {
		return nil
	}
	d.running++
	ready, done := context.WithTimeout(context.Background(), maxWait)
	a := &answer{ready: ready}
	d.answers.Add(q, a)
	go func() {
		defer done()
		outcome, keep := d.lookup(q)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.running--
		a.outcome, a.expires = outcome, time.Now().Add(keep)
	}()
	return a
}

// lookup confirms forwards because anyone can give their own address any name.
func (d *DNS) lookup(q question) (outcome Authenticity, keep time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	names, err := d.resolver.LookupAddr(ctx, q.addr.String())
	if failed(err) {
		return Unknown, keepFailure
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !within(name, strings.Fields(q.domains)) })

	network := "ip6"
	if q.addr.Is4() {
		network = "ip4"
	}
	outcome, keep = Impostor, keepUnverified
	for _, name := range names[:min(len(names), maxNames)] {
		// The final dot keeps the resolver from trying its search domains.
		addrs, err := d.resolver.LookupNetIP(ctx, network, strings.TrimSuffix(name, ".")+".")
		switch {
		case slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return addr.Unmap() == q.addr }):
			return Verified, keepVerified
		case failed(err):
			outcome, keep = Unknown, keepFailure
		case len(addrs) == 0 && within(name, reverseOnly):
			outcome = Unknown
		}
	}
	return outcome, keep
}

// failed tells a lookup that went wrong from one that found no such name.
func failed(err error) bool {
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	return err != nil && (!ok || !dnsErr.IsNotFound)
}

func within(name string, domains []string) bool {
	name = "." + strings.ToLower(strings.TrimSuffix(name, "."))
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
}
