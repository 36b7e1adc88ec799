// Package browsertest drives a headless Chromium for tests and benchmarks.
// Every host under .test leads to 127.0.0.1, and no other host can be reached.
package browsertest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// patience is a timeout that is so long that only a fault reaches it.
const patience = time.Minute

// userAgent replaces one that says "HeadlessChrome", which is no person's.
const userAgent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"

// Settings are what the browser's user has blocked, by host.
type Settings struct {
	NoCookies, NoScripts []string
}

// A Browser is one running Chromium.
type Browser struct{ conn *conn }

// Start runs the Chromium at path until the test ends.
func Start(tb testing.TB, path string, settings Settings) *Browser {
	tb.Helper()
	profile := tb.TempDir()
	check(tb, settings.save(profile))
	commandsIn, commands, err := os.Pipe()
	check(tb, err)
	answers, answersOut, err := os.Pipe()
	check(tb, err)

	var log bytes.Buffer
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, path, flags(profile)...)
	cmd.Env = append(os.Environ(), "HOME="+profile, "XDG_CONFIG_HOME="+profile, "XDG_CACHE_HOME="+profile)
	cmd.ExtraFiles = []*os.File{commandsIn, answersOut}
	// Wait then also waits for the child processes, which write to the profile.
	cmd.Stderr, cmd.WaitDelay = &log, patience
	tb.Cleanup(kill)
	check(tb, cmd.Start())
	commandsIn.Close()
	answersOut.Close()

	tb.Cleanup(func() {
		commands.Close() // This tells Chromium to quit.
		defer time.AfterFunc(patience, kill).Stop()
		if err := cmd.Wait(); err != nil {
			tb.Logf("Chromium ended with %v:\n%s", err, &log)
		}
		answers.Close()
	})
	return &Browser{newConn(commands, answers)}
}

func flags(profile string) []string {
	list := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--user-agent=" + userAgent,
		"--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server", "--ignore-certificate-errors",
		"--no-first-run", "--no-startup-window", "--password-store=basic", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
		"--allow-pre-commit-input", // Chromium drops a key that comes before the page is drawn.
	}
	if os.Geteuid() == 0 {
		list = append(list, "--no-sandbox") // It does not start as root otherwise.
	}
	return list
}

// save writes the settings as Chromium's settings page does.
func (s Settings) save(profile string) error {
	blocked := func(hosts []string) Params {
		const block = 2
		patterns := Params{}
		for _, host := range hosts {
			patterns[host+",*"] = Params{"setting": block}
		}
		return patterns
	}
	exceptions := Params{"cookies": blocked(s.NoCookies), "javascript": blocked(s.NoScripts)}
	text, err := json.Marshal(Params{"profile": Params{"content_settings": Params{"exceptions": exceptions}}})
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(profile, "Default"), 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profile, "Default", "Preferences"), text, 0o644)
}

// A Window has cookies, a cache and service workers of its own.
type Window struct {
	Downloads string // the folder that they are saved in

	tb   testing.TB
	conn *conn
	id   string
}

// NewWindow opens a window that has no tab yet, until the test ends.
func (b *Browser) NewWindow(tb testing.TB) *Window {
	tb.Helper()
	var made struct{ BrowserContextID string }
	check(tb, b.conn.call("", "Target.createBrowserContext", nil, &made))
	w := &Window{Downloads: tb.TempDir(), tb: tb, conn: b.conn, id: made.BrowserContextID}
	tb.Cleanup(func() {
		check(tb, b.conn.call("", "Target.disposeBrowserContext", Params{"browserContextId": w.id}, nil))
	})
	check(tb, b.conn.call("", "Browser.setDownloadBehavior", Params{"browserContextId": w.id, "behavior": "allow", "downloadPath": w.Downloads}, nil))
	return w
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
