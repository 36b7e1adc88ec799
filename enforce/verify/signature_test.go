package verify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

type options = signtest.Options

func covering(components ...string) options { return options{Covers: components} }

// editing replaces part of Signature-Input before it is signed.
func editing(pattern, with string) options {
	return options{Edit: func(input string) string { return regexp.MustCompile(pattern).ReplaceAllString(input, with) }}
}

func replaceIn(header, old, with string) func(*enforce.Request) {
	return func(r *enforce.Request) {
		r.HTTP.Header.Set(header, strings.Replace(r.HTTP.Header.Get(header), old, with, 1))
	}
}

func TestSignatures(t *testing.T) {
	// Each gives the outcome without a proxy, and with one.
	var (
		good     = [2]Authenticity{Verified, Verified}
		doubtful = [2]Authenticity{Impostor, Unknown}
		bad      = [2]Authenticity{Impostor, Impostor}
	)
	everything := covering("@method", "@scheme", "@authority", "@target-uri", "@request-target", "@path", "@query", "host", "x-dict")
	withValue := func(component, value string) options {
		return options{Covers: []string{"@authority", component}, Values: map[string]string{component: value}}
	}
	cases := map[string]struct {
		options options
		change  func(r *enforce.Request) // after signing
		want    [2]Authenticity
	}{
		"dictionary":          {options{}, nil, good},
		"bare string":         {options{Bare: true}, nil, good},
		"origin spelled anew": {options{Agent: "https://LAMP.example:443/"}, nil, good},
		"directory as agent":  {options{Agent: agent.Signer(lampOrigin).Directory()}, nil, good},
		"no alg":              {editing(`;alg="[^"]*"`, ""), nil, good},
		"a nonce":             {editing(`$`, `;nonce="abc"`), nil, good},
		"spaces in the input": {options{}, replaceIn("Signature-Input", "(", "(  "), good},
		"every component":     {everything, nil, good},
		"query parameter":     {withValue(`@query-param;name="q"`, "x%20y%7E*%3Bz"), nil, good},
		"dictionary member":   {withValue(`x-dict;key="b"`, "(1 2);p"), nil, good},
		"strict header":       {withValue("x-dict;sf", "a=1, b=(1 2);p"), nil, good},
		"binary header":       {withValue("x-dict;bs", ":YT0x:, :Yj0oMSAgMik7cA==:"), nil, good},
		"host spelled anew":   {covering("@authority", "@target-uri"), func(r *enforce.Request) { r.HTTP.Host = "Site.example:443" }, good},
		"whole URL as target": {covering("@target-uri", "@path", "@query"), func(r *enforce.Request) { r.Target = page }, good},
		"path not covered":    {options{}, func(r *enforce.Request) { r.Target = "/other" }, good},
		"a minute early":      {options{Created: noon.Add(time.Minute)}, nil, good},
		"a minute late":       {options{Created: noon.Add(-time.Hour), Expires: noon.Add(-time.Minute)}, nil, good},

		"too early":           {options{Created: noon.Add(61 * time.Second)}, nil, bad},
		"expired":             {options{Created: noon.Add(-time.Hour), Expires: noon.Add(-61 * time.Second)}, nil, bad},
		"no created":          {editing(`;created=\d+`, ""), nil, bad},
		"no expires":          {editing(`;expires=\d+`, ""), nil, bad},
		"no key id":           {editing(`;keyid="[^"]*"`, ""), nil, bad},
		"HMAC":                {editing(`alg="[^"]*"`, `alg="hmac-sha256"`), nil, bad},
		"host not covered":    {covering("@path"), nil, bad},
		"expired and moved":   {options{Created: noon.Add(-2 * time.Hour)}, func(r *enforce.Request) { r.HTTP.Host = "inner" }, bad},
		"other host":          {options{}, func(r *enforce.Request) { r.HTTP.Host = "inner" }, doubtful},
		"other port":          {options{}, func(r *enforce.Request) { r.HTTP.Host += ":80" }, doubtful},
		"other scheme":        {covering("@target-uri"), func(r *enforce.Request) { r.Origin.HTTPS = false }, doubtful},
		"other path":          {covering("@authority", "@path"), func(r *enforce.Request) { r.Target = "/a b/c" }, doubtful},
		"other method":        {everything, func(r *enforce.Request) { r.Method = http.MethodHead }, doubtful},
		"repeated parameter":  {withValue(`@query-param;name="r"`, "1"), func(r *enforce.Request) { r.Target += "&r=2" }, doubtful},
		"header dropped":      {everything, func(r *enforce.Request) { r.HTTP.Header.Del("X-Dict") }, doubtful},
		"agent dropped":       {options{}, func(r *enforce.Request) { r.HTTP.Header.Del("Signature-Agent") }, doubtful},
		"signature dropped":   {options{}, func(r *enforce.Request) { r.HTTP.Header.Del("Signature") }, doubtful},
		"all dropped":         {options{}, func(r *enforce.Request) { clear(r.HTTP.Header) }, doubtful},
		"other label":         {options{}, replaceIn("Signature", "sig1", "x"), doubtful},
		"life extended":       {options{}, replaceIn("Signature-Input", "expires=", "expires=9"), doubtful},
		"other tag":           {editing("web-bot-auth", "other"), nil, doubtful},
		"other signer":        {options{Agent: "https://desk.example"}, nil, doubtful},
		"other path as agent": {options{Agent: lampOrigin + "/u/keys.json"}, nil, doubtful},
		"covered twice":       {covering("@authority", "@authority"), nil, doubtful},
		"malformed":           {options{}, replaceIn("Signature-Input", ")", ""), doubtful},
		"huge input":          {editing(`$`, `;nonce="`+strings.Repeat("a", maxRead)+`"`), nil, doubtful},
		"many parameters":     {editing(`$`, strings.Repeat(";a", maxParts)), nil, doubtful},
		"huge header":         {covering("@authority", "x-huge"), nil, doubtful},
	}
	for _, key := range []*signtest.Key{signtest.NewEd25519(t), signtest.NewRSA(t)} {
		v := lampSigns(directory(t, signtest.Directory(key)))
		declared := &Verifier{Proofs: v.Proofs, NoProxy: true}
		for name, c := range cases {
			r := from(stranger)
			r.HTTP.Header["X-Dict"] = []string{"a=1", "b=(1  2);p"}
			r.HTTP.Header.Set("X-Huge", strings.Repeat("a", maxRead))
			sign(r, key, c.options)
			if c.change != nil {
				c.change(r)
			}
			equal(t, name, checkLamp(v, r), c.want[0])

			r.HTTP.Header.Set("X-Forwarded-For", "198.51.100.1")
			equal(t, name+", by an untrusted proxy", checkLamp(v, r), c.want[1])
			equal(t, name+", with no proxy declared", checkLamp(declared, r), c.want[0])
			r.Trusted, r.ClientIP = true, "198.51.100.1"
			equal(t, name+", by a trusted proxy", checkLamp(v, r), c.want[1])
		}
	}
}

func TestASignatureCoversItsAgent(t *testing.T) {
	key := signtest.NewEd25519(t)
	v, r := lampSigns(directory(t, signtest.Directory(key))), from(stranger)
	key.Sign(r.HTTP.Header, r.Method, page, options{Created: noon})
	equal(t, "with no such header", checkLamp(v, r), Verified)
	r.HTTP.Header.Set(agent.SignatureAgent, `sig1="`+lampOrigin+`"`)
	equal(t, "with one that is not covered", checkLamp(v, r), Impostor)
}

func TestSeveralSignatures(t *testing.T) {
	key, other := signtest.NewEd25519(t), signtest.NewEd25519(t)
	keys := directory(t, signtest.Directory(key))
	for others, want := range map[int]Authenticity{maxSignatures - 1: Verified, maxSignatures: Impostor} {
		r := from(stranger)
		for i := range others {
			sign(r, other, options{Agent: "https://desk.example", Label: fmt.Sprint("other", i)})
		}
		equal(t, fmt.Sprint("after ", others), checkLamp(lampSigns(keys), sign(r, key, options{})), want)
	}
	equal(t, "refreshes for another signer's key", keys.refreshes, 0)
}

func TestOneRequestUsesOneKeyOnce(t *testing.T) {
	key := signtest.NewRSA(t)
	keys, uses := directory(t, signtest.Directory(key)), 0
	keys.value.byID[key.ID].verify = func(_, _ []byte) bool {
		uses++
		return false
	}
	r := from(stranger)
	for i := range maxSignatures {
		sign(r, key, options{Label: fmt.Sprint("s", i)})
	}
	equal(t, "authenticity", checkLamp(lampSigns(keys), r), Impostor)
	equal(t, "uses", uses, 1)
}

func TestPublishedVectors(t *testing.T) {
	const origin = "https://signature-agent.test"
	folder := os.Getenv("ROBOTS_DATA")
	if folder == "" {
		t.Skip("set ROBOTS_DATA to a folder with signatures.jsonl")
	}
	text, err := os.ReadFile(filepath.Join(folder, "signatures.jsonl"))
	if err != nil || len(text) == 0 {
		t.Fatal("no vectors:", err)
	}
	for line := range strings.Lines(string(text)) {
		var vector struct {
			URL              string
			PublicKey        json.RawMessage `json:"public_key"`
			Created, Expires int64
			Headers          map[string]string
		}
		if err := json.Unmarshal([]byte(line), &vector); err != nil {
			t.Fatal(err)
		}
		u, err := url.Parse(vector.URL)
		if err != nil {
			t.Fatal(err)
		}
		keys := directory(t, `{"keys":[`+string(vector.PublicKey)+`]}`)
		v := &Verifier{Proofs: Proofs{"testbot": {Directories: []*Directory{NewDirectory(origin, keys)}}}}
		check := func(userAgent, host string, at int64) Authenticity {
			r := from(stranger)
			r.HTTP.Host, r.Target, r.Time = host, u.RequestURI(), time.Unix(at, 0)
			for name, value := range vector.Headers {
				r.HTTP.Header.Set(name, value)
			}
			id := agent.Reader{}.WithSigner("TestBot", origin).IdentifyHeaders([]string{userAgent}, r.HTTP.Header[agent.SignatureAgent])
			return v.Check(r, &id, "")
		}

		input := vector.Headers["Signature-Input"]
		equal(t, "at the start of "+input, check("TestBot/1", u.Host, vector.Created), Verified)
		equal(t, "at the end of "+input, check("TestBot/1", u.Host, vector.Expires), Verified)
		equal(t, "after "+input, check("TestBot/1", u.Host, vector.Expires+61), Impostor)
		equal(t, "another host for "+input, check("TestBot/1", "other.example", vector.Created), Impostor)

		asBrowser := Verified
		if vector.Headers[agent.SignatureAgent] == "" {
			asBrowser = Unknown // nothing in the request claims a signer
		}
		equal(t, "a browser's header with "+input, check(chrome, u.Host, vector.Created), asBrowser)
	}
}

// FuzzSignatureHeaders checks that no header causes a panic, and that none is
// verified without the private key.
func FuzzSignatureHeaders(f *testing.F) {
	key, forger := signtest.NewEd25519(f), signtest.NewEd25519(f)
	keys := directory(f, signtest.Directory(key))
	// The key differs from run to run, so the inputs call it KEY.
	for _, o := range []options{
		{}, {Bare: true}, editing(`$`, `;a=@1;b=%"%c3%a9";c=-1.5;d=?0;e=:AA==:;f=*t`),
		covering("@target-uri", "@path", "@query", `@query-param;name="q"`, "host", "signature-agent;sf", "signature;bs", `signature-input;key="sig1"`),
	} {
		r := sign(from(stranger), forger, o)
		f.Add(strings.Replace(r.HTTP.Header.Get("Signature-Input"), forger.ID, "KEY", 1), r.HTTP.Header.Get("Signature"), r.HTTP.Header.Get("Signature-Agent"), r.Target)
	}
	f.Fuzz(func(t *testing.T, input, signature, signatureAgent, target string) {
		r := from(stranger)
		r.Target = target
		r.HTTP.Header = http.Header{
			"Signature-Input": strings.Split(strings.ReplaceAll(input, "KEY", key.ID), "\n"),
			"Signature":       {signature},
			"Signature-Agent": {signatureAgent},
		}
		if checkLamp(lampSigns(keys), r) == Verified {
			t.Error("a forgery is verified")
		}
	})
}

func BenchmarkSignature(b *testing.B) {
	ed25519, rsa := signtest.NewEd25519(b), signtest.NewRSA(b)
	v := lampSigns(directory(b, signtest.Directory(ed25519, rsa)))

	// This request uses up the limits on a header that is slow to parse.
	costly := from(stranger)
	costly.HTTP.Header.Set("X", strings.Repeat("a,", maxParts/3)+strings.Repeat("a", maxRead/3))
	sign(costly, rsa, covering("@authority", `x;key="a"`, "x;sf"))

	for _, c := range []struct {
		name string
		r    *enforce.Request
		want Authenticity
	}{
		{"Ed25519", sign(from(stranger), ed25519, options{}), Verified},
		{"RSA", sign(from(stranger), rsa, options{}), Verified},
		{"costly", costly, Impostor},
	} {
		b.Run(c.name, func(b *testing.B) {
			id := identify(chrome, c.r)
			b.ReportAllocs()
			for b.Loop() {
				equal(b, "outcome", v.Check(c.r, &id, ""), c.want)
			}
		})
	}
}
