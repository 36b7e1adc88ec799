package sitefile

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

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

var callerPrefixes = []string{"From", "Signature-", "Sec-", "Referer", "Origin", "Accept-Language"}

// A fetch is a request for the file that the module makes up, to fill one copy.
type fetch struct {
	entry    *entry
	question *question
	refusal  refusalKey
	try      try
	done     chan struct{} // is closed when the site's handlers have returned
}

// start returns the host's open fetch, which is a new one unless another caller
// was quicker. It returns nil if there is no slot in time, or no more need.
func (l *Learner) start(e *entry, c *Caller, patience time.Duration) *fetch {
	named, slots := c.Named && e.key.isUsual(), l.newSlots
	if named {
		slots = l.namedSlots
	} else if e.copy.Load().Value != nil {
		slots = l.knownSlots
	}
	if !l.isDue(e, c) || !acquire(slots, c, patience) {
		return nil
	}
	f := &fetch{
		entry: e, question: questionFor(e.key, c), refusal: refusalKey{e.key, c.network()}, done: make(chan struct{}),
		try: try{began: time.Now(), config: l.config.Done(), counters: c.Counters, named: named},
	}
	if !l.isDue(e, c) || !e.host.open.CompareAndSwap(nil, f) {
		slots.Release(1)
		return e.host.open.Load()
	}
	// The caller's context has the connection's values, but the caller may leave.
	ctx := context.WithoutCancel(c.HTTP.Context())
	go func() {
		l.run(ctx, f)
		slots.Release(1)
		e.host.open.Store(nil)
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
	if len(k.origin.Host) <= MaxHostLength {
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
	wait := patience - max(time.Since(c.Time), time.Since(f.try.began))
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
	var a *answer
	var file *robots.File
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		a, file = l.read(ctx, f)
	}()
	select {
	case <-returned:
		l.keep(f, a, file)
	case <-time.After(giveUpAfter):
		l.keep(f, &answer{kind: failed, err: errNoAnswer}, nil)
	case <-l.config.Done():
	}
	cancel()
	<-returned
}

// read returns the site's answer, and the file in it or nil.
func (l *Learner) read(ctx context.Context, f *fetch) (a *answer, file *robots.File) {
	ask := func() (text string, err error) {
		a = f.question.ask(ctx)
		text = a.rulesText()
		file, err = l.compile(f, a, text)
		if err == nil && !a.isRefusal() {
			f.entry.host.newest.Store(cmp.Or(file, rules.None))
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
	return a, file
}

func (l *Learner) compile(f *fetch, a *answer, text string) (*robots.File, error) {
	switch hasFile := a.hasFile(); {
	case !hasFile && a.err == nil && a.trouble != NoTrouble:
		return nil, errHidden
	case !hasFile:
		return nil, a.err
	}
	file, err := rules.Parse(text)
	if err != nil || f.try.named {
		return file, err
	}
	limit := maxText
	if f.entry.copy.Load().Value != nil {
		limit *= 2 // A flood of new hosts must not keep a known one from getting new rules.
	}
	if err := l.store.makeRoom(file, limit, time.Now()); err != nil {
		return nil, err
	}
	return file, nil
}

// keep makes the copy that follows from an answer the current one.
func (l *Learner) keep(f *fetch, a *answer, file *robots.File) {
	before, latest := f.entry.copy.Load(), f.try
	latest.ended, latest.forReader = time.Now(), before.last.forReader
	if !before.last.began.IsZero() && f.entry.host.wasReadSince(before.last.began) {
		latest.forReader = latest.began
	}
	if a.isRefusal() {
		l.store.addRefusal(f.refusal, latest.config, latest.ended)
	} else if a.kind != failed {
		l.store.refusals.Remove(f.refusal)
	}
	after := before.after(a, file, latest)
	f.entry.copy.Store(after)

	latest.counters.Loads.Add(after.Loads - before.Loads)
	latest.counters.Failures.Add(after.Failures - before.Failures)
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
