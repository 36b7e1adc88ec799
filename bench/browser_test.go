//go:build linux

package bench

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/caddyrobots/caddy-robots/internal/testkit/browsertest"
)

// BenchmarkCheckInChromium reports how long a link takes to open, by the
// browser's clock: to an allowed page, and to the same page at a disallowed URL,
// for a person who has no pass. An operation is one such pair.
func BenchmarkCheckInChromium(b *testing.B) {
	tab := browsertest.Start(b, browsertest.Chromium, browsertest.Settings{}).FirstTab(b)
	port := freePort()
	defer runCaddy(b, buildCaddy(b), port, site(port, "robots "+tempFile(b, rules)+" {\nchallenge {\nautomatic 1000000\n}\n}\n"+
		"header Content-Type text/html\nrespond `<!doctype html><title>Page</title><link rel=icon href=data:,><p>Page`"))()

	awaitPage := func(path string) { tab.Await(fmt.Sprintf(`document.title == "Page" && location.pathname == %q`, path)) }
	number := func(expression string) float64 { return must(strconv.ParseFloat(tab.Eval(expression), 64)) }
	var visitors int
	millisecondsTo := func(path string) float64 {
		// A new address has a full budget, so no visitor meets the button.
		visitors++
		address := fmt.Sprintf("10.0.%d.%d", byte(visitors>>8), byte(visitors))
		tab.Call("Network.setExtraHTTPHeaders", browsertest.Params{"headers": browsertest.Params{"X-Forwarded-For": address}}, nil)
		tab.Call("Network.clearBrowserCookies", nil, nil)
		tab.Open(fmt.Sprintf("http://a.test:%d/", port))
		awaitPage("/")

		start := number(fmt.Sprintf("setTimeout(() => location = %q), performance.timeOrigin + performance.now()", path))
		awaitPage(path)
		const navigation = `performance.getEntriesByType("navigation")[0]`
		if wasChecked := number(navigation+".redirectCount") > 0; wasChecked != (path == "/private/a") {
			b.Fatalf("%s: checked is %v", path, wasChecked)
		}
		return number("performance.timeOrigin + "+navigation+".domComplete") - start
	}

	tab.Call("Network.enable", nil, nil)
	var plain, checked, added []float64
	for b.Loop() {
		without, with := millisecondsTo("/public/a"), millisecondsTo("/private/a")
		plain, checked, added = append(plain, without), append(checked, with), append(added, with-without)
	}
	b.ReportMetric(median(plain), "ms-unchecked")
	b.ReportMetric(median(checked), "ms-checked")
	b.ReportMetric(median(added), "ms-added")
}
