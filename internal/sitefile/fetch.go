package sitefile

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/robots"
)

const giveUpAfter = 10 * time.Second

var (
	errNoAnswer = errors.New("the site did not answer in 10 s")
	errHidden   = errors.New("the backend failed, and an error route answered")
)

// credentials are left out of a fetch, as its answer is used for other clients.
var credentials = []string{"Cookie", "Authorization", "Proxy-Authorization", "Signature", "Signature-Input"}

// The shared copy is asked for as a browser, and without the headers that tell
// who its caller is, so that a site's rule about one bot does not touch it.
const browserAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"

var callerPrefixes = []string{"From", "Signature-", "Sec-", "Origin", "Accept-Language"}

// A fetch is a request for the file that the module makes up, to fill one copy.
type fetch struct {
	entry             *entry
	question          *question
	everyone, network pauseKey
	counters          *Counters
	named             bool
	began             time.Time

	file atomic.Pointer[robots.File] // the last one read, which may not count yet; rules.None if the site has none
	done chan struct{}               // is closed when the site's handlers have returned
}

// openFetch returns the fetch that is open for an entry's host, and begins one if
// there is none. It returns nil if there is no slot in time, or no more need.
func (l *Learner) openFetch(e *entry, c *Caller, patience time.Duration) *fetch {
	host, known := e.key.canonical(), e.copy.Load()
	if open, ok := l.store.open.Load(host); ok {
		return open.(*fetch)
	}
	named, slots := c.Named && known.usual, l.newSlots
	if named {
		slots = l.namedSlots
	} else if known.Value != nil {
		slots = l.knownSlots
	}
	if !acquire(slots, c, patience) {
		return nil
	}
	if !l.isDue(e, c) {
		slots.Release(1)
		return nil
	}
	f := &fetch{entry: e, question: questionFor(e.key, c), counters: c.Counters, named: named, began: time.Now(), done: make(chan struct{})}
	f.everyone, f.network = e.pauseKeys(c)
	if quicker, ok := l.store.open.LoadOrStore(host, f); ok {
		slots.Release(1)
		return quicker.(*fetch)
	}
	ctx := context.WithoutCancel(c.HTTP.Context()) // That has the connection's values, but the caller may leave.
	go func() {
		l.run(ctx, f)
		slots.Release(1)
		l.store.open.Delete(e.key.canonical())
		close(f.done)
	}()
	return f
}

func acquire(slots *semaphore.Weighted, c *Caller, patience time.Duration) bool {
	if patience == 0 {
		return slots.TryAcquire(1)
	}
	ctx, cancel := context.WithDeadline(c.HTTP.Context(), c.Time.Add(patience))
	defer cancel()
	return slots.TryAcquire(1) || slots.Acquire(ctx, 1) == nil
}

func questionFor(k key, c *Caller) *question {
	q := newQuestion(c)
	if len(k.origin.Host) <= enforce.MaxHostLength {
		q.start.Host = k.hostHeader() // No other spelling may fill this key's copy.
	}
	header := q.request.Header
	header.Set("Accept", "text/plain, */*")
	deleteHeaders(header, credentials)
	deleteHeaders(header, otherHostHeaders)
	if k.audience == Others {
		deleteHeaders(header, callerPrefixes)
		header.Set("User-Agent", browserAgent)
	}
	return q
}

// await reports whether the fetch ends in time. Patience also runs from the start
// of the fetch, so that later bots do not each wait for a site that is slow.
func (f *fetch) await(c *Caller, patience time.Duration) bool {
	wait := patience - max(time.Since(c.Time), time.Since(f.began))
	if wait <= 0 {
		return false
	}
	select {
	case <-f.done:
		return true
	case <-c.HTTP.Context().Done():
		return false
	case <-time.After(wait):
		return false
	}
}

// run returns when the site's handlers do. FastCGI goes on after its context has
// ended, so the failure is kept without waiting for them.
func (l *Learner) run(ctx context.Context, f *fetch) {
	// The context has no deadline or cause, as reverse_proxy retries after any error but context.Canceled.
	ctx, cancel := context.WithCancel(ctx)
	answers := make(chan *answer)
	go func() {
		defer close(answers)
		answers <- l.read(ctx, f)
	}()
	select {
	case a := <-answers:
		l.keep(f, a)
	case <-time.After(giveUpAfter):
		l.keep(f, &answer{kind: failed, err: errNoAnswer})
	case <-l.config.Done():
	}
	cancel()
	<-answers
}

// read returns the site's answer, and leaves the file in f.
func (l *Learner) read(ctx context.Context, f *fetch) (a *answer) {
	ask := func() (string, error) {
		a = f.question.ask(ctx)
		text := a.rulesText()
		if a.err != nil || a.isRefusal() {
			return text, a.err
		}
		file, err := l.compile(f, a, text)
		if err == nil {
			f.file.Store(file)
		}
		return text, err
	}
	text, err := ask()
	if old := f.entry.copy.Load().Value; err == nil && a.kind == found && old != nil {
		_, err = source.Confirm(ctx, text, old.Text(), ask)
	}
	if err != nil {
		a.kind, a.err = failed, err
	}
	return a
}

func (l *Learner) compile(f *fetch, a *answer, text string) (*robots.File, error) {
	switch hasFile := a.hasFile(); {
	case !hasFile && a.trouble != NoTrouble:
		return nil, errHidden
	case !hasFile:
		return rules.None, nil
	}
	file, err := rules.Parse(text)
	if err != nil || f.named {
		return file, err
	}
	limit := maxText
	if f.entry.copy.Load().Value != nil {
		limit *= 2 // A flood of new hosts must not keep a known one from getting new rules.
	}
	return file, l.store.makeRoom(file, limit, time.Now())
}

// keep makes the copy that follows from an answer the current one.
func (l *Learner) keep(f *fetch, a *answer) {
	l.store.pauseAfter(f, a, l.config.Done())
	before := f.entry.copy.Load()
	after := before.after(f, a, l.config.Done())
	f.entry.copy.Store(after)

	f.counters.Loads.Add(after.Loads - before.Loads)
	f.counters.Failures.Add(after.Failures - before.Failures)
	l.log(before, after)
	if l.block != "" && a.kind != failed && !a.isRefusal() && !a.blocks.has(l.block) {
		l.warnOfBypass(after)
	}
}

func (l *Learner) log(before, after *Copy) {
	isNews := after.Note != before.Note && after.Note != "" || source.IsNews(before.Health, after.Health)
	if !isNews || !l.logs.Allow() {
		return
	}
	logger := l.logger
	if after.Audience != Others {
		logger = logger.WithLazy(zap.String("for", string(after.Audience)))
	}
	switch {
	case after.Err == nil && after.Note != "":
		logger.Info("the site did not give its robots.txt", zap.String("source", after.URL), zap.String("reason", after.Note))
	case after.Err == nil && after.NoFile:
		logger.Info("the site has no robots.txt", zap.String("source", after.URL))
	default:
		rules.FileFormat.Log(logger, after.URL, &before.State, &after.State)
	}
}

func (l *Learner) warnOfBypass(known *Copy) {
	l.warnedOfBypass.Do(func() {
		l.logger.Warn("a request for /robots.txt does not come to the robots directive, so block is not published; put the directive first in the site block, with no matcher",
			zap.String("source", known.URL))
	})
}
