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
	byLabel    map[string]*[]Count // A label has few counts, and a key of one string is quick.
	fileNames  int
	challenges Challenges
}

func (t *totals) add(e *Event) {
	t.countOf(e).Requests++
	switch e.Challenge {
	case challenge.Shown:
		t.challenges.Shown++
	case challenge.PassedByScript:
		t.challenges.PassedByScript++
	case challenge.PassedByClick:
		t.challenges.PassedByClick++
	}
}

func (t *totals) countOf(e *Event) *Count {
	label, verdict, isImpostor := t.labelOf(e), e.Decision.Verdict, e.Authenticity == verify.Impostor
	counts := t.byLabel[label]
	if counts == nil {
		counts = new([]Count)
		t.byLabel[strings.Clone(label)] = counts
	}
	for i := range *counts {
		if c := &(*counts)[i]; c.Verdict == verdict && c.DryRun == e.DryRun && c.Impostor == isImpostor {
			return c
		}
	}
	*counts = append(*counts, Count{Bot: strings.Clone(label), Verdict: verdict, DryRun: e.DryRun, Impostor: isImpostor})
	return &(*counts)[len(*counts)-1]
}

func (t *totals) labelOf(e *Event) string {
	group := e.Decision.Group
	switch {
	case e.isBrowser():
		return personLabel
	case e.Client != nil:
		return e.Client.Name
	case e.Decision.Choice != enforce.ByName || group == personLabel:
		return otherLabel
	case t.byLabel[group] != nil:
		return group
	case t.fileNames == maxFileNames || len(group) > maxName || !utf8.ValidString(group):
		return otherLabel
	}
	t.fileNames++
	return group
}

// Totals returns the counts since the start.
func (l *Live) Totals() Totals {
	l.mu.Lock()
	result := Totals{Decisions: []Count{}, Challenges: l.totals.challenges}
	for _, counts := range l.totals.byLabel {
		result.Decisions = append(result.Decisions, *counts...)
	}
	l.mu.Unlock()
	slices.SortStableFunc(result.Decisions, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Bot, b.Bot)) })
	return result
}
