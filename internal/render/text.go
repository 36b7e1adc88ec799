// Package render shows results to people, on a terminal or as a page. What
// came from a log, a file or a request is shown as text and never acted on.
package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/caddyrobots/caddy-robots/internal/safetext"
)

// A Table lines up rows of text.
type Table struct {
	out *tabwriter.Writer
}

// NewTable returns a table that is written to w by Flush.
func NewTable(w io.Writer, heading ...string) Table {
	t := Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.Row(heading...)
	return t
}

// Row adds a row. An empty cell is shown as a dash.
func (t Table) Row(cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(safetext.Printable(cell), "-")
	}
	fmt.Fprintln(t.out, strings.Join(cells, "\t"))
}

// Flush writes the table.
func (t Table) Flush() { _ = t.out.Flush() } // w's owner learns of a failed write

// count returns a number with its unit, such as "1,200 requests".
func count[N ~int | ~int64 | ~uint64](n N, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return comma(n) + " " + unit
}

func comma[N ~int | ~int64 | ~uint64](n N) string { return humanize.Comma(int64(n)) }

func size(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// duration has two or three digits, in the unit that suits.
func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.1f min", d.Minutes())
	}
	return humanize.CommafWithDigits(d.Hours(), 1) + " h"
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// some joins the first few names, and says how many more there are.
func some(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:few], ", "), comma(len(names)-few))
	}
	return strings.Join(names, ", ")
}

func writeLines(w io.Writer, indent string, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(w, indent+safetext.Printable(line))
	}
}

// backend returns "" for a time that is not known, or that no request took.
func backend(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return duration(d)
}
