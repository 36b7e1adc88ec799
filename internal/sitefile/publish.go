package sitefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/decompress"
	"github.com/caddyrobots/caddy-robots/robots"
)

// maxPublishing bounds the files that are held in memory while the site sends them.
const maxPublishing = 16

// A Publisher answers for /robots.txt with a text and the block groups after it.
type Publisher struct {
	slots *semaphore.Weighted

	mu   sync.Mutex
	last publication
}

// A publication is kept so that the readers of a large file share one text.
type publication struct {
	text        string
	lists       []*enforce.Blocklist
	whole, etag string
}

// NewPublisher returns a Publisher that has published nothing.
func NewPublisher() *Publisher { return &Publisher{slots: semaphore.NewWeighted(maxPublishing)} }

// Serve answers with the text, then the block groups.
func (p *Publisher) Serve(w http.ResponseWriter, r *http.Request, text string, lists ...*enforce.Blocklist) {
	p.serve(w, r, text, lists, "no-cache") // Otherwise a CDN would publish other rules than are enforced.
}

func (p *Publisher) serve(w http.ResponseWriter, r *http.Request, text string, lists []*enforce.Blocklist, caching string) {
	published := p.publication(text, lists)
	header := w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", caching)
	header.Set("Etag", published.etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(published.whole))
}

func (p *Publisher) publication(text string, lists []*enforce.Blocklist) publication {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.text != text || !slices.Equal(p.last.lists, lists) {
		whole := text
		for _, list := range lists {
			whole = list.After(whole)
		}
		sum := sha256.Sum256([]byte(whole))
		p.last = publication{text, lists, whole, fmt.Sprintf(`"%x"`, sum[:12])}
	}
	return p.last
}

// ServeSite asks the site as the reader did, and adds the block
// groups to its file. A reader that a group names gets the groups even where the
// site refuses, so that it can read why it is denied.
//
// It returns false, and has written nothing, if it cannot tell what the reader
// would get. The site must then answer, so that none of its rules is hidden.
func (p *Publisher) ServeSite(w http.ResponseWriter, reader *Caller, own Block, isBlocked bool) bool {
	ctx, q := reader.HTTP.Context(), newQuestion(reader)
	q.isReaders, q.isBlocked = true, isBlocked
	var hasSlot bool
	q.onStart = func() { hasSlot = hasSlot || p.slots.Acquire(ctx, 1) == nil }
	a := q.ask(ctx)
	if hasSlot {
		p.slots.Release(1)
	}

	// A handler before the directive may have changed the request, so that its copy took another route.
	arrived := a.blocks.has(own.Option)
	a.blocks.add(own)
	// A server on another port may have the file that this one lacks.
	isUnknown := !arrived || a.leftPort || a.kind == dropped || errors.Is(a.err, robots.ErrTooLarge) || errors.Is(a.err, decompress.ErrUnknown)

	switch {
	case a.hasFile():
		p.Serve(w, reader.HTTP, a.text, a.blocks.lists...)
	case q.isBlocked && (isUnknown || a.kind == refused || a.kind == elsewhere):
		p.serve(w, reader.HTTP, "", a.blocks.lists, "no-store")
	case isUnknown:
		return false
	case (a.kind == found || a.kind == missing) && a.trouble == NoTrouble:
		p.Serve(w, reader.HTTP, "", a.blocks.lists...)
	case a.response.status == http.StatusOK || a.kind == missing:
		http.Error(w, "The site did not send all of its robots.txt.", http.StatusBadGateway)
	case a.response.err != nil:
		return false
	default:
		a.response.replay(w)
	}
	return true
}
