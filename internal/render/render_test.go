package render

import (
	"strings"
	"testing"
)

func TestProgress(t *testing.T) {
	var terminal strings.Builder
	progress := &Progress{Terminal: &terminal, Total: 3000}
	progress.Write(make([]byte, 1000))
	if got := terminal.String(); !strings.HasPrefix(got, "\r[==========                    ] 1.0 kB of 3.0 kB") {
		t.Errorf("drew %q", got)
	}
}
