// Package browsertest drives Chromium, Firefox and WebKit for tests and
// benchmarks, with the commands of W3C WebDriver. Every host under .test leads
// to 127.0.0.1, with any certificate, and no other host can be reached.
package browsertest

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// patience is a timeout that is so long that only a fault reaches it.
const patience = time.Minute

// An Engine is a kind of browser.
type Engine string

// The engines.
const (
	Chromium Engine = "Chromium"
	Firefox  Engine = "Firefox"
	WebKit   Engine = "WebKit"
)

// Settings are what the browser's user has turned off.
type Settings struct {
	NoCookies, NoScripts bool
}

// A Browser is one running browser. Its tabs share cookies, and it serves one goroutine at a time.
type Browser struct {
	Engine Engine
	Settings
	Downloads string // the folder that they are saved in

	home    string // holds its profile
	proxy   string // the address of its only way out
	display string // the X server of a browser that has no headless mode
	driver  driver
	first   string // the handle of the tab that it starts with
	current string // the handle of the tab that commands go to
}

// Start runs a browser until the test ends. If it is not installed, the test is skipped, except in CI.
func Start(tb testing.TB, engine Engine, settings Settings) *Browser {
	tb.Helper()
	b := &Browser{Engine: engine, Settings: settings, Downloads: tb.TempDir(), home: tb.TempDir(), proxy: startProxy(tb)}
	b.writeFile(tb, ".config/user-dirs.dirs", fmt.Sprintf("XDG_DOWNLOAD_DIR=%q\n", b.Downloads))
	switch engine {
	case Chromium:
		b.driver = b.startChromium(tb)
	case Firefox:
		b.driver = b.startFirefox(tb)
	case WebKit:
		b.driver = b.startWebKit(tb)
	}
	check(tb, b.driver.call(getWindowHandle, nil, &b.first))
	return b
}

// capabilities returns what every session asks for.
// No command waits for a page, because the check replaces one that has loaded.
func capabilities() Params {
	return Params{"acceptInsecureCerts": true, "pageLoadStrategy": "none"}
}

// program returns the path of the first of the named programs or patterns that is installed.
func program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		matches, _ := filepath.Glob(name) // The patterns are well formed.
		for _, candidate := range append(matches, name) {
			if path, err := exec.LookPath(candidate); err == nil {
				return path
			}
		}
	}
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s is not installed", names[0])
	}
	tb.Skipf("%s is not installed", names[0])
	return ""
}

// writeFile saves a file in the browser's home.
func (b *Browser) writeFile(tb testing.TB, name, text string) {
	tb.Helper()
	path := filepath.Join(b.home, name)
	check(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	check(tb, os.WriteFile(path, []byte(text), 0o644))
}

// command returns a command that sees nothing of the user's own home, desktop or proxy.
func (b *Browser) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = b.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home, "LANG=C.UTF-8", "DISPLAY=" + b.display, "DBUS_SESSION_BUS_ADDRESS=disabled:"}
	return cmd
}

// run runs a command until the test ends.
func run(tb testing.TB, cmd *exec.Cmd) {
	tb.Helper()
	// With a pipe, Wait also waits for the child processes, which write to the profile.
	var log bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &log, patience
	check(tb, cmd.Start())
	tb.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended by itself.
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // It reports the signal.
		if tb.Failed() {
			tb.Logf("the end of the log of %s:\n%s", cmd.Path, log.Bytes()[max(log.Len()-1000, 0):])
		}
	})
}

func freePort(tb testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// dial waits for a program to listen on a port.
func dial(tb testing.TB, port string) (conn net.Conn) {
	tb.Helper()
	check(tb, retry(func() (err error) {
		conn, err = net.Dial("tcp", "127.0.0.1:"+port)
		return err
	}))
	return conn
}

// retry calls try until it succeeds, or returns its last error.
func retry(try func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
