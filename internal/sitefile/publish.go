package sitefile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/decompress"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/robots"
)

// maxPublishing bounds the files that are held in memory while the site sends them.
const maxPublishing = 16

// A Publisher answers for /robots.txt with a file and a blocklist.
type Publisher struct {
	turns chan struct{}

	mu   sync.Mutex
	last publication
}

// A publication is kept so that the readers of a large file share one text.
type publication struct {
	file       *robots.File
	block      *enforce.Blocklist
	text, etag string
}

// NewPublisher returns a Publisher that has published nothing.
func NewPublisher() *Publisher { return &Publisher{turns: make(chan struct{}, maxPublishing)} }

// Serve answers with the file's text, then the block group.
func (p *Publisher) Serve(w http.ResponseWriter, r *http.Request, file *robots.File, block *enforce.Blocklist) {
	p.serve(w, r, file, block, "no-cache") // Otherwise a CDN would publish other rules than are enforced.
}

func (p *Publisher) serve(w http.ResponseWriter, r *http.Request, file *robots.File, block *enforce.Blocklist, caching string) {
	published := p.publication(file, block)
	header := w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", caching)
	header.Set("Etag", published.etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(published.text))
}

func (p *Publisher) publication(file *robots.File, block *enforce.Blocklist) publication {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.file != file || p.last.block != block {
		text := (&enforce.Policy{File: file, Block: block}).Text()
		sum := sha256.Sum256([]byte(text))
		p.last = publication{file, block, text, fmt.Sprintf(`"%x"`, sum[:12])}
	}
	return p.last
}

// ServeSite asks the site as the reader did, with query, and adds the block
// group to its file. isBlocked says that the group names the reader, who must be
// able to read it even where the site refuses.
//
// It returns false, and has written nothing, if it cannot tell what the reader
// would get. The site must then answer, so that none of its rules is hidden.
func (p *Publisher) ServeSite(w http.ResponseWriter, reader *Client, query string, block *enforce.Blocklist, isBlocked bool) bool {
	ctx, q := reader.HTTP.Context(), newQuestion(reader)
	q.start.RawQuery = query
	var hasTurn bool
	q.relay = func(kind answerKind) http.ResponseWriter {
		if kind == found {
			hasTurn = p.takeTurn(ctx)
		}
		isRefusal := kind == refused || kind == elsewhere
		if q.arrived && (kind == failed || kind == tooMany || isRefusal && !isBlocked) {
			return w
		}
		return nil
	}
	a := q.ask(ctx)
	file, err := rules.Parse(a.text)
	if hasTurn {
		<-p.turns
	}
	// A web page is how many apps say that they have no file.
	hasFile := err == nil && a.text != ""

	// A handler before the asker may have changed the request, and a server on
	// another port may have the file that this one lacks.
	isUnknown := !hasFile && (!q.arrived || a.movedTo != "") || errors.Is(a.err, robots.ErrTooLarge) || errors.Is(a.err, decompress.ErrUnknown)
	switch {
	case a.relayed && a.err != nil:
		panic(http.ErrAbortHandler) // The reader must not take a cut-off answer for a whole one.
	case a.relayed:
	case hasFile:
		p.Serve(w, reader.HTTP, file, block)
	case (isUnknown || a.kind == dropped) && !isBlocked:
		return false
	case isUnknown || a.kind == dropped || a.kind == refused || a.kind == elsewhere:
		p.serve(w, reader.HTTP, rules.None, block, "no-store")
	case a.kind == failed || q.trouble != NoTrouble:
		http.Error(w, "The site did not send all of its robots.txt.", http.StatusBadGateway)
	default:
		p.Serve(w, reader.HTTP, rules.None, block)
	}
	return true
}

func (p *Publisher) takeTurn(ctx context.Context) bool {
	select {
	case p.turns <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}
