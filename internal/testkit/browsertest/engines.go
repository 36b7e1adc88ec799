package browsertest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// These replace headers that no person's browser sends.
const (
	chromeAgent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
	safariAgent = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Safari/605.1.15"
)

func (b *Browser) startChromium(tb testing.TB) driver {
	tb.Helper()
	args := []string{
		"--headless", "--user-data-dir=" + filepath.Join(b.home, "profile"), "--user-agent=" + chromeAgent,
		"--proxy-server=socks5://" + b.proxy, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It does not start as root otherwise.
	}
	const allow, block = 1, 2
	prefs := Params{"profile.default_content_setting_values.mixed_script": allow} // It would block downloads over http.
	if b.NoCookies {
		prefs["profile.default_content_setting_values.cookies"] = block
	}
	if b.NoScripts {
		prefs["profile.default_content_setting_values.javascript"] = block
	}
	binary := program(tb, "chromium", "chromium-browser", "google-chrome")
	wanted := capabilities()
	wanted["goog:chromeOptions"] = Params{"binary": binary, "args": args, "prefs": prefs}

	port := freePort(tb)
	run(tb, b.command(program(tb, "chromedriver"), "--port="+port))
	return openSession(tb, port, wanted)
}

func (b *Browser) startFirefox(tb testing.TB) driver {
	tb.Helper()
	port := freePort(tb)
	proxyHost, proxyPort, err := net.SplitHostPort(b.proxy)
	check(tb, err)
	// Marionette itself turns off updates, telemetry and most other background requests.
	prefs := map[string]string{
		"marionette.port":                        port,
		"network.proxy.type":                     "1",
		"network.proxy.socks":                    strconv.Quote(proxyHost),
		"network.proxy.socks_port":               proxyPort,
		"network.proxy.socks5_remote_dns":        "true",
		"network.proxy.failover_direct":          "false",
		"network.proxy.allow_bypass":             "false",
		"network.dns.disabled":                   "true",
		"network.captive-portal-service.enabled": "false",
		"network.connectivity-service.enabled":   "false",
		"browser.download.alwaysOpenPanel":       "false",
		"javascript.enabled":                     strconv.FormatBool(!b.NoScripts),
	}
	if b.NoCookies {
		prefs["network.cookie.cookieBehavior"] = "2"
	}
	var text []byte
	for name, value := range prefs {
		text = fmt.Appendf(text, "user_pref(%q, %s);\n", name, value)
	}
	b.writeFile(tb, "profile/user.js", string(text))

	run(tb, b.command(program(tb, "firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote", "--profile", filepath.Join(b.home, "profile")))
	return openMarionette(tb, port, capabilities())
}

func (b *Browser) startWebKit(tb testing.TB) driver {
	tb.Helper()
	args := []string{"--automation", "--proxy=socks5://" + b.proxy, "--user-agent=" + safariAgent, "--javascript-can-open-windows-automatically=true"}
	if b.NoCookies {
		args = append(args, "--cookies-policy=never")
	}
	if b.NoScripts {
		args = append(args, "--enable-javascript=false")
	}
	binary := program(tb, "/usr/lib/*/webkit2gtk-4.1/MiniBrowser")
	wanted := capabilities()
	wanted["webkitgtk:browserOptions"] = Params{"binary": binary, "args": args}

	b.display = b.startXvfb(tb)
	port := freePort(tb)
	cmd := b.command(program(tb, "WebKitWebDriver"), "--port="+port)
	cmd.Env = append(cmd.Env, "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory")
	run(tb, cmd)
	return openSession(tb, port, wanted)
}

// startXvfb runs an X server that has no screen.
func (b *Browser) startXvfb(tb testing.TB) (display string) {
	tb.Helper()
	cmd := b.command(program(tb, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1024x768x24")
	out, err := cmd.StdoutPipe()
	check(tb, err)
	run(tb, cmd)
	_, err = fmt.Fscanln(out, &display)
	check(tb, err)
	return ":" + display
}
