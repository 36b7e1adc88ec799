package verify

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

// withEntries returns the key's directory with other entries before it.
func withEntries(key *signtest.Key, entries ...string) string {
	return strings.Replace(signtest.Directory(key), "[", "["+strings.Join(entries, ",")+",", 1)
}

func rsaEntry(bits int) string {
	return fmt.Sprintf(`{"kty":"RSA","e":"AQAB","n":%q}`, base64.RawURLEncoding.EncodeToString([]byte(strings.Repeat("\xff", bits/8))))
}

func TestParseKeys(t *testing.T) {
	key := signtest.NewEd25519(t)
	for _, c := range []struct {
		text string
		want int
	}{
		{"\ufeff" + signtest.Directory(key, signtest.NewRSA(t)) + "\r\n", 2},
		{`{"keys": []}`, 0},
		{key.JWK, 1},
		{withEntries(key, rsaEntry(4096)), 2},
		{withEntries(key, rsaEntry(1024), rsaEntry(4104)), 1},
		{withEntries(key, `{"kty":"RSA","n":"AQAB","e":"AA"}`, `{"kty":"RSA","n":"AA","e":"AQAB"}`, `{"kty":"RSA","n":"AQAB","e":"AQAAAAAAAAAA"}`), 1},
		{withEntries(key, `{"kty":"oct","k":"c2VjcmV0"}`, `{"kty":"OKP","crv":"Ed25519","x":"AA"}`, `{"kty":"RSA"}`, `{"kty":7}`, `null`, `[]`), 1},
		{strings.Replace(signtest.Directory(key), `"crv"`, `"kid":7,"d":"AA","x5c":["?"],"crv"`, 1), 1},
	} {
		equal(t, c.text, directory(t, c.text).value.Len(), c.want)
	}
	for text, want := range map[string]string{
		"": "expected a key directory", "<html>": "expected a key directory", `{"keys": [{"kty"`: "expected a key directory",
		`{"prefixes": []}`:                   `no "keys"`,
		rsaEntry(1024):                       "no usable key",
		`{"keys": [` + rsaEntry(1024) + `]}`: "no usable key",
		withEntries(key, strings.Repeat("{},", maxKeys-1)+"{}"): "the limit is 100",
	} {
		if _, err := ParseKeys(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func TestKeyIsFoundByKidOrThumbprint(t *testing.T) {
	key := signtest.NewEd25519(t)
	thumbprint, labelled := key.ID, strings.Replace(key.JWK, "{", `{"kid":"k1",`, 1)
	unusable := `{"kid":"k1","kty":"oct"}`
	for _, text := range []string{labelled, `{"keys":[` + unusable + "," + labelled + "," + unusable + `]}`} {
		for id, want := range map[string]Authenticity{"k1": Verified, thumbprint: Verified, "k2": Unknown} {
			key.ID = id
			equal(t, id+" in "+text, checkLamp(lampSigns(directory(t, text)), sign(from(stranger), key, options{})), want)
		}
	}
}

func FuzzParseKeys(f *testing.F) {
	f.Add(signtest.Directory(signtest.NewEd25519(f), signtest.NewRSA(f)))
	f.Add(`{"keys":[{"kty":"EC","crv":"P-256","x":"AA","y":"AA","d":"AA"},` + strings.Replace(rsaEntry(2048), "AQAB", "AAAAAAAAAAAAAQ", 1) + `]}`)
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := ParseKeys(text)
		if err != nil {
			return
		}
		for id, key := range keys.byID {
			for _, size := range []int{0, 64, 256} {
				if key != nil && key.verify([]byte("base"), []byte(strings.Repeat("x", size))) {
					t.Errorf("key %s accepts a made-up signature", id)
				}
			}
		}
	})
}
