package sitefile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/decompress"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

// maxDiscarded lets an ordinary error page end by itself, and stops an endless one.
const maxDiscarded = 1 << 20

var (
	errUnwanted = errors.New("the body is not wanted")
	errCutOff   = errors.New("the answer was cut off")
)

// A response takes what the site's handlers write for one hop. It keeps the
// body of a 200, and relays or discards any other.
type response struct {
	question *question
	visited  []*url.URL // the last is this hop's
	header   http.Header

	status   int
	kind     answerKind
	location *url.URL
	relay    http.ResponseWriter
	body     bytes.Buffer
	size     int
	err      error
}

// record runs the site's handlers.
func (resp *response) record(r *http.Request) {
	defer func() {
		// reverse_proxy panics on a cut-off body, and no server is here to catch it.
		switch reason := recover(); {
		case reason == nil:
		case reason == http.ErrAbortHandler && resp.status == 0: //nolint:errorlint // It is never wrapped.
			resp.kind = dropped
		case resp.status == 0:
			resp.kind, resp.status = failed, http.StatusInternalServerError
		case resp.err == nil:
			resp.err = fmt.Errorf("%w: %v", errCutOff, reason)
		}
	}()
	resp.question.server.ServeHTTP(resp, r)
	resp.WriteHeader(http.StatusOK) // A request that no handler takes is an empty 200.
}

func (resp *response) Header() http.Header { return resp.header }

func (resp *response) WriteHeader(status int) {
	if resp.status != 0 || status < http.StatusOK {
		return
	}
	resp.status, resp.kind = status, kindOf(status)
	if location := resp.header.Get("Location"); status/100 == 3 && location != "" {
		resp.kind = resp.redirect(location)
	}
	if relay := resp.question.relay; relay != nil {
		resp.relay = relay(resp.kind)
	}
	if resp.relay != nil {
		maps.Copy(resp.relay.Header(), resp.header)
		resp.relay.WriteHeader(status)
	}
}

func (resp *response) redirect(location string) answerKind {
	here := resp.visited[len(resp.visited)-1]
	next, err := here.Parse(location)
	if err != nil {
		return refused
	}
	if !strings.EqualFold(next.Hostname(), here.Hostname()) || next.Scheme != "http" && next.Scheme != "https" {
		return elsewhere
	}
	isLoop := slices.ContainsFunc(resp.visited, func(u *url.URL) bool { return u.String() == next.String() })
	if isLoop || len(resp.visited) > maxRedirects {
		resp.header.Set("Location", next.String()) // The reader is not where this hop is.
		return refused
	}
	resp.location = next
	return moved
}

func (resp *response) Write(p []byte) (int, error) {
	resp.WriteHeader(http.StatusOK)
	resp.size += len(p)
	switch {
	case resp.relay != nil:
		return resp.relay.Write(p)
	case resp.kind != found && resp.size > maxDiscarded:
		return 0, errUnwanted
	case resp.kind != found:
		return len(p), nil
	case resp.size > robots.MaxSize:
		resp.err = robots.ErrTooLarge
		return 0, resp.err
	default:
		return resp.body.Write(p)
	}
}

func (*response) Flush() {}

// text returns the body if it is whole.
func (resp *response) text() (string, error) {
	if resp.err != nil {
		return "", resp.err
	}
	if length := resp.header.Get("Content-Length"); length != "" && length != strconv.Itoa(resp.size) {
		return "", fmt.Errorf("%w after %d bytes", errCutOff, resp.size)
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
