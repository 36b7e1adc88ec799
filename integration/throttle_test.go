package integration

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// A slowApp works on /hold until the test lets it finish, even if the client has left.
type slowApp struct {
	proxy           string
	arrived, finish chan struct{}
}

func newSlowApp(t *testing.T) *slowApp {
	app := &slowApp{arrived: make(chan struct{}, 100), finish: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path == "/hold" {
			app.arrived <- struct{}{}
			app.work(t.Context(), w, r.URL.Query().Has("stream"))
		}
		io.WriteString(w, "page")
	}))
	t.Cleanup(server.Close)
	app.proxy = "\nreverse_proxy " + server.Listener.Addr().String() + "\n"
	return app
}

func (app *slowApp) work(test context.Context, w http.ResponseWriter, streams bool) {
	for {
		select {
		case <-app.finish:
			return
		case <-test.Done():
			return
		case <-time.After(10 * time.Millisecond):
			if streams {
				io.WriteString(w, "more")
				w.(http.Flusher).Flush()
			}
		}
	}
}

// hold has a client take a place at the site, and returns its connection.
func (app *slowApp) hold(c *caddy, r request) net.Conn {
	conn := must(net.Dial("tcp", "127.0.0.1:"+c.port))
	c.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "GET /hold%s HTTP/1.1\r\nHost: %s\r\nUser-Agent: %s\r\nSec-Fetch-Dest: document\r\n\r\n", r.target, cmp.Or(r.host, "a.test"), r.agent)
	<-app.arrived
	return conn
}

func TestThrottle(t *testing.T) {
	t.Parallel()
	app := newSlowApp(t)
	c := serve(t, challenging("challenge\nthrottle 1")+"header >Cache-Control public"+app.proxy)
	equal(t, "a cookie on a quiet day", c.expect(200, pageAt("/a")).cookie(), "")
	app.hold(c, request{agent: lampBot})
	app.hold(c, request{agent: browser})

	refusal, page := c.expect(429, request{agent: gptBot, target: "/a"}), c.expect(429, pageAt("/a"))
	for _, got := range []response{refusal, page} {
		equal(t, "the headers", got.header.Get("Retry-After")+" "+got.header.Get("Cache-Control"), "10 no-store")
		contains(t, got.body, "The site is busy")
	}
	c.allows(googlebot, "/a")
	pass := "Cookie: " + c.expect(302, pageAt("/a").marked().with("Cookie: "+page.cookie())).cookie()
	c.expect(200, pageAt("/a").with(pass))
	c.expect(200, c.follow(pageAt("/a?b=c").submit(c.expect(429, pageAt("/a?b=c")))))

	equal(t, "the logged rules", fmt.Sprint(c.logged("denied")[0]["rule"], " ", c.logged("challenged")[0]["rule"]), "throttle throttle")
	contains(t, c.log(), "the site is busy")
	close(app.finish)
	c.await(200, gptBot, "/a")
}

func TestClientThatLeavesKeepsItsPlace(t *testing.T) {
	t.Parallel()
	for _, query := range []string{"", "?stream"} {
		app := newSlowApp(t)
		c := serve(t, challenging("throttle 1")+app.proxy)
		app.hold(c, request{agent: lampBot, target: query}).Close()
		c.expect(429, request{agent: lampBot, target: "/a"})
		close(app.finish)
		c.await(200, lampBot, "/a")
	}
}

func TestThrottleWithOtherOptions(t *testing.T) {
	t.Parallel()
	app := newSlowApp(t)
	const told = "respond /a `{http.robots.verdict} {http.robots.rule}`\n"
	c := start(t, "",
		site("pass.test", challenging("throttle 1\nchallenge\ndeny pass")+told+app.proxy)+
			site("error.test", challenging("throttle 1\ndeny error")+"handle_errors {\n"+told+"}"+app.proxy)+
			site("dry.test", challenging("throttle 1\nchallenge\ndry_run")+told+app.proxy)+
			site("twice.test", challenging("throttle 1\nchallenge")+challenging("throttle 1\nchallenge")+app.proxy)+
			site("verify.test", challenging("throttle 1\nverify {\nbuiltin off\nproxy none\nranges Googlebot 192.0.2.0/24\n}")+app.proxy)+
			site("delay.test", "robots {\n"+text("User-agent: GPTBot\nCrawl-delay: 600")+"throttle 1\ncrawl_delay {\nburst 1\n}\n}"+app.proxy)+
			site("*.any.test", challenging("throttle 1")+app.proxy))
	at := func(host, agent string) request { return request{agent: agent, host: host, target: "/a"}.asPage() }
	for _, host := range []string{"pass.test", "error.test", "dry.test", "twice.test", "verify.test", "delay.test", "one.any.test"} {
		app.hold(c, request{agent: lampBot, host: host})
		app.hold(c, request{agent: browser, host: host})
	}

	equal(t, "deny pass", c.expect(200, at("pass.test", gptBot)).body, "limit throttle")
	equal(t, "deny pass", c.expect(200, at("pass.test", browser)).body, "challenge throttle")
	equal(t, "deny error", c.expect(429, at("error.test", gptBot)).body, "limit throttle")
	equal(t, "a dry run", c.expect(200, at("dry.test", gptBot)).body+c.expect(200, at("dry.test", browser)).body, "allow allow ")
	c.expect(200, at("twice.test", browser).marked())
	c.expect(429, at("verify.test", googlebot)) // An impostor has no row of its own.
	contains(t, c.expect(429, at("delay.test", gptBot)).body, "busy")
	contains(t, c.expect(429, at("delay.test", gptBot)).body, "Crawl-delay")
	c.expect(429, at("two.any.test", gptBot))
	c.expect(200, at("two.any.test", browser))
}

func TestErrorRouteWorksAfterAPlace(t *testing.T) {
	t.Parallel()
	app := newSlowApp(t)
	c := serve(t, challenging("throttle 1")+"error 404\nhandle_errors {"+app.proxy+"}")
	equal(t, "the page", c.allows(lampBot, "/a").body, "page")
}

func TestReloadKeepsThePlaces(t *testing.T) {
	t.Parallel()
	app := newSlowApp(t)
	sites := site("a.test", challenging("throttle 1")+app.proxy)
	c := start(t, "", sites)
	held := app.hold(c, request{agent: lampBot})
	check(c.load(sites))
	c.expect(429, request{agent: lampBot, target: "/a"})
	close(app.finish)
	answer := make([]byte, len("HTTP/1.1 200"))
	must(io.ReadFull(held, answer))
	equal(t, "the request from before the reload", string(answer), "HTTP/1.1 200")
	c.await(200, lampBot, "/a")
}

func TestThrottleOverHTTP2(t *testing.T) {
	t.Parallel()
	app := newSlowApp(t)
	c := start(t, "", "https://localhost:{$PORT} {\ntls internal\n"+challenging("throttle 2")+app.proxy+"}")
	client := &http.Client{Transport: &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true, ServerName: "localhost"}}}
	get := func(ctx context.Context, path string) string {
		r := must(http.NewRequestWithContext(ctx, http.MethodGet, "https://127.0.0.1:"+c.port+path, nil))
		r.Host, r.Header = "localhost", http.Header{"User-Agent": {lampBot}}
		resp, err := client.Do(r)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		return resp.Proto + " " + resp.Status
	}
	eventually(t, "there is a certificate", func() bool { return get(t.Context(), "/a") == "HTTP/2.0 200 OK" })

	var streams sync.WaitGroup
	ctx, reset := context.WithCancel(t.Context())
	for range 2 {
		streams.Go(func() { get(ctx, "/hold") })
		<-app.arrived
	}
	reset()
	streams.Wait()
	equal(t, "after both streams were reset", get(t.Context(), "/a"), "HTTP/2.0 429 Too Many Requests")
	close(app.finish)
	eventually(t, "the places come back", func() bool { return strings.HasSuffix(get(t.Context(), "/a"), "200 OK") })
}
