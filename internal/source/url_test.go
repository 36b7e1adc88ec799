package source

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/robots"
)

func serveURL(t *testing.T, handler http.HandlerFunc) *URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	u, err := NewURL(strings.Replace(server.URL, "//", "//me:secret@", 1) + "/robots.txt?key=secret")
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestConditionalRequests(t *testing.T) {
	for name, value := range map[string]string{"Etag": `"1"`, "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"} {
		u := serveURL(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") == value {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			w.Header().Set(name, value)
			io.WriteString(w, "text")
		})
		text, _ := u.Fetch(t.Context())
		if _, err := u.Fetch(t.Context()); text != "text" || !errors.Is(err, errUnchanged) {
			t.Errorf("%s: got %q, then %v", name, text, err)
		}
	}
}

func endless(w http.ResponseWriter, _ *http.Request) {
	for chunk := make([]byte, 1<<16); ; {
		if _, err := w.Write(chunk); err != nil {
			panic(http.ErrAbortHandler)
		}
	}
}

func TestURLLimits(t *testing.T) {
	if _, err := serveURL(t, endless).Fetch(t.Context()); !errors.Is(err, robots.ErrTooLarge) {
		t.Errorf("an endless body gives %v", err)
	}

	u := serveURL(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	u.timeout = 10 * time.Millisecond
	_, err := u.Fetch(t.Context())
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a silent server gives %v", err)
	}
	if shown := u.String() + " " + err.Error(); strings.Contains(shown, "secret") {
		t.Errorf("a secret is shown: %s", shown)
	}
}

func TestRedirectGetsNoSecret(t *testing.T) {
	u := serveURL(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == robots.Path {
			http.Redirect(w, r, "/moved", http.StatusFound)
			return
		}
		io.WriteString(w, "Referer: "+r.Referer())
	})
	if text, err := u.Fetch(t.Context()); err != nil || strings.Contains(text, "secret") {
		t.Errorf("got %q, %v", text, err)
	}
}
