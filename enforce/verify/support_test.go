package verify

import (
	"net"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

const (
	lampOrigin = "https://lamp.example"
	page       = "https://site.example/a%20b/c?q=x+y~*;z&r=1"
	stranger   = "203.0.113.1"
	chrome     = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// A stub is a source that a test sets by hand.
type stub[T any] struct {
	value     T
	checked   time.Time
	outdated  bool
	refreshes int
}

func (s *stub[T]) Value() T           { return s.value }
func (s *stub[T]) Checked() time.Time { return s.checked }
func (s *stub[T]) Outdated() bool     { return s.outdated }
func (s *stub[T]) Refresh()           { s.refreshes++ }

func list(t testing.TB, text string) Source[*Ranges] {
	t.Helper()
	ranges, err := ParseRanges(text)
	if err != nil {
		t.Fatal(err)
	}
	return Fixed(ranges)
}

func directory(t testing.TB, text string) *stub[*Keys] {
	t.Helper()
	keys, err := ParseKeys(text)
	if err != nil {
		t.Fatal(err)
	}
	return &stub[*Keys]{value: keys, checked: noon.Add(-time.Hour)}
}

// lampSigns returns a verifier that knows LampBot by its signature alone.
func lampSigns(keys Source[*Keys]) *Verifier {
	proofs := Proofs{"lampbot": {Directories: []*Directory{NewDirectory(lampOrigin, keys)}}}
	proofs.AddHost(lampOrigin, proofs["lampbot"])
	return &Verifier{Proofs: proofs}
}

// from returns a request for page that comes straight from addr, at noon.
func from(addr string) *enforce.Request {
	u, _ := url.Parse(page)
	return &enforce.Request{
		HTTP:   &http.Request{Host: u.Host, Header: http.Header{}, RemoteAddr: net.JoinHostPort(addr, "1")},
		Method: http.MethodGet, Target: u.RequestURI(), Origin: enforce.Origin{HTTPS: true}, ClientIP: addr, Time: noon,
	}
}

// sign signs r as it is from [from]. The options default to LampBot at noon.
func sign(r *enforce.Request, key *signtest.Key, o signtest.Options) *enforce.Request {
	if o.Agent == "" {
		o.Agent = lampOrigin
	}
	if o.Created.IsZero() {
		o.Created = noon
	}
	key.Sign(r.HTTP.Header, http.MethodGet, page, o)
	return r
}

func identify(userAgent string, r *enforce.Request) agent.Identity {
	return agent.Reader{}.WithSigner("LampBot", lampOrigin).IdentifyHeaders([]string{userAgent}, r.HTTP.Header[agent.SignatureAgent])
}

func checkLamp(v *Verifier, r *enforce.Request) Authenticity {
	id := identify("LampBot/1.0", r)
	return v.Check(r, &id, "")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
