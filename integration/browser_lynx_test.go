package integration

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

func TestBrowserLynx(t *testing.T) {
	t.Parallel()
	lynx := program(t, "lynx")
	for name, c := range map[string]struct {
		cookies string
		siteSetup
	}{
		"cookies":      {cookies: "-accept_all_cookies"},
		"no cookies":   {cookies: "-cookies=off"},
		"button alone": {cookies: "-accept_all_cookies", siteSetup: buttonOnly},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCheckedSiteAt(t, "http", "127.0.0.1", "b.test", c.siteSetup)
			// The button is the first thing that Enter can act on. Q then quits.
			keys := tempFile(t, "key ^J\nkey Q\n")
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, lynx, "-nopause", c.cookies, "-cmd_script="+keys, s.url+blameTarget)
			cmd.Env = []string{"TERM=vt100", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
			screen, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %q", err, screen)
			}
			contains(t, string(screen), "Continue", "Welcome")
			s.saw("GET " + blameTarget)
			equal(t, "checks", s.checks(), stats.Challenges{Shown: 1, PassedByClick: 1})
		})
	}
}
