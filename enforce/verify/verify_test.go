package verify

import (
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/testkit/dnstest"
	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

func TestProofsTogether(t *testing.T) {
	server := dnstest.Start(t,
		map[string]string{
			"198.51.100.1": "c1.lamp.example", "2001:db8::1": "c6.lamp.example",
			"198.51.100.2": "forged.lamp.example", "198.51.100.3": "c1.lamp.example", "198.51.100.4": "notlamp.example",
		},
		map[string]string{"c1.lamp.example": "198.51.100.1", "c6.lamp.example": "2001:db8::1", "notlamp.example": "198.51.100.4"})
	dns, domains := NewDNS(server.Addr), []string{"lamp.example"}
	type lists = []Source[*Ranges]
	loaded, missing := list(t, "192.0.2.0/24"), new(stub[*Ranges])
	outdated := &stub[*Ranges]{value: loaded.Value(), outdated: true}
	signers := []*Directory{NewDirectory(lampOrigin, directory(t, signtest.Directory()))}
	noKeysYet := []*Directory{NewDirectory(lampOrigin, new(stub[*Keys]))}

	for name, c := range map[string]struct {
		proof Proof
		want  map[string]Authenticity
	}{
		"nothing":           {Proof{}, map[string]Authenticity{stranger: Unknown}},
		"list":              {Proof{Lists: lists{loaded}}, map[string]Authenticity{"192.0.2.1": Verified, stranger: Impostor, "2001:db8::9": Unknown}},
		"one list missing":  {Proof{Lists: lists{missing, loaded}}, map[string]Authenticity{"192.0.2.1": Verified, stranger: Unknown}},
		"one list outdated": {Proof{Lists: lists{outdated, list(t, "198.51.100.1")}}, map[string]Authenticity{"192.0.2.1": Verified, stranger: Unknown}},
		"dns": {Proof{Domains: domains}, map[string]Authenticity{
			"198.51.100.1": Verified, "2001:db8::1": Verified,
			"198.51.100.2": Impostor, "198.51.100.3": Impostor, "198.51.100.4": Impostor, stranger: Impostor,
		}},
		"list and dns": {Proof{Lists: lists{loaded}, Domains: domains}, map[string]Authenticity{
			"192.0.2.1": Verified, "198.51.100.1": Verified, "198.51.100.2": Impostor, "2001:db8::9": Unknown,
		}},
		"dns and a missing list": {Proof{Lists: lists{missing}, Domains: domains}, map[string]Authenticity{"198.51.100.1": Verified, "198.51.100.2": Unknown}},
		"unsigned": {Proof{lists{loaded}, domains, signers}, map[string]Authenticity{
			"192.0.2.1": Verified, "198.51.100.1": Verified, stranger: Impostor, "2001:db8::9": Unknown,
		}},
		"unsigned, with no keys yet": {Proof{lists{loaded}, domains, noKeysYet}, map[string]Authenticity{"198.51.100.1": Verified, stranger: Unknown}},
	} {
		v := &Verifier{Proofs: Proofs{"lampbot": &c.proof}, DNS: dns}
		for addr, want := range c.want {
			equal(t, name+" at "+addr, checkLamp(v, from(addr)), want)
		}
	}
}

func TestCheapProofsGoFirst(t *testing.T) {
	server, key := dnstest.Start(t, nil, nil), signtest.NewEd25519(t)
	keys := directory(t, signtest.Directory(key))
	v := lampSigns(keys)
	v.DNS = NewDNS(server.Addr)
	proof := v.Proofs.Add("LampBot")
	proof.Lists, proof.Domains = []Source[*Ranges]{list(t, "192.0.2.0/24")}, []string{"lamp.example"}

	equal(t, "listed, with a new key", checkLamp(v, sign(from("192.0.2.1"), signtest.NewEd25519(t), signtest.Options{})), Verified)
	equal(t, "refreshes", keys.refreshes, 0)
	equal(t, "signed", checkLamp(v, sign(from(stranger), key, signtest.Options{})), Verified)
	equal(t, "queries", server.Queries.Load(), 0)
}

func TestWhichNameIsVerified(t *testing.T) {
	const google, ahrefs, apple = "192.0.2.1", "192.0.2.2", "192.0.2.3"
	v := &Verifier{Proofs: Proofs{}}
	for name, addr := range map[string]string{"Googlebot": google, "AhrefsBot": ahrefs, "Applebot": apple, "facebookexternalhit": "192.0.2.4"} {
		v.Proofs.Add(name).Lists = []Source[*Ranges]{list(t, addr)}
	}
	for _, c := range []struct {
		header, chosen, addr string
		want                 Authenticity
	}{
		{"googlebot/2.1", "", google, Verified},
		{"AhrefsBot/7.0 Googlebot/2.1", "Googlebot", ahrefs, Impostor},
		{"AhrefsBot/7.0 Googlebot/2.1", "AhrefsBot", ahrefs, Verified},
		{"AhrefsBot/7.0 Googlebot/2.1", "", ahrefs, Verified},
		{"OtherBot/1 AhrefsBot/7.0", "OtherBot", stranger, Impostor},
		{"Googlebot-Image/1.0", "Googlebot", google, Verified},
		{"Googlebot-Image/1.0", "Googlebot-Image", stranger, Impostor},
		{"Applebot/0.1", "Googlebot", apple, Verified},
		{"Applebot/0.1", "Googlebot", google, Impostor},
		{"facebookexternalhit/1.1", "facebookexternalhit", stranger, Unknown},
		{"facebookexternalhit/1.1 Googlebot/2.1", "", stranger, Unknown},
		{"facebookexternalhit/1.1 Googlebot/2.1", "Googlebot", stranger, Impostor},
		{"OtherBot/1 (like Googlebot)", "", stranger, Unknown},
	} {
		id := agent.Reader{}.Identify(c.header)
		equal(t, c.header+" as "+c.chosen, v.Check(from(c.addr), &id, c.chosen), c.want)
	}
}

func TestASignatureProvesOnlyItsName(t *testing.T) {
	key := signtest.NewEd25519(t)
	v := lampSigns(directory(t, signtest.Directory(key)))
	v.Proofs.Add("Googlebot").Lists = []Source[*Ranges]{list(t, "192.0.2.0/24")}
	signed, unsigned := sign(from(stranger), key, signtest.Options{}), from("192.0.2.1")
	unsigned.HTTP.Header.Set(agent.SignatureAgent, `"`+lampOrigin+`"`)
	for _, c := range []struct {
		header, chosen string
		r              *enforce.Request
		want           Authenticity
	}{
		{chrome, "", signed, Verified},
		{chrome, "", unsigned, Impostor},
		{"Googlebot/2.1", "Googlebot", signed, Impostor},
		{"Googlebot/2.1", "LampBot", signed, Verified},
		{"Googlebot/2.1", "LampBot", unsigned, Impostor},
		{"Googlebot/2.1", "lamp.example", unsigned, Impostor},
	} {
		id := identify(c.header, c.r)
		equal(t, c.header+" as "+c.chosen, v.Check(c.r, &id, c.chosen), c.want)
	}
}

func TestCommonChecksDoNotAllocate(t *testing.T) {
	v := lampSigns(directory(t, signtest.Directory()))
	v.Proofs.Add("LampBot").Lists = []Source[*Ranges]{list(t, "192.0.2.0/24")}
	v.Proofs.Add("Googlebot").Lists = v.Proofs.Add("LampBot").Lists
	listed := from("192.0.2.1")
	for header, want := range map[string]Authenticity{
		chrome: Unknown, "OtherBot/1": Unknown, "Applebot/0.1": Unknown,
		strings.Repeat("Long", 15) + "Bot/1": Unknown,
		"LampBot/1":                          Verified, "Googlebot-Image/1.0": Verified,
	} {
		var got Authenticity
		allocations := testing.AllocsPerRun(100, func() {
			id, r := agent.Reader{}.Identify(header), *listed // these are counted if they escape
			got = v.Check(&r, &id, id.Name())
		})
		equal(t, header, got, want)
		equal(t, "allocations for "+header, allocations, 0)
	}
}
