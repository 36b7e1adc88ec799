// Package signtest signs requests as a Web Bot Auth agent does, for tests and
// benchmarks. It shares no code with the verifier, so that each checks the other.
package signtest

import (
	"cmp"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// A Key is a private key that was made for one test.
type Key struct {
	JWK string // its public half
	ID  string // what it signs as keyid: at first, the thumbprint of that

	t    testing.TB
	alg  string
	sign func(base []byte) ([]byte, error)
}

var encode = base64.RawURLEncoding.EncodeToString

// NewEd25519 makes an Ed25519 key.
func NewEd25519(t testing.TB) *Key {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	jwk := fmt.Sprintf(`{"crv":"Ed25519","kty":"OKP","x":%q}`, encode(public))
	return newKey(t, jwk, "ed25519", func(base []byte) ([]byte, error) { return ed25519.Sign(private, base), nil })
}

// NewRSA makes an RSA key of 2048 bits, which signs with RSA-PSS.
func NewRSA(t testing.TB) *Key {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	jwk := fmt.Sprintf(`{"e":%q,"kty":"RSA","n":%q}`, encode(big.NewInt(int64(private.E)).Bytes()), encode(private.N.Bytes()))
	return newKey(t, jwk, "rsa-pss-sha512", func(base []byte) ([]byte, error) {
		digest := sha512.Sum512(base)
		return rsa.SignPSS(rand.Reader, private, crypto.SHA512, digest[:], &rsa.PSSOptions{SaltLength: sha512.Size})
	})
}

// newKey takes a JWK in the form that RFC 7638 hashes for a thumbprint.
func newKey(t testing.TB, jwk, alg string, sign func([]byte) ([]byte, error)) *Key {
	thumbprint := sha256.Sum256([]byte(jwk))
	return &Key{ID: encode(thumbprint[:]), t: t, JWK: jwk, alg: alg, sign: sign}
}

// Directory returns the JSON that publishes the keys.
func Directory(keys ...*Key) string {
	var jwks []string
	for _, key := range keys {
		jwks = append(jwks, key.JWK)
	}
	return `{"keys":[` + strings.Join(jwks, ",") + `]}`
}

// Options say how to sign. Only Agent is needed for an ordinary signature.
type Options struct {
	Agent string // the origin in Signature-Agent; if empty, that header is not sent
	Bare  bool   // send Signature-Agent in its older form, a bare string
	Label string // default: sig1

	Created time.Time // default: now
	Expires time.Time // default: an hour after Created

	// Covers lists the components besides Signature-Agent, each as a name and
	// its parameters, such as `@query-param;name="q"`. Default: @authority
	Covers []string

	// Values gives the value of each of Covers that has parameters.
	Values map[string]string

	// Edit changes the member of Signature-Input before it is signed.
	Edit func(input string) string
}

// Sign adds a signature for a request to its header, beside any that it has.
func (k *Key) Sign(header http.Header, method, location string, o Options) {
	k.t.Helper()
	u, err := url.Parse(location)
	if err != nil {
		k.t.Fatal(err)
	}
	label := cmp.Or(o.Label, "sig1")
	created := cmp.Or(o.Created, time.Now())
	expires := cmp.Or(o.Expires, created.Add(time.Hour))
	if o.Covers == nil {
		o.Covers = []string{"@authority"}
	}

	var base strings.Builder
	var identifiers []string
	cover := func(component, value string) {
		name, _, _ := strings.Cut(component, ";")
		identifier := `"` + name + `"` + component[len(name):]
		identifiers = append(identifiers, identifier)
		fmt.Fprintf(&base, "%s: %s\n", identifier, value)
	}
	derived := derive(method, u)
	for _, component := range o.Covers {
		cover(component, cmp.Or(o.Values[component], derived[component], strings.Join(header.Values(component), ", ")))
	}
	switch agent := `"` + o.Agent + `"`; {
	case o.Agent == "":
	case o.Bare:
		header.Add("Signature-Agent", agent)
		cover("signature-agent", agent)
	default:
		header.Add("Signature-Agent", label+"="+agent)
		cover(`signature-agent;key="`+label+`"`, agent)
	}

	input := fmt.Sprintf(`(%s);created=%d;expires=%d;keyid=%q;alg=%q;tag="web-bot-auth"`,
		strings.Join(identifiers, " "), created.Unix(), expires.Unix(), k.ID, k.alg)
	if o.Edit != nil {
		input = o.Edit(input)
	}
	signature, err := k.sign([]byte(base.String() + `"@signature-params": ` + input))
	if err != nil {
		k.t.Fatal(err)
	}
	header.Add("Signature-Input", label+"="+input)
	header.Add("Signature", label+"=:"+base64.StdEncoding.EncodeToString(signature)+":")
}

// derive returns the components that come from the request line. The URL has
// to be in its normal form, with a lower-case host and no default port.
func derive(method string, u *url.URL) map[string]string {
	return map[string]string{
		"@method":         method,
		"@scheme":         u.Scheme,
		"@authority":      u.Host,
		"host":            u.Host,
		"@target-uri":     u.Scheme + "://" + u.Host + u.RequestURI(),
		"@request-target": u.RequestURI(),
		"@path":           cmp.Or(u.EscapedPath(), "/"),
		"@query":          "?" + u.RawQuery,
	}
}
