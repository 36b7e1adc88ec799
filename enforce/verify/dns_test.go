package verify

import (
	"net/netip"
	"sync"
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/testkit/dnstest"
)

func TestNamesWithNoAddress(t *testing.T) {
	server := dnstest.Start(t,
		map[string]string{
			"198.51.100.1": "a.crawl.baidu.com", "198.51.100.2": "b.crawl.baidu.com", "198.51.100.3": "a.crawl.baidu.com",
			"198.51.100.4": "forged.googlebot.com",
		},
		map[string]string{"a.crawl.baidu.com": "198.51.100.1"})
	dns := NewDNS(server.Addr)
	for _, c := range []struct {
		name, addr string
		want       Authenticity
	}{
		{"Baiduspider", "198.51.100.1", Verified},
		{"Baiduspider", "198.51.100.2", Unknown},
		{"Baiduspider", "198.51.100.3", Impostor}, // the name has another address
		{"Baiduspider", "198.51.100.4", Impostor},
		{"Googlebot", "198.51.100.2", Impostor},
		{"Googlebot", "198.51.100.4", Impostor},
	} {
		equal(t, c.name+" at "+c.addr, dns.check(t.Context(), netip.MustParseAddr(c.addr), agent.Lookup(c.name).Domains), c.want)
	}
	_, keep := dns.lookup(question{netip.MustParseAddr("198.51.100.2"), "baidu.com"})
	equal(t, "how long the doubt is remembered", keep, keepUnverified)
}

func TestAnswersAreRemembered(t *testing.T) {
	server := dnstest.Start(t, map[string]string{"198.51.100.1": "c1.lamp.example"}, map[string]string{"c1.lamp.example": "198.51.100.1"})
	v := &Verifier{Proofs: Proofs{"lampbot": {Domains: []string{"lamp.example"}}}, DNS: NewDNS(server.Addr)}
	equal(t, "at first", checkLamp(v, from("198.51.100.1")), Verified)

	asked := server.Queries.Load()
	server.Failing.Store(true)
	equal(t, "again", checkLamp(v, from("198.51.100.1")), Verified)
	equal(t, "queries", server.Queries.Load(), asked)
	equal(t, "a new address while DNS fails", checkLamp(v, from(stranger)), Unknown)
}

func TestLookupsAreBounded(t *testing.T) {
	server := dnstest.Start(t, nil, nil)
	server.Silent.Store(true)
	dns := NewDNS(server.Addr)
	var clients sync.WaitGroup
	for i := range 250 {
		clients.Go(func() {
			addr := netip.AddrFrom4([4]byte{198, 51, 100, byte(i)})
			equal(t, addr.String(), dns.check(t.Context(), addr, []string{"lamp.example"}), Unknown)
		})
	}
	clients.Wait()
	if n := server.Queries.Load(); n == 0 || n > 2*maxLookups {
		t.Errorf("%d queries", n)
	}
}
