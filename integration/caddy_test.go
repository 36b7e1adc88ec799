package integration

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A caddy is one running process. Its configuration can use {$PORT}.
type caddy struct {
	t            *testing.T
	port, admin  string
	dir, options string
	env          []string
	pid          int
	stop         func()
	reloadEnds   atomic.Int64 // when the last reload stops dropping connections, in Unix nanoseconds
	dropped      atomic.Int64
}

// site returns a site block on the test's port.
func site(host, directives string) string {
	return "http://" + host + ":{$PORT} {\n" + directives + "\n}\n"
}

// serve starts a Caddy whose one site, a.test, has these directives.
func serve(t *testing.T, directives string) *caddy {
	t.Helper()
	return start(t, "", site("a.test", directives))
}

// start starts a Caddy with some more global options and these sites.
func start(t *testing.T, options, sites string, env ...string) *caddy {
	t.Helper()
	c := &caddy{t: t, port: freePort(), admin: "127.0.0.1:" + freePort(), dir: t.TempDir(), options: options, env: env}
	t.Cleanup(func() {
		if text := c.log(); strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic") || t.Failed() {
			t.Errorf("the end of Caddy's log:\n%s", text[max(len(text)-6000, 0):])
		}
	})
	c.run(sites)
	return c
}

// restart starts a new process, with the same storage and an empty log.
func (c *caddy) restart(sites string) {
	c.t.Helper()
	c.stop()
	c.run(sites)
}

func (c *caddy) run(sites string) {
	c.t.Helper()
	log := must(os.Create(filepath.Join(c.dir, "log")))
	defer log.Close()
	cmd := exec.Command(binary, "run", "--config", write(filepath.Join(c.dir, "Caddyfile"), c.config(sites)))
	cmd.Env = append(os.Environ(), "PORT="+c.port, "XDG_CONFIG_HOME="+c.dir, "XDG_DATA_HOME="+c.dir, "GORACE=atexit_sleep_ms=0")
	cmd.Env = append(cmd.Env, c.env...)
	cmd.Dir, cmd.Stderr = "..", log
	c.stop = daemon(c.t, cmd, c.port)
	c.pid = cmd.Process.Pid
	c.awaitLog("serving initial configuration")
}

// config turns cleaning off, which can delete the folder of a certificate that is being saved.
func (c *caddy) config(sites string) string {
	return fmt.Sprintf("{\nadmin %s\ndefault_bind 127.0.0.1\nauto_https disable_redirects\nskip_install_trust\nstorage_clean_interval off\n%s\n}\n%s", c.admin, c.options, sites)
}

// load reloads the configuration, even if it is the same, and returns Caddy's refusal.
func (c *caddy) load(sites string) error {
	c.reloadEnds.Store(math.MaxInt64)
	defer func() { c.reloadEnds.Store(time.Now().Add(500 * time.Millisecond).UnixNano()) }()
	_, err := c.ask(http.MethodPost, "/load", c.config(sites))
	return err
}

func (c *caddy) ask(method, path, body string) (string, error) {
	var send func(tries int) (*http.Response, error)
	send = func(tries int) (*http.Response, error) {
		req := must(http.NewRequest(method, "http://"+c.admin+path, strings.NewReader(body)))
		req.Header = http.Header{"Content-Type": {"text/caddyfile"}, "Cache-Control": {"must-revalidate"}}
		req.Close = true
		resp, err := http.DefaultClient.Do(req)
		if err != nil && tries > 1 {
			return send(tries - 1) // the old configuration's admin server may drop a connection as it closes
		}
		return resp, err
	}
	resp, err := send(5)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	answer := string(must(io.ReadAll(resp.Body)))
	if resp.StatusCode != http.StatusOK || strings.Contains(answer, `{"error":`) {
		return "", fmt.Errorf("%s: %s", resp.Status, answer)
	}
	return answer, nil
}

func (c *caddy) adminGet(path string) string { return must(c.ask(http.MethodGet, path, "")) }

func (c *caddy) log() string { return read(filepath.Join(c.dir, "log")) }

func (c *caddy) awaitLog(text string) {
	c.t.Helper()
	eventually(c.t, "the log says "+text, func() bool { return strings.Contains(c.log(), text) })
}

// logged returns the log's entries that have this message.
func (c *caddy) logged(message string) (entries []map[string]any) {
	for line := range strings.Lines(c.log()) {
		var entry map[string]any
		if json.Unmarshal([]byte(line), &entry) == nil && entry["msg"] == message {
			entries = append(entries, entry)
		}
	}
	return entries
}

// A request is sent exactly as it is written.
type request struct {
	agent, target string
	method, host  string // GET and a.test by default
	header        string // more lines
	addr          string // where to connect; the test's port on 127.0.0.1 by default
}

type response struct {
	status int
	header http.Header
	body   string
}

// try sends a request again if a reload may have dropped it, as any Caddy does
// with a connection that arrives while its old listener closes.
func (c *caddy) try(r request) (response, error) {
	sent := time.Now().UnixNano()
	resp, err := c.send(r)
	for tries := 0; err != nil && sent < c.reloadEnds.Load() && tries < 10; tries++ {
		c.dropped.Add(1)
		resp, err = c.send(r)
	}
	return resp, err
}

func (c *caddy) send(r request) (response, error) {
	conn, err := net.Dial("tcp", cmp.Or(r.addr, "127.0.0.1:"+c.port))
	if err != nil {
		return response{}, err
	}
	defer conn.Close()
	check(conn.SetDeadline(time.Now().Add(time.Minute)))
	method := cmp.Or(r.method, http.MethodGet)
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: %s\r\n%s\r\n\r\n",
		method, r.target, cmp.Or(r.host, "a.test"), r.agent, cmp.Or(r.header, "Accept: */*"))
	resp, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: method})
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header, string(body)}, err
}

func (c *caddy) do(r request) response {
	c.t.Helper()
	resp, err := c.try(r)
	if err != nil {
		c.t.Fatalf("%+v: %v", r, err)
	}
	return resp
}

func (c *caddy) get(agent, target string) response {
	c.t.Helper()
	return c.do(request{agent: agent, target: target})
}

func (c *caddy) expect(status int, r request) response {
	c.t.Helper()
	resp := c.do(r)
	if resp.status != status {
		c.t.Errorf("%+v: got %d %q, want %d", r, resp.status, resp.body, status)
	}
	return resp
}

func (c *caddy) allows(agent, target string) response {
	c.t.Helper()
	return c.expect(http.StatusOK, request{agent: agent, target: target})
}

func (c *caddy) denies(agent, target string) response {
	c.t.Helper()
	return c.expect(http.StatusForbidden, request{agent: agent, target: target})
}

func (c *caddy) await(status int, agent, target string) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(status, " for ", agent, " at ", target), func() bool { return c.get(agent, target).status == status })
}
