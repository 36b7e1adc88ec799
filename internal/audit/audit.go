// Package audit replays access logs against the rules of their hosts.
//
// Blocks of lines are parsed and judged on several cores, and then added up in
// their order, so the same log always gives the same report.
package audit

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/accesslog"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

const (
	maxWorkers = 6 // More would only wait for the one goroutine that adds up.
	maxHosts   = 200
	maxText    = 200

	// tableSize bounds the memory for a log that has a new name, path and network on every line.
	tableSize = 2000
)

var errUnreadable = errors.New("no line is an access log entry; expected " + accesslog.Formats)

// An Audit adds up what some rules would have done. Set its fields, give it logs
// with Read, and ask for the Report.
type Audit struct {
	Policies Policies
	Reader   agent.Reader
	Setup    stats.Setup // the options that advice need not repeat

	// Requests for other hosts or from other times are left out. Each may be zero.
	Hosts        []string
	Since, Until time.Time

	report       Report // so far only the counts of lines
	all          *stats.Tally
	onlyHost     string          // of all requests, while byHost is nil
	byHost       *stats.Hosts    // nil until a second host comes
	hasChallenge map[string]bool // the hosts whose lines have shown a marker
}

// Read adds one log. Lines that cannot be read are counted and skipped, but a
// log that has only such lines is an error.
func (a *Audit) Read(name string, log io.Reader) error {
	var readErr error
	pending := make(chan chan *batch, min(runtime.GOMAXPROCS(0), maxWorkers))
	go func() {
		defer close(pending)
		for block, err := range accesslog.Blocks(log) {
			if err != nil {
				readErr = err
				return
			}
			result := make(chan *batch, 1)
			pending <- result
			go func() { result <- a.judge(block) }()
		}
	}()

	skipped, readable, lines := a.report.Skipped, a.readable(), 0
	for result := range pending {
		b := <-result
		if first := b.leftOut.FirstSkipped; first != nil {
			first.File, first.Line = name, lines+first.Line
		}
		lines += b.lines
		a.report.add(&b.leftOut)
		for i := range b.requests {
			a.add(&b.requests[i])
		}
		batches.Put(b)
	}
	if readErr != nil {
		return fmt.Errorf("%s: %w", name, readErr)
	}
	if a.report.Skipped > skipped && a.readable() == readable {
		if a.report.CutByJournal > 0 {
			return fmt.Errorf("%s: %s", name, accesslog.JournalHint)
		}
		return fmt.Errorf("%s: %w", name, errUnreadable)
	}
	return nil
}

func (a *Audit) readable() int64 {
	lines := a.report.OtherHosts + a.report.OtherTimes
	if a.all != nil {
		lines += a.all.Requests()
	}
	return lines
}

// isInTime is false for a request that has no time, if any time is asked for.
func (a *Audit) isInTime(t time.Time) bool {
	return !t.Before(a.Since) && (a.Until.IsZero() || !t.IsZero() && t.Before(a.Until))
}

func (a *Audit) add(r *judged) {
	if a.all == nil {
		a.all, a.onlyHost, a.hasChallenge = stats.NewTally(tableSize), r.host, map[string]bool{}
	}
	if r.isMarked && len(a.hasChallenge) < maxHosts {
		a.hasChallenge[strings.Clone(r.host)] = true
	}
	if r.Decision.Choice == enforce.ByChallenge && a.hasChallenge[r.host] {
		r.readCheck()
	}
	// The log has the size and time of a refusal too, but the site had no work with it.
	if r.Refused && r.Decision.Verdict != enforce.Allow {
		r.Bytes, r.Timed, r.Backend = 0, false, 0
	}
	if r.isGuess {
		a.report.GuessedPages++
	}
	if r.Time.IsZero() {
		a.report.NoTime++
	}

	// Most logs have one host, and then nothing is counted twice.
	if a.byHost == nil && r.host != a.onlyHost {
		a.byHost = new(stats.Hosts)
		a.byHost.Tally(a.onlyHost).Merge(a.all)
	}
	a.all.Add(&r.Event)
	if a.byHost != nil {
		a.byHost.Tally(r.host).Add(&r.Event)
	}
}
