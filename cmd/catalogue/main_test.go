package main

import (
	"slices"
	"strings"
	"testing"
)

func TestMissingNames(t *testing.T) {
	var list string
	for name := range strings.FieldsSeq("* gptbot/1.2 Operator Cursor __usage_ai-training MothBot GPTBot-User") {
		list += "User-agent: " + name + "\n"
	}
	missing, err := missingFrom(strings.NewReader(list + "Disallow: /"))
	if err != nil || !slices.Equal(missing, []string{"MothBot", "GPTBot-User"}) {
		t.Errorf("got %q, %v", missing, err)
	}
	if got := treatment("GPTBot-User"); got != "taken for GPTBot, ai-training" {
		t.Errorf("got %q", got)
	}
}

func TestFailedDownloadIsNoCleanResult(t *testing.T) {
	for _, text := range []string{"", "<html>Not found</html>", `{"GPTBot": {}}`} {
		if _, err := missingFrom(strings.NewReader(text)); err == nil {
			t.Errorf("%q is taken for a list", text)
		}
	}
}
