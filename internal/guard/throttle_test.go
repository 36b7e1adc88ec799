package guard

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// send takes a request, such as "GET /a", through the guard. It returns the status and how long that took.
func send(g *Guard, line, agent string, header http.Header, site caddyhttp.HandlerFunc) (int, time.Duration) {
	method, target, _ := strings.Cut(line, " ")
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, nil)
	ctx, end := context.WithCancel(context.Background())
	defer end()
	r = caddyhttp.PrepareRequest(r.WithContext(ctx), caddy.NewReplacer(), w, new(caddyhttp.Server))
	if header != nil {
		r.Header = header.Clone()
	}
	r.Header.Set("User-Agent", agent)
	in := &enforce.Request{HTTP: r, Method: method, Target: target, Origin: enforce.OriginOf(r, enforce.Listener{}, false), Time: time.Now()}
	result := g.Check(in)
	if err := g.Respond(w, in, &result, site); err != nil {
		time.Sleep(3 * time.Second) // An error route is at work.
	}
	return w.Code, time.Since(in.Time)
}

func takes(d time.Duration) caddyhttp.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) error {
		time.Sleep(d)
		return nil
	}
}

var (
	page    = http.Header{"Sec-Fetch-Dest": {"document"}}
	ownLink = http.Header{"Sec-Fetch-Dest": {"document"}, "Sec-Fetch-Site": {"same-origin"}}
)

func TestWhoWaitsForAPlace(t *testing.T) {
	const googlebot, powerShell = "Googlebot/2.1", "Mozilla/5.0 (Windows NT 10.0; en-US) PowerShell/7.5.2"
	for _, c := range []struct {
		line, agent string
		header      http.Header
		waits       time.Duration
	}{
		{"GET /", "OtherBot/1.0", nil, time.Second},
		{"HEAD /", "python-requests/2.32", nil, time.Second},
		{"GET /", googlebot, nil, 10 * time.Second},
		{"GET /", browser, page, time.Second / 2},
		{"GET /a.jpg", browser, ownLink, time.Second / 2},

		{"GET /", "bingbot/2.0", nil, 0},
		{"GET /", "AdsBot-Google", nil, 0},
		{"GET /", "git/2.47.1", nil, 0},
		{"GET /", "UptimeRobot/2.0", nil, 0},
		{"GET /", powerShell, nil, 0},
		{"GET /", browser, http.Header{"Sec-Fetch-Dest": {"image"}}, 0},
		{"GET /a.jpg", "Mozilla/5.0 (X11; rv:140.0) Gecko/20100101 Firefox/140.0", ownLink, 0},
		{"GET /?robots_check=a", browser, page, 0},
		{"POST /", browser, page, 0},
		{"POST /", lampBot, nil, 0},
		{"GET /robots.txt", lampBot, nil, 0},
		{"GET /.well-known/acme-challenge/x", lampBot, nil, 0},
		{"GET /excepted", lampBot, nil, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			config := Config{Text: "User-agent: NoBot\nDisallow: /", Throttle: 1, Challenge: withChallenge()}
			config.Crawlers = []string{"python-requests"}
			config.Except = func(r *http.Request) bool { return r.URL.Path == "/excepted" }
			g := newGuard(t, config, new(mapStorage), zap.NewNop())
			for _, agent := range []string{lampBot, googlebot, browser} {
				go send(g, "GET /", agent, page, takes(20*time.Second))
			}
			synctest.Wait()
			status, took := send(g, c.line, c.agent, c.header, takes(0))
			if took != c.waits || (status == http.StatusTooManyRequests) != (c.waits > 0) {
				t.Errorf("%+v: %d after %v", c, status, took)
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestHowLongAPlaceIsHeld(t *testing.T) {
	streams := func(status int, kind string) caddyhttp.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) error {
			time.Sleep(time.Second)
			w.Header().Set("Content-Type", kind)
			w.WriteHeader(status)
			time.Sleep(time.Second)
			return nil
		}
	}
	for name, c := range map[string]struct {
		site caddyhttp.HandlerFunc
		want time.Duration
	}{
		"a page":      {streams(200, "TEXT/html; charset=utf-8"), 2 * time.Second},
		"a download":  {streams(200, "application/zip"), time.Second},
		"a WebSocket": {streams(101, ""), time.Second},
		"early hints": {streams(103, ""), 2 * time.Second},
		"a hang":      {takes(time.Minute), 30 * time.Second},
		"an error":    {func(http.ResponseWriter, *http.Request) error { return caddyhttp.Error(404, nil) }, 3 * time.Second},
		"an abort":    {func(http.ResponseWriter, *http.Request) error { panic(http.ErrAbortHandler) }, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, began := newGuard(t, Config{Text: "User-agent: NoBot\nDisallow: /", Throttle: 1}, nil, zap.NewNop()), time.Now()
			go func() {
				defer func() { _ = recover() }()
				send(g, "GET /", lampBot, nil, c.site)
			}()
			for synctest.Wait(); g.places.Status()[0].Open > 0; synctest.Wait() {
				time.Sleep(time.Second)
			}
			if time.Since(began) != c.want || g.places.Status()[0].MostOpen != 1 {
				t.Errorf("%s: %v", name, time.Since(began))
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestAppThatPassesItsVisitorsHeadersOnDoesNotWaitForItself(t *testing.T) {
	for _, agent := range []string{lampBot, browser} {
		synctest.Test(t, func(t *testing.T) {
			config := Config{Text: "User-agent: NoBot\nDisallow: /", Throttle: 1, Challenge: withChallenge()}
			g, other := newGuard(t, config, new(mapStorage), zap.NewNop()), newGuard(t, config, new(mapStorage), zap.NewNop())
			go send(other, "GET /", agent, page, takes(20*time.Second))
			synctest.Wait()
			send(g, "GET /", agent, page, func(_ http.ResponseWriter, r *http.Request) error {
				if status, took := send(g, "GET /api", agent, r.Header, takes(0)); status != http.StatusOK || took > 0 {
					t.Errorf("%s: %d after %v", agent, status, took)
				}
				if status, _ := send(other, "GET /api", agent, r.Header, takes(0)); status != http.StatusTooManyRequests {
					t.Errorf("%s: %d from another throttle", agent, status)
				}
				return nil
			})
			time.Sleep(time.Minute)
		})
	}
}

func TestNoBrowserWaitsForACheckThatIsAnotherTools(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(t, Config{Text: "#", Throttle: 1, Challenge: withChallenge(), Deny: DenyPass}, nil, zap.NewNop())
		go send(g, "GET /", browser, page, takes(20*time.Second))
		synctest.Wait()
		if status, took := send(g, "GET /", browser, page, takes(0)); status != http.StatusOK || took > 0 || g.places.Status()[1].Refused != 1 {
			t.Errorf("%d after %v", status, took)
		}
		time.Sleep(time.Minute)
	})
}

func TestThrottledCrawlerIsToldItsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(t, Config{Text: "User-agent: *\nCrawl-delay: 60", Throttle: 1, Pace: &PaceConfig{Burst: 1}}, nil, zap.NewNop())
		go send(g, "GET /", "OtherBot/1.0", nil, takes(5*time.Second))
		synctest.Wait()
		refused := get(g, nil, lampBot, "/")
		time.Sleep(refused.retryAfter)
		if again := get(g, nil, lampBot, "/"); refused.Cause != enforce.Throttle || again.Verdict != enforce.Allow {
			t.Errorf("after %v it gets %v", refused.retryAfter, again.Verdict)
		}
		time.Sleep(time.Minute)
	})
}

func TestLogSaysOnceThatTheSiteIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.InfoLevel)
		g := newGuard(t, Config{Text: "User-agent: NoBot\nDisallow: /", Throttle: 1}, nil, zap.New(core))
		said := func() [2]int {
			return [2]int{logs.FilterMessageSnippet("is busy").Len(), logs.FilterMessageSnippet("no longer busy").Len()}
		}
		for flood := range 2 {
			for range 60 {
				go send(g, "GET /", lampBot, nil, takes(5*time.Second))
				time.Sleep(time.Second)
			}
			during := said()
			time.Sleep(time.Minute)
			if during != [2]int{flood + 1, flood} || said() != [2]int{flood + 1, flood + 1} {
				t.Errorf("%v during flood %d, and %v after it", during, flood, said())
			}
		}
	})
}
