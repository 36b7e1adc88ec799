package stats

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
)

// Labels for the requests that are not counted under a name.
const (
	personLabel = "person"
	otherLabel  = "other"
)

// maxFileNames bounds the labels that come from a file, which a backend may have written.
const maxFileNames = 256

// Totals are exact counts since the start. No label in them is a client's own text.
type Totals struct {
	Decisions  []Count // the largest first
	Challenges Challenges
}

// Challenges counts the check pages that were shown, and the passes that were given.
type Challenges struct {
	Shown          uint64 `json:"shown"`
	PassedByScript uint64 `json:"passed_by_script"`
	PassedByClick  uint64 `json:"passed_by_click"`
}

// A Count is the number of requests that had one decision.
type Count struct {
	Bot      string          `json:"bot"` // a name from the catalogue or the file, "person" or "other"
	Verdict  enforce.Verdict `json:"verdict"`
	DryRun   bool            `json:"dry_run"`
	Impostor bool            `json:"impostor"`
	Requests uint64          `json:"requests"`
}

type totals struct {
	byLabel    map[string]*counters
	fileNames  int
	challenges Challenges
}

// counters holds counts by verdict, dry run and impostor.
type counters [enforce.Challenge + 1][2][2]uint64

func index(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (t *totals) add(e *Event) {
	t.countersOf(e)[e.Decision.Verdict][index(e.DryRun)][index(e.Authenticity == verify.Impostor)]++
	switch e.Challenge {
	case challenge.Shown:
		t.challenges.Shown++
	case challenge.PassedByScript:
		t.challenges.PassedByScript++
	case challenge.PassedByClick:
		t.challenges.PassedByClick++
	}
}

func (t *totals) countersOf(e *Event) *counters {
	group := e.Decision.Group
	switch {
	case e.isBrowser():
		return t.labelled(personLabel)
	case e.Client != nil:
		return t.labelled(e.Client.Name)
	case e.Decision.Choice != enforce.ByName || group == personLabel:
		return t.labelled(otherLabel)
	case t.byLabel[group] != nil:
		return t.byLabel[group]
	case t.fileNames == maxFileNames || len(group) > maxName || !utf8.ValidString(group):
		return t.labelled(otherLabel)
	}
	t.fileNames++
	return t.labelled(strings.Clone(group))
}

func (t *totals) labelled(label string) *counters {
	counts := t.byLabel[label]
	if counts == nil {
		if t.byLabel == nil {
			t.byLabel = map[string]*counters{}
		}
		counts = new(counters)
		t.byLabel[label] = counts
	}
	return counts
}

// Totals returns the counts since the start.
func (l *Live) Totals() Totals {
	l.mu.Lock()
	result := Totals{Decisions: []Count{}, Challenges: l.totals.challenges}
	byLabel := make(map[string]counters, len(l.totals.byLabel))
	for label, counts := range l.totals.byLabel {
		byLabel[label] = *counts
	}
	l.mu.Unlock()

	for label, counts := range byLabel {
		result.Decisions = counts.appendTo(result.Decisions, label)
	}
	slices.SortStableFunc(result.Decisions, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Bot, b.Bot)) })
	return result
}

func (c *counters) appendTo(counts []Count, label string) []Count {
	for verdict := range c {
		for dryRun := range c[verdict] {
			for impostor, n := range c[verdict][dryRun] {
				if n > 0 {
					counts = append(counts, Count{label, enforce.Verdict(verdict), dryRun == 1, impostor == 1, n})
				}
			}
		}
	}
	return counts
}
