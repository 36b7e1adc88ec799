package sitefile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
)

const (
	private = "User-agent: *\nDisallow: /private/\n"
	other   = "User-agent: *\nDisallow: /other/\n"
)

// A testSite is a server whose answer can be changed, and a learner for it.
type testSite struct {
	*Learner
	mu       sync.Mutex
	handler  http.HandlerFunc
	asked    []time.Duration // since the start
	start    time.Time
	counters Counters
}

func newTestSite(t testing.TB, handler http.HandlerFunc) *testSite {
	return &testSite{Learner: NewStore().NewLearner(t.Context(), 10*time.Second, "", zap.NewNop()), handler: handler, start: time.Now()}
}

func (s *testSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.asked = append(s.asked, time.Since(s.start))
	handler := s.handler
	s.mu.Unlock()
	AddBlock(r, lampBlock, false)
	handler(w, r)
}

func (s *testSite) set(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

func (s *testSite) requests() []time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// caller takes names and values of headers. X-Forwarded-For gives the address, as from a trusted proxy.
func (s *testSite) caller(host string, header ...string) *Caller {
	r := httptest.NewRequest(http.MethodGet, "/page", nil)
	r.Host = host
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	name, _, _ := strings.Cut(host, ":")
	return &Caller{Counters: &s.counters, Request: enforce.Request{
		HTTP: r, Origin: enforce.Origin{Host: strings.ToLower(name), Listener: enforce.Listener{Port: 80}}, Named: name == "a.test",
		Trusted: r.Header["X-Forwarded-For"] != nil, ClientIP: r.Header.Get("X-Forwarded-For"), Time: time.Now(), Server: s,
	}}
}

func allows(*Copy) Effect   { return Allows }
func denies(*Copy) Effect   { return Denies }
func noEffect(*Copy) Effect { return NoEffect }

// copyFor asks for a crawler, which waits.
func (s *testSite) copyFor(host string, header ...string) *Copy {
	return s.Copy(s.caller(host, header...), Others, denies)
}

// visit asks for a person, and then lets the site answer.
func (s *testSite) visit(host string, header ...string) *Copy {
	defer synctest.Wait()
	return s.Copy(s.caller(host, header...), Others, noEffect)
}

func (s *testSite) read(host string, header ...string) {
	time.Sleep(time.Millisecond)
	s.NoteRead(s.caller(host, header...), Others)
}

func (s *testSite) isFailing() bool {
	return slices.ContainsFunc(s.store.Status()[&s.counters], func(c *Copy) bool { return c.IsFailing(time.Now()) })
}

// run gives a test a site, and a clock that moves only when all wait.
func run(t *testing.T, handler http.HandlerFunc, test func(t *testing.T, s *testSite)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newTestSite(t, handler)) })
}

func address(i int) string { return fmt.Sprintf("10.0.%d.%d", i/256, i%256) }

const from = "X-Forwarded-For"

var lampBlock = Block{"LampBot", enforce.NewBlocklist([]string{"LampBot"})}

func (c *Copy) denies(target string) bool {
	return c.Value != nil && !c.Value.Allowed("LampBot", target)
}

func serves(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, text) }
}

func answers(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func cutsOff(w http.ResponseWriter, _ *http.Request) {
	io.WriteString(w, "User-agent: *\nDisallow: /")
	panic(http.ErrAbortHandler)
}

func drops(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hidesFailure(w http.ResponseWriter, r *http.Request) {
	NoteTrouble(r, BackendFailed)
	io.WriteString(w, "<html>We will be back soon</html>")
}

func endless(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		for chunk := make([]byte, 1<<16); ; {
			if _, err := w.Write(chunk); err != nil {
				panic(http.ErrAbortHandler)
			}
		}
	}
}

func gzipped(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	io.WriteString(w, text)
	w.Close()
	return data.String()
}

func movedTo(target, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == target {
			io.WriteString(w, text)
		} else {
			http.Redirect(w, r, target, http.StatusFound)
		}
	}
}
