package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// rows reads a tab-separated file of real headers, each in its last column.
func rows(t *testing.T, name string) [][]string {
	t.Helper()
	folder := os.Getenv("ROBOTS_DATA")
	if folder == "" {
		t.Skip("set ROBOTS_DATA to a folder of labelled headers; see docs/catalogue.md")
	}
	text, err := os.ReadFile(filepath.Join(folder, "agents", name))
	if err != nil {
		t.Fatal(err)
	}
	var table [][]string
	for line := range strings.Lines(string(text)) {
		table = append(table, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return table
}

func answersTo(id Identity, name string) bool {
	return slices.ContainsFunc(id.Names(), func(have string) bool { return strings.EqualFold(have, name) })
}

func wildcardApplies(id Identity) bool {
	return id.Kind == Crawler && (id.Client == nil || !id.Client.IgnoresWildcard)
}

func TestRealHeaders(t *testing.T) {
	for _, check := range []struct {
		fault, file string
		labels      []string // the rows to take; all if empty
		limit       float64
		wrong       func(id Identity, label string) bool
	}{
		{"people taken for bots", "people.txt", nil, 0,
			func(id Identity, _ string) bool { return id.Kind != Person }},
		{"people taken for programs", "people.txt", nil, 0.002,
			func(id Identity, _ string) bool { return id.IsProgram }},
		{"tools taken for browsers", "tools.tsv", nil, 0.02,
			func(id Identity, _ string) bool { return id.Kind == Person && !id.IsProgram }},
		{"named bots missed", "named.tsv", nil, 0.01,
			func(id Identity, name string) bool { return !answersTo(id, name) }},
		{"mentions taken for names", "mentions.tsv", nil, 0.10, answersTo},
		{"crawlers missed", "crawlers.tsv", []string{"search", "AI", "SEO", "archiver", "academic"}, 0.05,
			func(id Identity, _ string) bool { return !wildcardApplies(id) }},
		{"services held to *", "crawlers.tsv", []string{"monitor", "link preview", "feed fetcher", "service"}, 0.04,
			func(id Identity, _ string) bool { return wildcardApplies(id) }},
		{"tools held to *", "tools.tsv", nil, 0,
			func(id Identity, _ string) bool { return wildcardApplies(id) }},
	} {
		t.Run(check.fault, func(t *testing.T) {
			wrong, total := 0, 0
			for _, row := range rows(t, check.file) {
				if check.labels != nil && !slices.Contains(check.labels, row[0]) {
					continue
				}
				total++
				if id := (Reader{}).Identify(row[len(row)-1]); check.wrong(id, row[0]) {
					wrong++
					t.Logf("%v %q: %s", id.Kind, id.Names(), strings.Join(row, " | "))
				}
			}
			t.Logf("%s: %d of %d", check.fault, wrong, total)
			if total == 0 || float64(wrong) > check.limit*float64(total) {
				t.Errorf("over the limit of %.1f%%", 100*check.limit)
			}
		})
	}
}

func TestRealPeopleInAJoinedHeader(t *testing.T) {
	for _, row := range rows(t, "people.txt") {
		header := row[len(row)-1]
		if (Reader{}).parse(header+", "+header).Kind != Person {
			t.Errorf("this is no person when a proxy joins two copies: %s", header)
		}
	}
}
