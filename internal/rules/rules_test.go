package rules

import (
	"errors"
	"testing"
)

func TestSameTextSharesOneFile(t *testing.T) {
	a, _ := Parse("User-agent: *\nDisallow: /a")
	again, _ := Parse("User-agent: *\nDisallow: /a")
	b, _ := Parse("User-agent: *\nDisallow: /b")
	if a != again || a == b {
		t.Error("files are not shared by their text")
	}
}

func TestWhatIsNoFile(t *testing.T) {
	for text, want := range map[string]error{"<!doctype html><title>App</title>": errHTML, `{"error": "down"}`: errForeign} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestBlockerFollowsItsLists(t *testing.T) {
	var list *List
	blocker, err := newBlocker([]string{"LampBot", "./list"}, func(string) (func() *List, error) { return func() *List { return list }, nil })
	if err != nil {
		t.Fatal(err)
	}
	first := blocker.Blocklist()
	if first.Len() != 1 || blocker.Blocklist() != first {
		t.Error("the names are missing, or are built again with no change")
	}
	list = &List{names: []string{"MothBot"}}
	if blocker.Blocklist().Len() != 2 {
		t.Error("a change of list is missed")
	}
}
