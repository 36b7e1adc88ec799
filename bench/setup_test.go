package bench

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

// tempFile saves a file that looks old, so that a starting Caddy need not wait for it.
func tempFile(tb testing.TB, text string) string {
	path, old := filepath.Join(tb.TempDir(), "file"), time.Now().Add(-time.Hour)
	check(os.WriteFile(path, []byte(text), 0o644))
	check(os.Chtimes(path, old, old))
	return path
}

func freePort() int {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// daemon starts a server, waits for its port, and returns a way to stop it.
func daemon(cmd *exec.Cmd, port int) (stop func()) {
	check(cmd.Start())
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // This lets php-fpm take its workers along.
		kill := time.AfterFunc(2*time.Second, func() { _ = cmd.Process.Kill() })
		defer kill.Stop()
		_ = cmd.Wait()
	}
	eventually(func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && conn.Close() == nil
	})
	return stop
}

func eventually(happened func() bool) {
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("it never happened")
		}
	}
}

// storageDir is not tb.TempDir, which fails if a Caddy that has stopped still writes there.
func storageDir(tb testing.TB) string {
	dir := must(os.MkdirTemp("", "storage"))
	tb.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// caddyfile logs to a file, as a server does, and trusts the addresses that the benchmarks forward.
func caddyfile(tb testing.TB, sites string) string {
	return fmt.Sprintf(`{
		admin off
		auto_https off
		persist_config off
		default_bind 127.0.0.1
		storage file_system %s
		log {
			output file %s
		}
		servers {
			trusted_proxies static 127.0.0.1
		}
	}
	%s`, storageDir(tb), filepath.Join(tb.TempDir(), "log"), sites)
}

// A setup is the directives of a site, and a request to time on it.
type setup struct {
	name, directives, agent string
	status                  int

	target string                      // /a/b by default
	header func(ask asker) http.Header // more headers, which may need the running server; may be nil
	polled string                      // a target that is fetched every second meanwhile
}

// An asker sends a request to a running site.
type asker func(target string, header http.Header) *http.Response

// request returns the target and all headers of the request to time.
func (s setup) request(ask asker) (target string, header http.Header) {
	header = http.Header{}
	if s.header != nil {
		header = s.header(ask)
	}
	header.Set("User-Agent", s.agent)
	header.Set("X-Forwarded-For", clientAddress)
	return cmp.Or(s.target, "/a/b"), header
}

const (
	benchHost     = "a.test"
	clientAddress = "192.0.2.1"
	rules         = "User-agent: *\nCrawl-delay: 0.000001\nDisallow: /private/\nNoindex: /drafts/\n"
	googlebot     = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
)

// site serves a robots.txt in every setup, so that they differ only in their directives.
func site(port int, directives string) string {
	return fmt.Sprintf(":%d {\n%s\nrespond /robots.txt `%s`\nrespond ok\n}", port, directives, rules)
}

func asPage(asker) http.Header { return http.Header{"Sec-Fetch-Dest": {"document"}} }

// withPass lets the check page submit itself, and keeps the pass that comes back.
func withPass(ask asker) http.Header {
	header := asPage(ask)
	header.Set("User-Agent", browser)
	resp := ask("/private/a?robots_check=a", header)
	defer resp.Body.Close()
	cookie, _, _ := strings.Cut(resp.Header.Get("Set-Cookie"), ";")
	header.Set("Cookie", cookie)
	return header
}

// setups starts with the bare server that the others are compared with.
func setups(tb testing.TB) []setup {
	list, largest := tempFile(tb, data().list), tempFile(tb, data().largestFile())
	with := func(options string) string { return "robots " + tempFile(tb, rules) + " {\n" + options + "\n}" }
	const delay = "crawl_delay {\nburst 1000\n}\n"
	const verify = "verify {\nbuiltin off\nranges ExampleBot 192.0.2.0/24\n}\n"
	const all = "block ai seo\nnoindex\nchallenge\nthrottle 64\nexcept path /feed\nwildcard bots\ncrawlers Acme\n" + delay + verify

	key := signtest.NewEd25519(tb)
	keys := "verify {\nbuiltin off\nproxy none\nimpostors deny\nkeys LampBot https://lamp.example " + tempFile(tb, signtest.Directory(key)) + "\n}"
	signed := func(asker) http.Header {
		header := http.Header{}
		key.Sign(header, http.MethodGet, "http://"+benchHost+"/a/b", signtest.Options{Agent: "https://lamp.example", Expires: time.Now().Add(time.Hour)})
		return header
	}
	return []setup{
		{name: "bare", agent: browser, status: 200},
		{name: "regexp/person", directives: "@bots header_regexp User-Agent `" + listRegexp() + "`\nrespond @bots 403", agent: browser, status: 200},
		{name: "file/person", directives: "robots " + list, agent: browser, status: 200},
		{name: "file/crawler", directives: with(""), agent: googlebot, status: 200},
		{name: "file/unknown-crawler", directives: with(""), agent: unnamedHeader, status: 200},
		{name: "file/denied", directives: "robots " + list, agent: gptBot, status: 403},
		{name: "largest-file/crawler", directives: "robots " + largest, agent: unnamedHeader, status: 200},
		{name: "own-file/person", directives: "robots", agent: browser, status: 200},
		{name: "own-file/crawler", directives: "robots", agent: googlebot, status: 200},
		{name: "challenge/reader", directives: with("challenge"), agent: browser, status: 200, header: asPage},
		{name: "challenge/page", directives: with("challenge"), agent: browser, status: 403, target: "/private/a", header: asPage},
		{name: "challenge/reader-with-pass", directives: with("challenge"), agent: browser, status: 200, header: withPass},
		// No pass has the budget for a whole run, so this one is verified and then gets the button.
		{name: "challenge/spent-pass", directives: with("challenge {\nautomatic 1\n}"), agent: browser, status: 403, target: "/private/a", header: withPass},
		// There are places for all of wrk's connections, as on a quiet day.
		{name: "throttle/reader", directives: with("challenge\nthrottle 64"), agent: browser, status: 200, header: asPage},
		{name: "throttle/crawler", directives: with("throttle 64"), agent: googlebot, status: 200},
		{name: "crawl_delay/crawler", directives: with(delay), agent: unnamedHeader, status: 200},
		{name: "verify/crawler", directives: with(verify), agent: unnamedHeader, status: 200},
		{name: "signature/crawler", directives: with(keys), agent: browser, status: 200, header: signed},
		{name: "report-open/crawler", directives: with("") + "\nrobots_report /report no_login", agent: googlebot, status: 200, polled: "/report"},
		{name: "all/person", directives: with(all), agent: browser, status: 200},
		{name: "all/crawler", directives: with(all), agent: unnamedHeader, status: 200},
	}
}
