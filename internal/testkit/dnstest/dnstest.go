// Package dnstest is a DNS server on loopback for tests.
package dnstest

import (
	"net"
	"net/netip"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
)

// A Server answers from fixed records.
type Server struct {
	Addr    string
	Queries atomic.Int64
	Failing atomic.Bool // it answers SERVFAIL
	Silent  atomic.Bool // it does not answer

	records []dns.RR
}

// Start serves, until the test ends, the name of each address and the address of each name.
func Start(t testing.TB, names, addrs map[string]string) *Server {
	s := new(Server)
	header := func(name string, kind uint16) dns.RR_Header {
		return dns.RR_Header{Name: dns.Fqdn(name), Rrtype: kind, Class: dns.ClassINET}
	}
	for addr, name := range names {
		reverse, _ := dns.ReverseAddr(addr)
		s.records = append(s.records, &dns.PTR{Hdr: header(reverse, dns.TypePTR), Ptr: dns.Fqdn(name)})
	}
	for name, addr := range addrs {
		if netip.MustParseAddr(addr).Is4() {
			s.records = append(s.records, &dns.A{Hdr: header(name, dns.TypeA), A: net.ParseIP(addr)})
		} else {
			s.records = append(s.records, &dns.AAAA{Hdr: header(name, dns.TypeAAAA), AAAA: net.ParseIP(addr)})
		}
	}

	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	s.Addr = conn.LocalAddr().String()
	go func() { _ = dns.ActivateAndServe(nil, conn, s) }() // it ends with the connection
	return s
}

// ServeDNS implements dns.Handler.
func (s *Server) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	s.Queries.Add(1)
	reply := new(dns.Msg).SetRcode(query, dns.RcodeNameError)
	reply.Authoritative, reply.RecursionAvailable = true, true
	for _, record := range s.records {
		if q := query.Question[0]; record.Header().Name == q.Name && record.Header().Rrtype == q.Qtype {
			reply.Rcode, reply.Answer = dns.RcodeSuccess, append(reply.Answer, record)
		}
	}
	if s.Failing.Load() {
		reply.Rcode, reply.Answer = dns.RcodeServerFailure, nil
	}
	if !s.Silent.Load() {
		_ = w.WriteMsg(reply)
	}
}
