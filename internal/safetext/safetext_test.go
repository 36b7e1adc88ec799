package safetext

import "testing"

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`Café "x" \y`: `Café "x" \y`, "a\x1b[2Jb": `a\x1b[2Jb`, "a\tb\n": `a\tb\n`, "\xff\u009b\u202e": `\xff\u009b\u202e`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{"": "", "lamp": "lamp", "lamps": "lamp...", "Café": "Caf..."} {
		if got := Clip(text, 4); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
