package integration

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
)

const passiveChecks = "fail_duration 1h\nunhealthy_status 5xx\n"

func checkedProxy(upstreams, options string) string {
	return "\nreverse_proxy " + upstreams + " {\n" + passiveChecks + options + "\n}\n"
}

func TestFailingFileTripsNoHealthCheck(t *testing.T) {
	t.Parallel()
	outer := newBackend(t, answers(418))
	places := map[string]func(addr string) (named, directives string){
		"the main route": func(addr string) (_, _ string) { return "", checkedProxy(addr, "") },
		"retries":        func(addr string) (_, _ string) { return "", checkedProxy(addr, "lb_retries 2\nlb_policy round_robin") },
		"handle":         func(addr string) (_, _ string) { return "", "handle {\nroute {" + checkedProxy(addr, "") + "}\n}" },
		"an error route": func(addr string) (_, _ string) {
			return "", "error 418\nhandle_errors {" + checkedProxy(addr, "") + "}"
		},
		"a named route": func(addr string) (_, _ string) { return "&(app) {" + checkedProxy(addr, "") + "}\n", "invoke app" },
		"handle_response": func(addr string) (_, _ string) {
			return "", "reverse_proxy " + outer.addr + " {\nhandle_response {" + checkedProxy(addr, "") + "}\n}"
		},
		"intercept": func(addr string) (_, _ string) {
			return "", "intercept {\nhandle_response {" + checkedProxy(addr, "") + "}\n}\nrespond 200"
		},
		"dynamic upstreams": func(addr string) (_, _ string) {
			host, port, _ := net.SplitHostPort(addr)
			return "", checkedProxy("", "dynamic a "+host+" "+port)
		},
	}
	for name, place := range places {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, failure := range []http.HandlerFunc{answers(500), hangsUp} {
				app := newBackend(t, failure)
				named, directives := place(app.addr)
				c := start(t, "", named+site("a.test", "robots {\ndry_run\n}\n"+directives))
				c.get(lampBot, "/")
				eventually(t, "the site has failed", func() bool { return strings.Contains(c.log(), `"source":"http://a.test/robots.txt"`) })
				equal(t, "the file was asked for", app.fetches.Load() > 0, true)
				equal(t, "after the module's request", c.get(browser, "/").body, "page")

				c.get(curl, "/robots.txt")
				equal(t, "the page is served after a reader's failure", c.get(browser, "/").body == "page", false)
			}
		})
	}
}

func TestHangingFileLeavesThePoolUp(t *testing.T) {
	t.Parallel()
	pool := []*backend{newBackend(t, hangs), newBackend(t, hangs), newBackend(t, hangs)}
	fetches := func() int64 { return pool[0].fetches.Load() + pool[1].fetches.Load() + pool[2].fetches.Load() }
	c := start(t, "", site("a.test", "robots {\ndry_run\n}"+checkedProxy(pool[0].addr+" "+pool[1].addr+" "+pool[2].addr, "lb_retries 3"))+
		site("b.test", "robots"+checkedProxy(newBackend(t, hangs).addr, "unhealthy_request_count 1")))
	for range 2 {
		c.expect(200, request{agent: lampBot, target: "/", host: "b.test"})
	}
	c.allows(lampBot, "/")
	eventually(t, "both have given up", func() bool { return strings.Count(c.log(), "did not answer") == 2 })
	for range 20 {
		c.allows(browser, "/")
	}
	equal(t, "requests for the file", fetches(), 1)
}

func TestRedirectThatIsFollowedTripsNoHealthCheck(t *testing.T) {
	t.Parallel()
	app := newBackend(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "" {
			http.Redirect(w, r, "/robots.txt?v=2", http.StatusFound)
		} else {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	c := serve(t, "robots {\nblock GPTBot\n}"+checkedProxy(app.addr, ""))
	c.expect(500, request{agent: curl, target: "/robots.txt"})
	c.allows(browser, "/")
}

func TestFailingPHPFileTripsNoHealthCheck(t *testing.T) {
	t.Parallel()
	php, script := startPHP(t)
	script(phpRobots(`http_response_code(500);`))
	c := serve(t, "robots"+php+" {\n"+passiveChecks+"}")
	c.get(lampBot, "/")
	c.awaitLog("the answer was 500")
	c.allows(browser, "/")
}

// Under the race detector, this shows that a proxy is not changed while it is in use.
// Apps start in any order, so it takes many starts.
func TestProxyWithoutTheDirectiveThroughReloads(t *testing.T) {
	app := newBackend(t, answers(500))
	sites := site("a.test", "robots"+checkedProxy(app.addr, "")) + site("b.test", checkedProxy(app.addr, ""))
	for i := range 20 { // These make the start of the robots app take longer.
		sites += site(fmt.Sprint(i, ".test"), "robots")
	}
	c := start(t, "", sites)
	var clients sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer clients.Wait()
	defer stop()
	for _, host := range []string{"b.test", "b.test", "b.test", "a.test"} {
		clients.Go(func() {
			for ctx.Err() == nil {
				if resp, err := c.try(request{agent: browser, target: "/", host: host}); resp.status != 200 {
					t.Errorf("%s: %d, %v", host, resp.status, err)
					return
				}
			}
		})
	}
	for range 100 {
		check(c.load(sites))
	}
}
