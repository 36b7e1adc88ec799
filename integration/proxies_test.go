package integration

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// visitorAddr differs from the proxies' address, so a test can tell which one was seen.
const visitorAddr = "127.0.0.2"

// A proxiedSite is the Caddyfile of docs/proxies.md and its app. A test puts a proxy before them.
type proxiedSite struct {
	*caddy
	front, appPort  string // front is the port of the proxy that does TLS
	certFile        string // it has the key too
	standIns        *strings.Replacer
	pages           atomic.Int64
	arrived, finish chan struct{}
}

// proxyRecipe returns the first block of code under a heading of the page.
func proxyRecipe(heading string) string {
	return regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindStringSubmatch(section("../docs/proxies.md", heading))[1]
}

// startProxiedSite has Caddy send requests to innerPort, or if that is empty, to the app.
func startProxiedSite(t *testing.T, innerPort string) *proxiedSite {
	s := &proxiedSite{front: freePort(), certFile: writeCertificate(t), arrived: make(chan struct{}), finish: make(chan struct{})}
	app := httptest.NewServer(http.HandlerFunc(s.serveApp))
	t.Cleanup(app.Close)
	_, s.appPort, _ = net.SplitHostPort(app.Listener.Addr().String())
	innerPort = cmp.Or(innerPort, s.appPort)
	s.caddy = startDocumented(t, strings.NewReplacer("8000", "{$PORT}", "8080", innerPort).Replace(proxyRecipe("Tell Caddy which proxy to trust")))
	s.standIns = strings.NewReplacer(
		"8000", s.port, "8080", innerPort, "443", "127.0.0.1:"+s.front, "/etc/ssl/example.pem", s.certFile, "/etc/ssl/example.key", s.certFile)
	return s
}

func (s *proxiedSite) recipe(heading string) string { return s.standIns.Replace(proxyRecipe(heading)) }

// serveApp answers with the client's address. Only the pages under /cached/ may be cached.
func (s *proxiedSite) serveApp(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/robots.txt":
		io.WriteString(w, disallow("/private/", "/cached/private/"))
		return
	case "/hold":
		s.arrived <- struct{}{}
		<-s.finish
		return
	}
	s.pages.Add(1)
	w.Header().Set("Cache-Control", "private")
	if strings.HasPrefix(r.URL.Path, "/cached/") {
		w.Header().Set("Cache-Control", "max-age=600")
	}
	client, _, _ := strings.Cut(r.Header.Get("X-Forwarded-For"), ",")
	io.WriteString(w, "page for "+client)
}

// writeCertificate saves httptest's certificate, which is for example.com.
func writeCertificate(t *testing.T) string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	cert := server.TLS.Certificates[0]
	return write(filepath.Join(t.TempDir(), "example.pem"), fmt.Sprintf("%s%s",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(cert.PrivateKey))})))
}

// dial connects to the front proxy as a visitor.
func (s *proxiedSite) dial() (net.Conn, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(s.certFile)))
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(visitorAddr)}}
	return tls.DialWithDialer(dialer, "tcp", "127.0.0.1:"+s.front, &tls.Config{ServerName: "example.com", RootCAs: roots})
}

// ask sends a forged address too, which no one may believe.
func (s *proxiedSite) ask(r request) net.Conn {
	conn := must(s.dial())
	r = r.with("X-Forwarded-For: 192.0.2.1")
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: example.com\r\nUser-Agent: %s\r\n%s\r\n\r\n", r.target, r.agent, r.header)
	return conn
}

func (s *proxiedSite) visit(status int, r request) response {
	s.t.Helper()
	conn := s.ask(r)
	defer conn.Close()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(err)
	defer resp.Body.Close()
	equal(s.t, fmt.Sprintf("the status for %+v", r), resp.StatusCode, status)
	return response{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

// passCheck does what the check's script does, and returns the pass as a header line.
func (s *proxiedSite) passCheck(status int, target string) string {
	s.t.Helper()
	page := s.visit(status, pageAt(target))
	contains(s.t, page.body, "<form", "example.com")
	redirect := s.visit(302, pageAt(target).marked().with("Cookie: "+page.cookie()))
	contains(s.t, redirect.header.Get("Set-Cookie"), "robots_pass=", "Secure")
	return "Cookie: " + redirect.cookie()
}

// flood takes every place of crawlers and of browsers, until it is ended.
func (s *proxiedSite) flood() (end func()) {
	for i, r := range []request{{agent: lampBot}, {agent: lampBot}, pageAt(""), pageAt("")} {
		r.target = fmt.Sprint("/hold?", i)
		conn := s.ask(r)
		s.t.Cleanup(func() { conn.Close() })
		<-s.arrived
	}
	return func() { close(s.finish) }
}

// tryAll shows that each of the module's answers reaches a visitor through the proxy.
func (s *proxiedSite) tryAll() (pass string) {
	t := s.t
	contains(t, s.visit(200, request{agent: lampBot, target: "/robots.txt"}).body, "Disallow: /private/")
	contains(t, s.visit(403, request{agent: lampBot, target: "/private/a"}).body, "Disallow: /private/")
	equal(t, "the logged address", s.logged("denied")[0]["client_ip"], any(visitorAddr))
	equal(t, "an allowed page", s.visit(200, request{agent: lampBot, target: "/a"}).body, "page for "+visitorAddr)

	pass = s.passCheck(403, "/private/a?b=c")
	s.visit(200, pageAt("/private/b").with(pass))

	defer s.flood()()
	equal(t, "Retry-After", s.visit(429, request{agent: gptBot, target: "/cached/busy"}).header.Get("Retry-After"), "10")
	s.visit(200, pageAt("/cached/busy").with(s.passCheck(429, "/cached/busy")))
	return pass
}

func TestRecipeBehindNginx(t *testing.T) {
	t.Parallel()
	s := startProxiedSite(t, "")
	// The recipe must undo an error page that all of nginx's servers share.
	daemon(t, nginx(t, "proxy_intercept_errors on; error_page 403 429 /oops;"+s.recipe("Behind nginx")), s.front)
	s.tryAll()
}

func TestRecipeKeepsTheSiteInNginx(t *testing.T) {
	t.Parallel()
	s, root := startProxiedSite(t, freePort()), openDir(t)
	write(filepath.Join(root, "files/folder/index.html"), "a file")
	ownLines := fmt.Sprintf(`location /files/ { root %s; }
		location / { proxy_pass http://127.0.0.1:%s; proxy_set_header X-Forwarded-For $remote_addr; }`, root, s.appPort)
	daemon(t, nginx(t, s.recipe("Behind nginx")+strings.Replace(s.recipe("Keep your site in nginx"), "root /srv/site;", ownLines, 1)), s.front)
	s.tryAll()
	equal(t, "nginx's own redirect", s.visit(301, pageAt("/files/folder")).header.Get("Location"), "/files/folder/")
}

func TestRecipeKeepsTraefik(t *testing.T) {
	t.Parallel()
	traefik, err := exec.LookPath("traefik")
	if err != nil {
		t.Skip("traefik is not in PATH; Debian has no package of it, so this test is skipped in CI too")
	}
	s := startProxiedSite(t, "")
	routes := s.recipe("Keep Traefik") + fmt.Sprintf("tls: {certificates: [{certFile: %q, keyFile: %[1]q}]}\n", s.certFile)
	daemon(t, exec.Command(traefik, "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
		"--entryPoints.web.address=127.0.0.1:"+s.front, "--providers.file.filename="+write(filepath.Join(t.TempDir(), "routes.yml"), routes)), s.front)
	eventually(t, "Traefik has read its file", func() bool {
		conn, err := s.dial()
		return err == nil && conn.Close() == nil
	})
	s.tryAll()
}

func TestRecipeBehindVarnish(t *testing.T) {
	t.Parallel()
	s, port := startProxiedSite(t, ""), freePort()
	daemon(t, varnish(t, port, "-f", tempFile(t, s.recipe("Behind Varnish"))), port)
	daemon(t, nginx(t, strings.Replace(s.recipe("Behind nginx"), ":"+s.port+";", ":"+port+";", 1)), s.front)
	pass := s.tryAll()

	appIsAsked := func(r request) bool {
		before := s.pages.Load()
		s.visit(200, r)
		return s.pages.Load() > before
	}
	s.visit(200, pageAt("/cached/a"))
	equal(t, "the app is asked with a pass", appIsAsked(pageAt("/cached/a").with(pass+"; robots_probe=a")), false)
	equal(t, "the app is asked with a session", appIsAsked(pageAt("/cached/a").with(pass+"; session=1")), true)

	// Neither a denial nor the check stays in the cache.
	s.visit(403, request{agent: lampBot, target: "/cached/private/a"})
	s.visit(200, pageAt("/cached/private/a").with(s.passCheck(403, "/cached/private/a")))
}
