package audit

import (
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/internal/accesslog"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// statusNoAnswer is what nginx logs when it closes the connection on purpose.
const statusNoAnswer = 444

// A judged is a line that has been read and judged.
type judged struct {
	stats.Event
	host       string
	unit       accesslog.Unit
	gotRefusal bool // by its status
	isMarked   bool // the challenge's page has sent it
	isGuess    bool // the line has no headers to show that it is for a page
}

// A batch is what has been made of one block.
type batch struct {
	requests []judged
	lines    int
	leftOut  LeftOut
	parser   accesslog.Parser
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// noRoutes stays empty, since blocks are judged in no order. So a header that a
// proxy may have dropped is never held against a request.
var noRoutes challenge.Routes

func (a *Audit) judge(block string) *batch {
	b := batches.Get().(*batch)
	b.requests, b.lines, b.leftOut = b.requests[:0], 0, LeftOut{}
	for line := range accesslog.Lines(block) {
		b.lines++
		entry := b.parser.Parse(line)
		if entry == nil {
			b.skip(line)
			continue
		}
		host := hostKey(entry.Host)
		switch policy := a.Policies.of(host); {
		case policy == nil || !a.isWanted(entry.Host):
			b.leftOut.OtherHosts++
		case !a.isInTime(entry.Time):
			b.leftOut.OtherTimes++
		default:
			b.requests = append(b.requests, judged{host: host})
			a.judgeEntry(&b.requests[len(b.requests)-1], entry, policy)
		}
	}
	b.settleUnits()
	return b
}

// settleUnits keeps the slowest requests of a log in milliseconds from looking the quickest.
func (b *batch) settleUnits() {
	var counts [accesslog.Nanoseconds + 1]int
	for i := range b.requests {
		counts[b.requests[i].unit]++
	}
	// A log in nanoseconds can have a few very quick requests.
	if counts[accesslog.Milliseconds]*10 <= counts[accesslog.Nanoseconds] {
		return
	}
	for i := range b.requests {
		if r := &b.requests[i]; r.unit == accesslog.Nanoseconds {
			r.Backend = accesslog.AsMilliseconds(r.Backend)
		}
	}
}

func (b *batch) skip(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	b.leftOut.Skipped++
	if accesslog.IsCutByJournal(line) {
		b.leftOut.CutByJournal++
	}
	if b.leftOut.FirstSkipped == nil {
		b.leftOut.FirstSkipped = &Skipped{Line: b.lines, Text: strings.Clone(safetext.Clip(line, maxText))}
	}
}

func (a *Audit) judgeEntry(r *judged, entry *accesslog.Entry, policy *enforce.Policy) {
	asked := enforce.Attempt{
		Identity:   a.Reader.IdentifyHeaders(entry.UserAgent, entry.SignatureAgent),
		Method:     entry.Method,
		Target:     entry.Target,
		Authorized: entry.Authorized,
	}
	userAgent := strings.TrimSpace(strings.Join(entry.UserAgent, " "))
	r.unit, r.isMarked = entry.Unit, challenge.Unmark(entry.Target) != entry.Target
	r.gotRefusal = entry.Status == http.StatusForbidden || entry.Status == http.StatusTooManyRequests || entry.Status == statusNoAnswer
	r.Event = stats.Event{
		Time: entry.Time, Method: asked.Method, Target: asked.Target,
		Client: asked.Identity.Client, NoUserAgent: asked.Identity.Name() == "" && userAgent == "",
		Decision: policy.Decide(&asked),
		Sample: stats.Sample{
			Weight: 1, URL: stats.ReadURL(asked.Target), UserAgent: userAgent, Addr: entry.Addr, ViaProxy: entry.ViaProxy,
			NotFound: entry.Status == http.StatusNotFound, Bytes: entry.Bytes, Timed: entry.Timed, Backend: entry.Duration,
		},
	}
	if asked.Identity.Kind != agent.Person {
		r.Refused = r.gotRefusal
		return
	}

	// Reading all of a line's headers takes long, so it is done only where it matters.
	decision := policy.DecideBrowser(&asked)
	if decision.Verdict != enforce.Challenge && !r.URL.InStarter() || asked.Identity.IsProgram {
		return
	}
	header := entry.Header()
	if header == nil {
		r.IsPage = looksLikePage(entry)
	} else {
		r.IsPage = noRoutes.IsPage(&enforce.Request{HTTP: &http.Request{Header: header}, Origin: enforce.Origin{HTTPS: entry.HTTPS}})
	}
	if r.IsPage && decision.Verdict == enforce.Challenge {
		r.Decision, r.isGuess = decision, header == nil
	}
}

// looksLikePage is true unless the URL or the status shows a part of a page, or a download.
func looksLikePage(entry *accesslog.Entry) bool {
	if entry.Status == http.StatusSwitchingProtocols || entry.Status == http.StatusPartialContent {
		return false
	}
	sent := enforce.PathOf(entry.Target)
	switch path.Ext(sent) {
	case ".json", ".xml", ".txt", ".webmanifest", ".zip", ".gz":
		return false
	}
	switch path.Base(sent) {
	case "api.php", "load.php", "graphql":
		return false
	}
	return !stats.IsAsset(sent) && !strings.Contains(sent, "/api/") && !strings.Contains(sent, "/wp-json/") && !strings.Contains(entry.Target, "ajax")
}

// readCheck tells what a challenge that is on has done with a browser's request for a disallowed page.
func (r *judged) readCheck() {
	switch {
	case r.gotRefusal:
		r.Challenge, r.Refused = challenge.Shown, true
	case r.isMarked:
		r.Challenge = challenge.PassedByScript // The report adds both ways of passing up.
	default:
		r.Challenge = challenge.Admitted
	}
}
