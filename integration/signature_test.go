package integration

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

func signed(key *signtest.Key, origin string) request {
	header := http.Header{}
	key.Sign(header, http.MethodGet, "http://a.test/", signtest.Options{Agent: origin})
	var lines strings.Builder
	check(header.Write(&lines))
	return request{agent: browser, target: "/", header: strings.TrimSpace(lines.String())}
}

func TestSignatureAgentIsNoPerson(t *testing.T) {
	t.Parallel()
	c := serve(t, "robots {\n"+text(disallow("/private/")+"User-agent: named.example\nDisallow: /named")+"block ai\n}")
	as := func(origin, target string) request {
		return request{agent: browser, target: target, header: `Signature-Agent: "` + origin + `"`}
	}
	c.expect(403, as("https://chatgpt.com", "/"))
	c.expect(200, as("https://other.example", "/named"))
	c.expect(403, as("https://other.example", "/private/"))
	c.expect(403, as("https://named.example", "/named"))
}

func TestSignersShareAHost(t *testing.T) {
	t.Parallel()
	lamp, moth := signtest.NewEd25519(t), signtest.NewEd25519(t)
	moth.ID, moth.JWK = "m1", strings.Replace(moth.JWK, "{", `{"kid":"m1",`, 1)
	host := newBackend(t, serves(signtest.Directory(lamp)))
	mothURL := strings.TrimSuffix(host.url, "/robots.txt") + "/moth.json"
	keys := "keys LampBot " + host.url + "\nkeys MothBot " + mothURL + " " + tempFile(t, moth.JWK)
	c := serve(t, "robots {\n"+text("#")+"verify {\nbuiltin off\nproxy none\n"+keys+"\n}\n}\nrespond `{http.robots.bot} {http.robots.identity}`")
	identity := func(key *signtest.Key, signer string) string {
		return c.expect(200, signed(key, signer)).body
	}
	eventually(t, "the signer's own URL is fetched", func() bool { return identity(lamp, host.url+"?v=2") == "LampBot verified" })
	equal(t, "a bare key, by its kid", identity(moth, mothURL), "MothBot verified")
	equal(t, "another path", identity(lamp, host.url+".old"), "127.0.0.1 unknown")
}

func TestKeysRotate(t *testing.T) {
	t.Parallel()
	const origin = "https://lamp.example"
	first, second, stranger := signtest.NewEd25519(t), signtest.NewRSA(t), signtest.NewEd25519(t)
	directory := newBackend(t, serves(signtest.Directory(first)))
	c := serve(t, "robots {\n"+text("#")+"verify {\nbuiltin off\nproxy none\nkeys LampBot "+origin+" "+directory.url+"\n}\n}\nrespond `{http.robots.bot} {http.robots.identity}`")
	c.awaitLog("loaded keys")
	identity := func(key *signtest.Key) string { return c.expect(200, signed(key, origin)).body }
	equal(t, "the first key", identity(first), "LampBot verified")
	equal(t, "no signature", c.allows(lampBot, "/").body, "LampBot impostor")

	// The next refresh is an hour off, so only the new key id can bring one about.
	directory.set(serves(signtest.Directory(second)))
	equal(t, "a new key", identity(second), "LampBot unknown")
	eventually(t, "the new key is known", func() bool { return identity(second) == "LampBot verified" })
	eventually(t, "the old key is not", func() bool { return identity(first) == "LampBot impostor" })

	before := directory.fetches.Load()
	directory.set(http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP)
	for range 50 {
		equal(t, "a new key while the directory fails", identity(stranger), "LampBot unknown")
	}
	c.awaitLog("the answer was 302")
	equal(t, "the last good key", identity(second), "LampBot verified")
	equal(t, "the fetches are few, and no redirect is followed", directory.fetches.Load()-before < 10 && directory.pages.Load() == 0, true)
}
