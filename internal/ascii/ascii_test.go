package ascii

import "testing"

const kelvin = "\u212a"

func TestOnlyASCIILettersChange(t *testing.T) {
	if got, want := Lower("@AZ[`az{É\xff"+kelvin), "@az[`az{É\xff"+kelvin; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !EqualFold("KimiBot", "kIMIbOT") || EqualFold(kelvin, "k") || EqualFold("Kimi", "K") || HasPrefixFold("K", "Kimi") {
		t.Error("a comparison is wrong")
	}
}

func TestMapIgnoresCaseWithoutAllocating(t *testing.T) {
	m := Map[int]{}
	m.Set("KimiBot", 1)
	allocations := testing.AllocsPerRun(10, func() {
		if m.Get("kimiBOT") != 1 || m.Get(kelvin+"imiBot") != 0 {
			t.Error("a lookup is wrong")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
