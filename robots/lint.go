package robots

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// A Finding is something in a file that its author should look at.
type Finding struct {
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Check    string   `json:"check"`   // a stable name, such as "no-slash"
	Message  string   `json:"message"` // what crawlers do with the line, and the fix
}

// A Severity says how much a finding matters.
type Severity uint8

// The severities.
const (
	Advice  Severity = iota
	Mistake          // the file means something other than its author probably meant
)

// String returns "advice" or "mistake".
func (s Severity) String() string { return [...]string{Advice: "advice", Mistake: "mistake"}[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// A Vocabulary tells the linter about names. The zero Vocabulary knows none.
type Vocabulary struct {
	Known     []string               // the names of real crawlers
	Training  []string               // the names of those that collect data to train AI models
	IsBrowser func(name string) bool // reports whether only browsers send a name
}

// Lint returns the file's findings, by line. Where a check finds the same
// thing many times, its last finding says how many more there are.
func (f *File) Lint(names Vocabulary) []Finding {
	l := linter{
		file: f, names: names, known: newNameIndex(names.Known), counts: map[check]int{},
		firstLine: make([]int, len(f.groups)), runs: runs{lastRun: make([]int, len(f.groups))},
		training: training{stances: map[*Group]stance{}},
	}
	html := check{"html", Mistake}
	if f.IsHTML() {
		l.add(html, 1, "this is an HTML page, in which crawlers find no rules; serve the file as plain text")
		return l.findings
	}
	if syntax.StartsWithMarkup(f.text) {
		l.add(html, 1, "the file starts with HTML: Google skips it and follows the groups below, but some crawlers give up; remove the HTML")
	}
	if l.checkSaving() {
		for line := range syntax.Lines(f.text) {
			l.checkLine(line)
			l.checkMerging(line)
			l.checkTokenGroup(line)
		}
		l.checkShadows()
		l.checkDropped()
		l.checkTraining()
	}
	return l.finish()
}

type check struct {
	name     string
	severity Severity
}

// limit is how many findings of a check are worth reading.
func (c check) limit() int { return [...]int{Advice: 3, Mistake: 20}[c.severity] }

type linter struct {
	file     *File
	names    Vocabulary
	findings []Finding
	counts   map[check]int

	known     nameIndex
	firstLine []int // by the index of a group, the line that first names it
	runs      runs
	training  training
}

// isFull reports whether a further finding of a check would only be counted.
func (l *linter) isFull(c check) bool { return l.counts[c] >= c.limit() }

func (l *linter) add(c check, line int, message string) {
	if !l.isFull(c) {
		l.findings = append(l.findings, Finding{line, c.severity, c.name, message})
	}
	l.counts[c]++
}

func (l *linter) finish() []Finding {
	slices.SortStableFunc(l.findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	for i, finding := range slices.Backward(l.findings) {
		c := check{finding.Check, finding.Severity}
		if more := l.counts[c] - c.limit(); more > 0 {
			l.findings[i].Message += fmt.Sprintf(" (and %d more like it)", more)
			delete(l.counts, c)
		}
	}
	return l.findings
}

// googleLimit is how much of a file Google reads.
const googleLimit = 500 << 10

// checkSaving looks at the file's bytes, and reports whether its lines can be read.
func (l *linter) checkSaving() bool {
	saved, text := l.file.saved, l.file.text
	encoding := check{"encoding", Mistake}
	if strings.Count(text, "\x00") > len(text)/4 {
		l.add(encoding, 1, "this is not UTF-8 but looks like UTF-16 without a byte order mark, in which no one finds rules; save it as UTF-8")
		return false
	}
	if strings.HasPrefix(saved, "\xff\xfe") || strings.HasPrefix(saved, "\xfe\xff") {
		l.add(encoding, 1, "this is UTF-16, not UTF-8, and most crawlers find no rules in it; save it as UTF-8")
	} else if strings.Contains(saved, syntax.NoBreakSpace) {
		for line := range syntax.Lines(saved) {
			if strings.Contains(line.Text, syntax.NoBreakSpace) {
				l.add(check{"no-break-space", Advice}, line.Number, "to Google a no-break space is no space, so it may ignore this line; type a plain one")
			}
		}
	}
	if !utf8.ValidString(text) {
		for line := range syntax.Lines(text) {
			if !utf8.ValidString(line.Text) {
				l.add(encoding, line.Number, "this line is not UTF-8, so it does not match the URLs that crawlers ask for; save the file as UTF-8")
			}
		}
		if l.counts[encoding] == 0 {
			l.add(check{"encoding", Advice}, 1, "a comment is not UTF-8, which crawlers expect and some insist on; save the file as UTF-8")
		}
	}
	if len(text) > googleLimit {
		last := 0
		for line := range syntax.Lines(text[:googleLimit]) {
			last = line.Number
		}
		l.add(check{"size", Mistake}, last, "the file is over 500 KiB, and Google reads nothing past this line, though it is still enforced; join rules with * to shorten it")
	}
	return true
}

// quote makes a piece of the file short and safe to print.
func quote(text string) string {
	const most = 120
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return fmt.Sprintf("%q", text)
}
