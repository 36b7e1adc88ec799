package sitefile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/decompress"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

// maxOtherBody is room for an ordinary error page, and stops an endless one.
const maxOtherBody = 1 << 20

var errCutOff = errors.New("the answer was cut off")

// A response holds what the site's handlers write for one hop.
type response struct {
	header  http.Header
	status  int
	body    bytes.Buffer
	err     error  // why the body is not whole
	onStart func() // is called when the status is known; may be nil
}

// record runs the site's handlers. It leaves the status at zero if they close the connection on purpose.
func (resp *response) record(server http.Handler, r *http.Request) {
	defer func() {
		// reverse_proxy panics on a cut-off body, and no server is here to catch it.
		reason := recover()
		if reason != nil && resp.err == nil {
			resp.err = fmt.Errorf("%w: %v", errCutOff, reason)
		}
		if resp.status == 0 && reason != http.ErrAbortHandler { //nolint:errorlint // It is never wrapped.
			resp.status = http.StatusInternalServerError
		}
	}()
	server.ServeHTTP(resp, r)
	resp.WriteHeader(http.StatusOK) // A request that no handler takes is an empty 200.
}

func (resp *response) Header() http.Header { return resp.header }

func (resp *response) WriteHeader(status int) {
	if resp.status != 0 || status < http.StatusOK {
		return
	}
	resp.status = status
	if resp.onStart != nil {
		resp.onStart()
	}
}

func (resp *response) Write(p []byte) (int, error) {
	resp.WriteHeader(http.StatusOK)
	if size := resp.body.Len() + len(p); size > robots.MaxSize || size > maxOtherBody && resp.status != http.StatusOK {
		resp.err = robots.ErrTooLarge
		return 0, resp.err
	}
	return resp.body.Write(p)
}

func (*response) Flush() {}

func (resp *response) replay(w http.ResponseWriter) {
	maps.Copy(w.Header(), resp.header)
	w.WriteHeader(resp.status)
	_, _ = resp.body.WriteTo(w) // Only a reader that has gone makes it fail.
}

// text returns the body if it is whole.
func (resp *response) text() (string, error) {
	if resp.err != nil {
		return "", resp.err
	}
	if length := resp.header.Get("Content-Length"); length != "" && length != strconv.Itoa(resp.body.Len()) {
		return "", fmt.Errorf("%w after %d bytes", errCutOff, resp.body.Len())
	}
	saved, err := resp.plainBody()
	if err != nil {
		return "", err
	}
	return syntax.Decode(saved)
}

// plainBody undoes the compression with which a stored object may come back, whatever the request accepts.
func (resp *response) plainBody() (string, error) {
	encoding := strings.ToLower(resp.header.Get("Content-Encoding"))
	if encoding == "" {
		return resp.body.String(), nil
	}
	body, err := decompress.Reader(&resp.body, decompress.Encoding(encoding), robots.MaxSize)
	if err != nil {
		return "", err
	}
	defer body.Close()
	return source.ReadAll(body)
}
