package sitefile

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWhatAReaderGets(t *testing.T) {
	group := lampBlock.List.After("")
	both, ban := "200 no-cache "+private+"\n"+group, "200 no-store "+group
	for name, c := range map[string]struct {
		answer          http.HandlerFunc
		anyone, blocked string // status, caching and body; the second if it differs
	}{
		"a file":               {serves(private), both, ""},
		"gzip":                 {answers(200, gzipped(private), "Content-Encoding", "gzip"), both, ""},
		"moved":                {movedTo("/there", private), both, ""},
		"404":                  {answers(404, "gone"), "200 no-cache " + group, ""},
		"endless 404":          {endless(404), "200 no-cache " + group, ""},
		"empty":                {serves(""), "200 no-cache " + group, ""},
		"a web page":           {serves("<html>App</html>"), "200 no-cache " + group, ""},
		"401":                  {answers(401, "log in", "Cache-Control", "private"), "401 private log in", ban},
		"another host":         {answers(301, "moved", "Location", "https://b.test/"), "301  moved", ban},
		"a loop":               {answers(302, "again", "Location", "/robots.txt"), "302  again", ban},
		"429":                  {answers(429, "slow down"), "429  slow down", ""},
		"500":                  {answers(500, "oops"), "500  oops", ""},
		"cut off":              {cutsOff, "502  The site did not send all of its robots.txt.\n", ""},
		"a page for a failure": {hidesFailure, "502  The site did not send all of its robots.txt.\n", ""},
		"dropped":              {drops, "left to the site", ban},
		"another port": {func(w http.ResponseWriter, r *http.Request) {
			if r.Host == "a.test" {
				http.Redirect(w, r, "http://a.test:81/there", http.StatusFound)
			}
		}, "left to the site", ban},
		"a 500 that is cut off": {func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusInternalServerError)
			cutsOff(w, r)
		}, "left to the site", ""},
		"an endless 403": {endless(403), "left to the site", ban},
		"too large":      {endless(200), "left to the site", ban},
	} {
		for isBlocked, want := range map[bool]string{false: c.anyone, true: c.blocked} {
			if want == "" {
				want = c.anyone
			}
			w, got := httptest.NewRecorder(), "left to the site"
			if NewPublisher().ServeSite(w, newTestSite(t, c.answer).caller("a.test"), lampBlock, isBlocked) {
				got = w.Result().Status[:4] + w.Header().Get("Cache-Control") + " " + w.Body.String()
			}
			if got != want {
				t.Errorf("%s, blocked %t:\n got %q\nwant %q", name, isBlocked, got, want)
			}
		}
	}
}

func TestReadersRequestIsItsOwnButForTheWholeFile(t *testing.T) {
	s := newTestSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.Header.Get("Cookie") == "in" && r.Header["Range"] == nil && r.URL.RawQuery+r.Referer() == "" {
			io.WriteString(w, private)
		}
	})
	w, reader := httptest.NewRecorder(), s.caller("a.test", "Cookie", "in", "Range", "bytes=14-32", "Referer", "/internal/")
	reader.Target = "/robots.txt?page=internal" // A redirect by the query or the Referer would pass no proxy's rules.
	NewPublisher().ServeSite(w, reader, lampBlock, false)
	if w.Code != http.StatusPartialContent || w.Body.String() != "Disallow: /private/" || len(s.requests()) != 1 {
		t.Errorf("got %d %q, for %d requests", w.Code, w.Body, len(s.requests()))
	}
}
