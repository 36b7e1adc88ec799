package challenge

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

const chrome = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"

// headerOf reads "Name: value|Name: value".
func headerOf(lines string) http.Header {
	header := http.Header{"User-Agent": {chrome}}
	for line := range strings.SplitSeq(lines, "|") {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	return header
}

func TestIsPage(t *testing.T) {
	const part, navigation = "|Accept-Language: en|Referer: http://a/", "Accept: text/html,application/xhtml+xml,*/*;q=0.8"
	for lines, want := range map[string]bool{
		"Sec-Fetch-Dest: document":                        true,
		"Sec-Fetch-Dest: iframe|Sec-Fetch-Mode: navigate": false,
		"Sec-Fetch-Dest: empty|Sec-Fetch-Mode: navigate":  false,
		"Sec-Fetch-Mode: navigate":                        true,
		"Upgrade-Insecure-Requests: 1" + part:             true,
		navigation + part:                                 true,
		"Accept: */*|Referer: http://a/":                  true,
		"Connection: close":                               true,
		"Accept: text/html,*/*;q=0.8|Accept-Language: en": true,

		"Accept: */*" + part:                              false,
		"Accept: */*|Accept-Language: en":                 false,
		"Accept: text/css,*/*;q=0.1|Accept-Language: en":  false,
		"Accept: text/html, application/xhtml+xml" + part: false,
		"Accept: */*|Via: 1.1 drops-the-language":         false,
		"X-Forwarded-For: 192.0.2.1":                      false,

		navigation + "|X-Requested-With: XMLHttpRequest" + part: false,

		"Sec-Fetch-Dest: document|Range: bytes=9-":           false,
		"Upgrade: websocket":                                 false,
		"Service-Worker: script":                             false,
		"Sec-Fetch-Dest: document|X-Forwarded-Method: GET":   false,
		"Sec-Fetch-Dest: document|X-Original-URI: /":         false,
		"Sec-Fetch-Dest: document|Authorization: bearer x":   false,
		"Sec-Fetch-Dest: document|Authorization: Basic eA==": true,
	} {
		if new(Routes).IsPage(&enforce.Request{HTTP: &http.Request{Header: headerOf(lines)}}) != want {
			t.Errorf("%s: not %t", lines, want)
		}
	}
}

func TestSendsMetadata(t *testing.T) {
	for header, want := range map[string]bool{
		chrome:                                  true,
		strings.Replace(chrome, "141", "75", 1): false,
		"Mozilla/5.0 (Linux; Android 14; wv) Chrome/141.0.0.0 Mobile Safari/537.36":       false,
		"Mozilla/5.0 (X11; rv:140.0) Gecko/20100101 Firefox/140.0":                        true,
		"Mozilla/5.0 (X11; rv:102.0) Goanna/6.7 Firefox/102.0 PaleMoon/33.4":              false,
		"Mozilla/5.0 (iPhone; CPU iPhone OS 16_3 like Mac OS X) CriOS/141.0 Safari/604.1": false,
		"Mozilla/5.0 (iPad; CPU OS 16_4 like Mac OS X) Mobile/15E148":                     true,
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/17.0 Safari/605.1.15":    true,
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/15.6 Safari/605.1.15":    false,
		"Lynx/2.9.0 libwww-FM/2.14": false,
	} {
		if sendsMetadata(header) != want {
			t.Errorf("%s: not %t", header, want)
		}
	}
}

func TestMissingHeaderCountsOnlyWhereItArrives(t *testing.T) {
	visit := func(lines, peer string) *enforce.Request {
		return &enforce.Request{Origin: enforce.Origin{HTTPS: true, Host: "a.test"}, HTTP: &http.Request{Header: headerOf(lines), RemoteAddr: peer + ":1"}, Time: time.Unix(1e9, 0)}
	}
	const proxied = "|X-Forwarded-For: 192.0.2.1"
	for scraper, page := range map[string]string{
		"Referer: https://a.test/|Accept-Language: en":   "Sec-Fetch-Dest: document",
		"Referer: https://a.test/|User-Agent: Chrome/58": "Upgrade-Insecure-Requests: 1|Accept-Language: en",
	} {
		var routes Routes
		if !routes.IsPage(visit(scraper, "192.0.2.1")) {
			t.Errorf("%s is not a page with no proxy on its way", scraper)
		}
		routes.Note(visit("Upgrade-Insecure-Requests: 1"+proxied, "198.51.100.2"))
		before := routes.IsPage(visit(scraper+proxied, "198.51.100.1"))
		routes.Note(visit(page+proxied, "198.51.100.2"))
		if before || !routes.IsPage(visit(scraper+proxied, "198.51.100.1")) {
			t.Errorf("%s is not a page exactly once the header has come through the proxy", scraper)
		}

		later, otherHost := visit(scraper+proxied, "198.51.100.1"), visit(scraper+proxied, "198.51.100.1")
		later.Time, otherHost.Origin.Host = later.Time.Add(26*time.Hour), "b.test"
		for name, v := range map[string]*enforce.Request{"through another CDN": visit(scraper+proxied, "203.0.113.1"), "a day later": later, "for another host": otherHost} {
			if routes.IsPage(v) {
				t.Errorf("a part %s is taken for a page", name)
			}
		}
	}
}
