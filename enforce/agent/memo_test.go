package agent

import (
	"strconv"
	"sync"
	"testing"
)

func TestRepeatedHeaderDoesNotAllocate(t *testing.T) {
	for _, header := range []string{chrome, declaring("Applebot"), declaring("AcmeBot")} {
		if n := testing.AllocsPerRun(10, func() { Reader{}.IdentifyHeaders([]string{header}, nil) }); n != 0 {
			t.Errorf("%s: %v allocations", header, n)
		}
	}
}

func TestMemoKeepsReadersApart(t *testing.T) {
	own, _ := NewReader("Lantern", "curl")
	for _, header := range []string{chrome + " Lantern/1.0", "curl/8.5.0"} {
		for range 2 {
			if (Reader{}).Identify(header).Kind == Crawler || own.Identify(header).Kind != Crawler {
				t.Errorf("%s: one Reader got the other's result", header)
			}
		}
	}
}

func TestMemoWhenHeadersCompeteForSlots(t *testing.T) {
	var group sync.WaitGroup
	for start, want := range map[string]Kind{chrome: Person, "GPTBot/1": Crawler, "curl/8": Tool, "AcmeBot/1": Crawler} {
		group.Go(func() {
			for i := range 2 * len(memo) {
				header := start + strconv.Itoa(i/2)
				if got := (Reader{}).Identify(header).Kind; got != want {
					t.Errorf("%s: got %v", header, got)
					return
				}
			}
		})
	}
	group.Wait()
}
