package integration

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/stats"
	"github.com/caddyrobots/caddy-robots/internal/testkit/dnstest"
	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

const (
	listed, unlisted = "192.0.2.1", "203.0.113.1"

	googleOnly = "User-agent: Googlebot\nDisallow: /no\n\nUser-agent: *\nDisallow: /\n"
)

// verifying returns a site that answers with the client's identity.
func verifying(host, rules, options string) string {
	return site(host, "robots {\n"+text(rules)+"refresh 100ms\ncrawl_delay {\nburst 1\n}\nverify {\nbuiltin off\n"+options+"\n}\n}\nrespond {http.robots.identity}")
}

func TestVerifyByList(t *testing.T) {
	t.Parallel()
	list := newBackend(t, answers(503))
	c := start(t, trustLoopback, verifying("a.test", googleOnly, "ranges Googlebot "+list.url+"\nranges facebookexternalhit 192.0.2.0/24"))
	equal(t, "with no list yet", c.expect(200, from(unlisted, googlebot, "/")).body, "unknown")

	list.set(serves(`{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}`))
	c.awaitLog("loaded ranges")
	list.set(cutsOff)
	c.awaitLog("cannot load ranges; keeping")
	equal(t, "listed", c.expect(200, from(listed, googlebot, "/")).body, "verified")
	contains(t, c.expect(403, from(unlisted, googlebot, "/")).body, "User-agent *")
	contains(t, c.expect(403, from(unlisted, googlebot, "/no")).body, "User-agent Googlebot")
	equal(t, "logged", c.logged("denied")[0]["identity"], any("impostor"))
	contains(t, c.adminGet("/metrics"), `{bot="Googlebot",dry_run="false",impostor="true",site="a.test",verdict="deny"} 2`)

	for _, r := range []request{
		from("2001:db8::1", googlebot, "/"),
		from(unlisted, "Applebot/0.1", "/"),
		from(unlisted, "facebookexternalhit/1.1", "/"),
	} {
		equal(t, r.agent, c.expect(200, r).body, "unknown")
	}
}

func TestImpostors(t *testing.T) {
	t.Parallel()
	ranges := "ranges LampBot " + tempFile(t, "192.0.2.0/24\n")
	c := start(t, trustLoopback,
		verifying("a.test", "User-agent: LampBot\nCrawl-delay: 3600", ranges)+verifying("deny.test", "#", ranges+"\nimpostors deny"))
	equal(t, "identity", c.expect(200, from(unlisted, lampBot, "/")).body, "impostor")
	c.expect(429, from(unlisted, lampBot, "/"))
	c.expect(200, from(listed, lampBot, "/")) // the real one's allowance is whole

	for r, status := range map[request]int{
		from(unlisted, lampBot, "/"): 403, from(unlisted, lampBot, "/robots.txt"): 200, from(listed, lampBot, "/"): 200, from(unlisted, gptBot, "/"): 200,
	} {
		r.host = "deny.test"
		c.expect(status, r)
	}
}

func TestSignsOfAProxy(t *testing.T) {
	t.Parallel()
	const ranges = "ranges Googlebot 192.0.2.0/24"
	c := start(t, "", verifying("a.test", googleOnly, ranges)+verifying("direct.test", googleOnly, ranges+"\nproxy none"))
	c.allows(googlebot, "/")
	c.expect(200, from(unlisted, googlebot, "/"))
	equal(t, "warnings", strings.Count(c.log(), "may be a proxy's"), 1)

	r := from(listed, googlebot, "/") // an untrusted peer's word counts for nothing
	r.host = "direct.test"
	c.expect(403, r)
}

func TestVerifyByDNS(t *testing.T) {
	t.Parallel()
	dns := dnstest.Start(t,
		map[string]string{"198.51.100.1": "crawl.googlebot.com", "198.51.100.2": "crawl.googlebot.com"},
		map[string]string{"crawl.googlebot.com": "198.51.100.1"})
	c := start(t, trustLoopback, verifying("a.test", googleOnly, "ranges Googlebot 192.0.2.0/24\nrdns Googlebot googlebot.com\nresolver "+dns.Addr))
	equal(t, "listed", c.expect(200, from(listed, googlebot, "/")).body, "verified")
	equal(t, "queries for a listed address", dns.Queries.Load(), 0)
	equal(t, "confirmed", c.expect(200, from("198.51.100.1", googlebot, "/")).body, "verified")
	c.expect(403, from("198.51.100.2", googlebot, "/"))

	for i, outage := range []interface{ Store(bool) }{&dns.Failing, &dns.Silent} {
		stranger := from("203.0.113."+strconv.Itoa(i+1), googlebot, "/")
		outage.Store(true)
		equal(t, "during the outage", c.expect(200, stranger).body, "unknown")
		equal(t, "remembered", c.expect(200, from("198.51.100.1", googlebot, "/")).body, "verified")
		outage.Store(false)
		eventually(t, "the resolver is asked again", func() bool { return c.do(stranger).status == 403 })
	}
}

func TestTheNameThatChoosesTheGroupIsVerified(t *testing.T) {
	t.Parallel()
	c := start(t, trustLoopback, verifying("a.test", googleOnly, "ranges Googlebot 198.51.100.0/24\nranges AhrefsBot "+listed))
	c.expect(403, from(listed, "AhrefsBot/7.0 Googlebot/2.1", "/"))
	c.expect(403, request{agent: googlebot, target: "/", header: "X-Forwarded-For: " + listed + "\r\nAuthorization: x"})
	c.expect(403, request{agent: lampBot, target: "/", header: "Authorization:"})
	c.expect(403, request{agent: "", target: "/", header: "User-Agent: " + lampBot})
}

// The operators' hosts are played by one server on loopback, which Caddy reaches as its proxy.
func TestBuiltinLists(t *testing.T) {
	onlyOnLinux(t)
	t.Parallel()
	var hosts []string
	for client := range agent.Clients() {
		for _, location := range append([]string{string(client.Signer)}, client.Ranges...) {
			if strings.HasPrefix(location, "https://") && !client.Signer.IsPattern() {
				hosts = append(hosts, must(url.Parse(location)).Host)
			}
		}
	}
	key := signtest.NewEd25519(t)
	env := standInFor(t, hosts, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/.well-known/http-message-signatures-directory":
			io.WriteString(w, signtest.Directory(key))
		case r.Host == "openai.com":
			io.WriteString(w, `{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}`)
		default:
			io.WriteString(w, `{"prefixes": [{"ipv4Prefix": "198.51.100.0/24"}]}`)
		}
	})
	dns := dnstest.Start(t, map[string]string{"203.0.113.9": "spider.yandex.com"}, map[string]string{"spider.yandex.com": "203.0.113.9"})
	c := start(t, trustLoopback, site("a.test", "robots {\n"+text("User-agent: ChatGPT-User\nAllow: /")+"verify {\nresolver "+dns.Addr+"\n}\n}\nrespond {http.robots.identity}"), env...)
	eventually(t, "every source has loaded", func() bool {
		var status stats.Status
		check(json.Unmarshal([]byte(c.adminGet(stats.StatusPath)), &status))
		return !slices.ContainsFunc(status.Sites[0].Sources, func(s stats.Source) bool { return s.Loaded.IsZero() })
	})
	for r, want := range map[request]string{
		from(listed, gptBot, "/"): "verified", from(unlisted, gptBot, "/"): "impostor", from(unlisted, lampBot, "/"): "unknown",
		from("198.51.100.1", googlebot, "/"): "verified", from(listed, googlebot, "/"): "impostor", from("203.0.113.9", "YandexBot/3.0", "/"): "verified",
		signed(key, "https://chatgpt.com").with("X-Forwarded-For: " + unlisted):                    "verified",
		signed(key, "https://api.manus.im").with("X-Forwarded-For: " + unlisted):                   "verified",
		signed(key, "https://x.keydirectory.signer.y.on.aws").with("X-Forwarded-For: " + unlisted): "unknown",
		from(unlisted, "Manus-User/1.0", "/"):                                                      "unknown",
		from("68.67.112.9", "YouBot/1.0", "/"):                                                     "verified",
		from("198.51.100.1", "SeznamBot/4.0", "/"):                                                 "verified",
		from(unlisted, "MojeekBot/0.11", "/"):                                                      "impostor",
	} {
		equal(t, r.agent+" with "+r.header, c.expect(200, r).body, want)
	}
}

// standInFor serves https for hosts, and returns the environment that sends Caddy there.
func standInFor(t *testing.T, hosts []string, handler http.HandlerFunc) []string {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: hosts, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far := must(net.Dial("tcp", server.Listener.Addr().String()))
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	roots := tempFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	return []string{"HTTPS_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy=", "SSL_CERT_FILE=" + roots}
}
