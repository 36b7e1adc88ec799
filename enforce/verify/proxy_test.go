package verify

import (
	"fmt"
	"net/netip"
	"testing"
)

func TestSignOfProxy(t *testing.T) {
	const peer, other = stranger, "198.51.100.1"
	proofs := Proofs{"lampbot": {Lists: []Source[*Ranges]{list(t, "192.0.2.0/24")}}}
	for _, c := range []struct {
		client, header   string
		trusted, noProxy bool
		sign             string
		want             Authenticity
	}{
		{peer, "Accept", false, false, "", Impostor},
		{peer, "CF-Connecting-IP", false, false, "Cf-Connecting-Ip from an untrusted peer", Unknown},
		{peer, "X-Forwarded-For", false, true, "", Impostor},
		{other, "X-Forwarded-For", true, false, "", Impostor},
		{peer, "Accept", true, false, "a trusted proxy that names no client", Unknown},
		{"::ffff:" + peer, "Accept", true, false, "a trusted proxy that names no client", Unknown},
		{"10.0.0.1", "X-Forwarded-For", true, false, "a private address", Unknown},
		{"@", "Accept", false, true, "no address", Unknown},
		{"192.0.2.1", "Via", false, false, "", Verified},
	} {
		r := from(peer)
		r.ClientIP = c.client
		r.Trusted = c.trusted
		r.HTTP.Header.Set(c.header, other)
		var reported string
		v := &Verifier{Proofs: proofs, NoProxy: c.noProxy, OnDoubt: func(sign string, _ netip.Addr) { reported = sign }}
		equal(t, fmt.Sprint(c), checkLamp(v, r), c.want)
		equal(t, fmt.Sprint(c), reported, c.sign)
	}
}

func TestIsPublic(t *testing.T) {
	for addr, want := range map[string]bool{
		"198.51.100.1": true, "2001:db8::1": true,
		"127.0.0.1": false, "10.1.1.1": false, "::ffff:192.168.0.1": false, "100.64.0.1": false, "fd00::1": false, "fe80::1": false,
	} {
		equal(t, addr, isPublic(plain(netip.MustParseAddr(addr))), want)
	}
}
