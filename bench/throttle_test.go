//go:build linux

package bench

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

var floodClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}, Timeout: time.Minute}

// status returns 0 if there is no answer.
func status(url string, header http.Header) int {
	r := must(http.NewRequest(http.MethodGet, url, nil))
	r.Header = header
	resp, err := floodClient.Do(r)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode
}

// flood has 96 clients ask for the pages, each as soon as it has its last answer.
func flood(base string, pages []string, header http.Header) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var clients sync.WaitGroup
	for client := range 96 {
		clients.Go(func() {
			for i := client; ctx.Err() == nil; i++ {
				status(base+pages[i%len(pages)], header.Clone())
			}
		})
	}
	return func() {
		cancel()
		clients.Wait()
	}
}

// BenchmarkReaderInAFlood reports how long a new reader in Chromium waits for the
// HTML of a real app's pages, by the browser's clock. The first page includes the
// check. The reader never presses the button, so a run that needs a press fails.
func BenchmarkReaderInAFlood(b *testing.B) {
	binary := buildCaddy(b)
	floods := map[string]http.Header{
		"scrapers": {"User-Agent": {browser}, "Upgrade-Insecure-Requests": {"1"}, "Accept-Language": {"en"}},
		"crawler":  {"User-Agent": {gptBot}},
	}
	for name, start := range map[string]func(*testing.B) app{"MediaWiki": startMediaWiki, "Gitea": startGitea} {
		b.Run(name, func(b *testing.B) {
			app := start(b)
			for kind, header := range floods {
				for _, option := range []string{"", "throttle 1", "throttle 2"} {
					b.Run(kind+"/"+option, func(b *testing.B) {
						port := freePort()
						defer runCaddy(b, binary, port, fmt.Sprintf(":%d {\nrobots %s {\nchallenge\n%s\n}\n%s\n}", port, tempFile(b, rules), option, app.directives))()
						readInFlood(b, port, app.pages, header)
					})
				}
			}
		})
	}
}

func readInFlood(b *testing.B, port int, pages []string, header http.Header) {
	tab := browsertest.Start(b, browsertest.Chromium, browsertest.Settings{}).FirstTab(b)
	number := func(expression string) float64 { return must(strconv.ParseFloat(tab.Eval(expression), 64)) }
	read := func() (milliseconds []float64) {
		// A new reader has seen none of the pages, so the app must not get away with a 304.
		tab.Call("Network.clearBrowserCache", nil, nil)
		for _, page := range pages[:11] {
			start := number(fmt.Sprintf("setTimeout(() => location = %q), performance.timeOrigin + performance.now()", page))
			tab.Await(fmt.Sprintf(`location.pathname + location.search == %q && !document.getElementById("robots_check")`, page))
			milliseconds = append(milliseconds, number(`performance.timeOrigin + performance.getEntriesByType("navigation")[0].responseEnd`)-start)
			time.Sleep(300 * time.Millisecond)
		}
		return milliseconds
	}
	tab.Open(fmt.Sprintf("http://a.test:%d%s", port, pages[len(pages)-1]))
	tab.Await(`location.hostname == "a.test"`)
	read() // This fills the app's caches.

	var idle, first, later []float64
	for b.Loop() {
		idle = append(idle, read()...)
		tab.Call("Network.clearBrowserCookies", nil, nil)
		stop := flood(fmt.Sprint("http://127.0.0.1:", port), pages, header)
		time.Sleep(2 * time.Second)
		times := read()
		stop()
		first, later = append(first, times[0]), append(later, times[1:]...)
	}
	b.ReportMetric(median(idle), "ms-idle")
	b.ReportMetric(median(first), "ms-first")
	b.ReportMetric(median(later), "ms-later")
	b.ReportMetric(median(later)/median(idle), "of-idle")
}

// BenchmarkWaitingMemory reports the heap and stacks that 10,000 waiting requests
// add to a Caddy, with their connections, and what is left once they have gone.
func BenchmarkWaitingMemory(b *testing.B) {
	hung := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-b.Context().Done() }))
	b.Cleanup(hung.Close)
	port, admin := freePort(), fmt.Sprint("127.0.0.1:", freePort())
	sites := site(port, "robots "+tempFile(b, rules)+" {\nthrottle 1\n}\nhandle {\nreverse_proxy "+hung.Listener.Addr().String()+"\n}")
	defer runConfig(b, buildCaddy(b), port, strings.Replace(caddyfile(b, sites), "admin off", "admin "+admin, 1))()

	figure := func(path, pattern string) float64 {
		resp, err := http.Get("http://" + admin + path)
		check(err)
		defer resp.Body.Close()
		return must(strconv.ParseFloat(string(regexp.MustCompile(pattern).FindSubmatch(must(io.ReadAll(resp.Body)))[1]), 64))
	}
	// Each call collects garbage, and pools take two collections to empty.
	inUse := func() float64 {
		const profile = "/debug/pprof/heap?gc=1&debug=1"
		figure(profile, `HeapAlloc = (\d+)`)
		return (figure(profile, `HeapAlloc = (\d+)`) + figure(profile, `Stack = (\d+)`)) / 1e6
	}
	waiting := func() float64 { return figure("/metrics", `throttle_waiting\{row="Googlebot".* (\S+)`) }
	send := func() net.Conn {
		conn := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)))
		fmt.Fprintf(conn, "GET / HTTP/1.1\r\nHost: a.test\r\nUser-Agent: %s\r\n\r\n", googlebot)
		return conn
	}
	defer send().Close() // This one takes the place.
	for b.Loop() {
		before := inUse()
		var clients []net.Conn
		for range 10_000 {
			clients = append(clients, send())
		}
		eventually(func() bool { return waiting() == 10_000 })
		b.ReportMetric(inUse()-before, "MB-waiting")
		for _, conn := range clients {
			conn.Close()
		}
		eventually(func() bool { return figure("/metrics", `\ngo_goroutines (\S+)`) < 100 })
		b.ReportMetric(inUse()-before, "MB-after")
	}
}
