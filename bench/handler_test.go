package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	_ "github.com/caddyserver/caddy/v2/modules/standard"

	_ "github.com/caddyrobots/caddy-robots"
	_ "github.com/caddyrobots/caddy-robots/caddymodule/redisstore"
	"github.com/caddyrobots/caddy-robots/internal/testkit/dnstest"
)

// load runs a Caddy in this process, and returns its server, to be asked with no network between.
func load(tb testing.TB, directives string) http.Handler {
	text := caddyfile(tb, site(freePort(), directives))
	config, _, err := caddyconfig.GetAdapter("caddyfile").Adapt([]byte(text), nil)
	check(err)
	check(caddy.Load(config, true))
	tb.Cleanup(func() { check(caddy.Stop()) })
	return must(caddy.ActiveContext().App("http")).(*caddyhttp.App).Servers["srv0"]
}

func newRequest(target string, header http.Header) *http.Request {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	r.Host, r.RemoteAddr, r.Header = benchHost, "127.0.0.1:1", header
	return r
}

func serve(server http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r.Clone(r.Context()))
	return w
}

// loadSetup returns a function that sends the setup's request, and reports whether it got its status.
func loadSetup(tb testing.TB, s setup) func() bool {
	server := load(tb, s.directives)
	r := newRequest(s.request(func(target string, header http.Header) *http.Response {
		return serve(server, newRequest(target, header)).Result()
	}))
	return func() bool { return serve(server, r).Code == s.status }
}

func TestSetupsGiveTheirStatus(t *testing.T) {
	for _, s := range setups(t) {
		t.Run(s.name, func(t *testing.T) {
			if ask := loadSetup(t, s); !ask() {
				t.Errorf("the status is not %d", s.status)
			}
		})
	}
}

// BenchmarkHandler gives the cost of each feature: its time less that of bare.
// It runs on as many cores as -cpu says.
func BenchmarkHandler(b *testing.B) {
	const delay = "text `User-agent: *\nCrawl-delay: 0.000001`\n"
	crawler := func(name, options string) setup {
		return setup{name: name, directives: "robots {\n" + delay + options + "\n}", agent: unnamedHeader, status: 200}
	}
	dns := dnstest.Start(b, map[string]string{clientAddress: "a.crawler.example"}, map[string]string{"a.crawler.example": clientAddress})
	all := append(setups(b), crawler("rdns/crawler", "verify {\nbuiltin off\nimpostors deny\nrdns ExampleBot crawler.example\nresolver "+dns.Addr+"\n}"))
	if redis, err := exec.LookPath("redis-server"); err == nil {
		port := freePort()
		defer daemon(exec.Command(redis, "--bind", "127.0.0.1", "--port", fmt.Sprint(port), "--save", ""), port)()
		all = append(all, crawler("redis/crawler", fmt.Sprintf("crawl_delay {\nstore redis redis://127.0.0.1:%d\n}", port)))
	}
	for _, s := range all {
		b.Run(s.name, func(b *testing.B) {
			ask := loadSetup(b, s)
			b.ReportAllocs()
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if !ask() {
						b.Errorf("the status is not %d", s.status)
						return
					}
				}
			})
		})
	}
}

// BenchmarkFlood reports the live heap as a million invented crawlers ask for as many hosts.
func BenchmarkFlood(b *testing.B) {
	for b.Loop() {
		before := liveHeap()
		server := load(b, "robots {\nblock ai\ncrawl_delay\n}\nhandle /robots.txt {\nrespond `User-agent: *\nCrawl-delay: 3600\nSitemap: https://{host}/s.xml`\n}")
		for i := range 1_000_000 {
			r := newRequest(fmt.Sprintf("/p%d/x", i), http.Header{"User-Agent": {fmt.Sprintf("N%dBot/1.0", i)}})
			r.Host = fmt.Sprintf("h%d.test", i)
			serve(server, r)
			if i+1 == 100_000 || i+1 == 1_000_000 {
				b.ReportMetric(liveHeap()-before, fmt.Sprintf("MB-after-%d", i+1))
			}
		}
	}
}
