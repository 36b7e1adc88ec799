package guard

import (
	"context"
	"io"
	"net/http"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddyrobots/caddy-robots/enforce/throttle"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
)

// A turn has the site answer a request that holds a place, and watches the answer
// to give the place back in time.
type turn struct {
	caddyhttp.ResponseWriterWrapper
	place    *throttle.Place
	site     caddyhttp.Handler
	isDryRun bool // nothing may change for the site
	hasBegun bool // the answer's headers have been seen
}

func (t *turn) ServeHTTP(w http.ResponseWriter, r *http.Request) (err error) {
	client := r.Context()
	work := t.place.Begin(client)
	defer func() {
		if err != nil {
			context.AfterFunc(client, t.place.End) // An error route may yet ask the app.
			return
		}
		t.place.End()
	}()
	if !t.isDryRun {
		t.place.Mark(r.Header)
		setContext(work, r)
		defer setContext(client, r) // Error routes come after this handler.
	}
	t.ResponseWriter = w
	return t.site.ServeHTTP(t, r)
}

// setContext changes the request in place, because Caddy's placeholders read this very value.
func setContext(ctx context.Context, r *http.Request) { *r = *r.WithContext(ctx) }

func (t *turn) WriteHeader(status int) {
	if status >= http.StatusOK || status == http.StatusSwitchingProtocols {
		t.beginAnswer()
	}
	t.ResponseWriter.WriteHeader(status)
}

// Write hides that the client has left, for as long as the place is held.
func (t *turn) Write(data []byte) (int, error) {
	t.beginAnswer()
	n, err := t.ResponseWriter.Write(data)
	if err != nil && t.place.IsHeld() && !t.isDryRun {
		return len(data), nil
	}
	return n, err
}

func (t *turn) ReadFrom(r io.Reader) (int64, error) {
	t.beginAnswer()
	return t.ResponseWriterWrapper.ReadFrom(r)
}

// beginAnswer lets downloads and streams run on without a place. An app may
// still be at work on a page that it has begun to send.
func (t *turn) beginAnswer() {
	if t.hasBegun {
		return
	}
	t.hasBegun = true
	kind := t.Header().Get("Content-Type")
	if !ascii.HasPrefixFold(kind, "text/html") && !ascii.HasPrefixFold(kind, "application/xhtml+xml") {
		t.place.Release()
	}
}
