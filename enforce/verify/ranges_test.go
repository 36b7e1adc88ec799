package verify

import "testing"

func TestParseRanges(t *testing.T) {
	for _, text := range []string{
		`{"creationTime": "2024-01-03T10:00:00.121331", "prefixes": [{"ipv4Prefix": "192.0.2.0/28"}, {"ipv6Prefix": "2001:db8::/32"}]}`,
		"\ufeff# ours\r\n192.0.2.1  # one\r\n\r\n2001:db8::5/32",
		"192.0.2.9/28\r2001:db8::1\r",
	} {
		v := &Verifier{Proofs: Proofs{"lampbot": {Lists: []Source[*Ranges]{list(t, text)}}}}
		for addr, want := range map[string]Authenticity{"192.0.2.1": Verified, "::ffff:192.0.2.1": Verified, "2001:db8::1": Verified, "192.0.2.16": Impostor} {
			equal(t, addr+" in "+text, checkLamp(v, from(addr)), want)
		}
	}
	for _, text := range []string{"", `{"prefixes": []}`, `{"prefixes": [{"ipv4Prefix": "192.0.2.0/2`, "<html>", "192.0.2.0/24 192.0.2.0/33"} {
		if _, err := ParseRanges(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
