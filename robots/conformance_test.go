package robots

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestGoogleConformance runs google/robotstxt-spec-test. Where this package
// differs from Google on purpose, a row has this package's verdict and says why.
func TestGoogleConformance(t *testing.T) {
	folder := os.Getenv("ROBOTS_DATA")
	if folder == "" {
		t.Skip("set ROBOTS_DATA to a folder with conformance.jsonl")
	}
	text, err := os.ReadFile(filepath.Join(folder, "conformance.jsonl"))
	if err != nil || len(text) == 0 {
		t.Fatal("no cases:", err)
	}
	for line := range strings.Lines(string(text)) {
		var row struct {
			Suite, Name, URL string
			Robots           []byte `json:"robots_base64"`
			Allowed          bool
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		if row.Name == "" || row.URL == "" {
			continue // These test Google's handling of empty arguments.
		}
		_, hostAndTarget, _ := strings.Cut(row.URL, "//")
		_, target, _ := strings.Cut(hostAndTarget, "/")
		target, _, _ = strings.Cut(target, "#")
		if mustParse(t, string(row.Robots)).Allowed(Name(row.Name), "/"+target) != row.Allowed {
			t.Errorf("%s: %s at %s: allowed is not %t", row.Suite, row.Name, row.URL, row.Allowed)
		}
	}
}
