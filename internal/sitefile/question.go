package sitefile

import (
	"context"
	"crypto/tls"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

const maxRedirects = 5

// A question is one request for the file, with the redirects that follow it.
type question struct {
	server  http.Handler
	request *http.Request // each hop is a copy of it
	start   *url.URL

	isReaders bool   // the hop is a reader's own request, passed on
	onStart   func() // is called when the site begins to answer a hop; may be nil

	// The directives that the request passes set these fields.
	blocks    blocks
	isBlocked bool
	trouble   Trouble
}

type questionKey struct{}

func questionOf(r *http.Request) *question {
	q, _ := r.Context().Value(questionKey{}).(*question)
	return q
}

// IsOwn reports whether this package has sent a request. No client can forge that.
func IsOwn(r *http.Request) bool { return questionOf(r) != nil }

// IsMadeUp reports whether a request [IsOwn], and is not simply a reader's that is passed on.
func IsMadeUp(r *http.Request) bool {
	q := questionOf(r)
	return q != nil && !q.isReaders
}

// A request for the whole file, as text, has none of these. Nor has it a query or
// a Referer, by which a client could have it redirected past a proxy's rules.
var droppedPrefixes = []string{
	"Range", "If-", "Content-", "Expect", "Transfer-Encoding", "Trailer", "Connection", "Upgrade", "Sec-Websocket-", "Http2-Settings",
	"X-Http-Method", "X-Method-Override", "X-Original-Url", "X-Rewrite-Url", "Referer",
}

func deleteHeaders(header http.Header, prefixes []string) {
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

// newQuestion copies what it needs of the caller's request, which may end before it does.
func newQuestion(c *Caller) *question {
	header := c.HTTP.Header.Clone()
	deleteHeaders(header, droppedPrefixes)
	header.Set("Accept-Encoding", "identity")
	return &question{
		server: c.Server,
		start:  &url.URL{Scheme: c.Origin.Scheme(), Host: c.HTTP.Host, Path: robots.Path},
		request: &http.Request{
			Method: http.MethodGet, Header: header, Body: http.NoBody, RemoteAddr: c.HTTP.RemoteAddr, TLS: c.HTTP.TLS,
			Proto: c.HTTP.Proto, ProtoMajor: c.HTTP.ProtoMajor, ProtoMinor: c.HTTP.ProtoMinor,
		},
	}
}

// ask follows redirects on the same host. It returns when the site's handlers
// do, which for FastCGI may be long after ctx has ended.
func (q *question) ask(ctx context.Context) *answer {
	ctx = context.WithValue(ctx, questionKey{}, q)
	for visited := []*url.URL{q.start}; ; q.isReaders = false {
		here := visited[len(visited)-1]
		resp := &response{header: http.Header{}, onStart: q.onStart}
		resp.record(q.server, q.hop(ctx, here))
		kind, next := kindOf(resp, here)
		if kind != moved {
			return q.answer(resp, kind, visited)
		}
		isLoop := slices.ContainsFunc(visited, func(u *url.URL) bool { return u.String() == next.String() })
		if isLoop || len(visited) > maxRedirects {
			resp.header.Set("Location", next.String()) // The reader is not where this hop is.
			return q.answer(resp, refused, visited)
		}
		visited = append(visited, next)
	}
}

func (q *question) answer(resp *response, kind answerKind, visited []*url.URL) *answer {
	last := visited[len(visited)-1]
	a := &answer{
		kind: kind, response: resp, trouble: q.trouble, blocks: q.blocks,
		leftPort: last.Scheme != q.start.Scheme || last.Port() != q.start.Port(),
	}
	for _, u := range visited[1:] {
		a.redirects = append(a.redirects, u.RequestURI())
	}
	switch kind {
	case failed:
		a.err = source.StatusError(resp.status)
	case found:
		a.text, a.err = resp.text()
	}
	if a.err != nil {
		a.kind = failed
	}
	return a
}

// hop returns the request that the client would send for target.
func (q *question) hop(ctx context.Context, target *url.URL) *http.Request {
	r := q.request.Clone(ctx)
	r.Host, r.RequestURI = target.Host, target.RequestURI()
	r.URL = &url.URL{Path: target.Path, RawPath: target.RawPath, RawQuery: target.RawQuery}
	if target.Scheme == q.start.Scheme {
		return r
	}
	if r.Header["X-Forwarded-Proto"] != nil {
		r.Header.Set("X-Forwarded-Proto", target.Scheme)
	}
	r.TLS = nil
	if target.Scheme == "https" {
		r.TLS = &tls.ConnectionState{Version: tls.VersionTLS13, HandshakeComplete: true, ServerName: target.Hostname()}
	}
	return r
}
