package guard

import (
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
)

func TestAllowedCrawlerHardlyWaitsForAStaleCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(300 * time.Millisecond)
			io.WriteString(w, "User-agent: *\nDisallow: /private/\n")
		}
		g := newGuard(t, Config{}, nil, zap.NewNop())
		get(g, slow, lampBot, "/")
		time.Sleep(time.Minute)
		for _, want := range []time.Duration{50 * time.Millisecond, 0} {
			began := time.Now()
			get(g, slow, lampBot, "/")
			if waited := time.Since(began); waited != want {
				t.Errorf("waited %v, not %v", waited, want)
			}
		}
		time.Sleep(time.Minute)
	})
}
