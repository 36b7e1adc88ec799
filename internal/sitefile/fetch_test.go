package sitefile

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/robots"
)

func TestWhatAnAnswerDoesToGoodRules(t *testing.T) {
	const kept, lifted, replaced = "kept", "lifted", "replaced"
	for name, c := range map[string]struct {
		answer      http.HandlerFunc
		want, error string
	}{
		"a file":               {serves(other), replaced, ""},
		"gzip":                 {answers(200, gzipped(other), "Content-Encoding", "gzip"), replaced, ""},
		"moved":                {movedTo("/files/r?v=2", other), replaced, ""},
		"404":                  {answers(404, other), lifted, ""},
		"empty":                {serves(""), lifted, ""},
		"a web page":           {serves("<!doctype html><title>App</title>"), lifted, ""},
		"another host":         {answers(301, "", "Location", "https://b.test/robots.txt"), lifted, ""},
		"401":                  {answers(401, other), kept, ""},
		"an endless 403":       {endless(403), kept, ""},
		"a loop":               {answers(302, "", "Location", "/robots.txt"), kept, ""},
		"429":                  {answers(429, other), kept, ""},
		"dropped":              {drops, kept, ""},
		"a page for a failure": {hidesFailure, kept, "error route"},
		"503":                  {answers(503, other), kept, "503"},
		"206":                  {answers(206, other), kept, "206"},
		"cut off":              {cutsOff, kept, "cut off"},
		"too short":            {answers(200, other, "Content-Length", "999"), kept, "cut off"},
		"an endless 200":       {endless(200), kept, "8 MiB"},
		"a gzip bomb":          {answers(200, gzipped(strings.Repeat("#", robots.MaxSize+1)), "Content-Encoding", "gzip"), kept, "8 MiB"},
		"unknown encoding":     {answers(200, other, "Content-Encoding", "br"), kept, "encoding"},
	} {
		run(t, serves(private), func(t *testing.T, s *testSite) {
			s.copyFor("a.test")
			s.set(c.answer)
			time.Sleep(10 * time.Second)
			known, got := s.copyFor("a.test"), lifted
			if known.denies("/private/") {
				got = kept
			} else if known.denies("/other/") {
				got = replaced
			}
			if got != c.want || (known.Err == nil) != (c.error == "") || !strings.Contains(fmt.Sprint(known.Err), c.error) {
				t.Errorf("%s: the rules are %s, with the error %v", name, got, known.Err)
			}
		})
	}
}

func TestHalfAFileDoesNotCount(t *testing.T) {
	run(t, serves(private), func(t *testing.T, s *testSite) {
		s.copyFor("a.test")
		s.set(serves("User-agent: *\nDisallow: /"))
		time.Sleep(10 * time.Second)
		during := s.copyFor("a.test")
		s.set(serves(private + "Disallow: /other/\n"))
		time.Sleep(2 * time.Second)
		if after := s.copyFor("a.test"); during.denies("/") || after.denies("/") || !after.denies("/other/") {
			t.Errorf("judged by %q, then %q", during.Value.Text(), after.Value.Text())
		}
	})
}

func TestFetchTakesTheCallersRoute(t *testing.T) {
	const route = "GET a.test:8080 /robots.txt 192.0.2.1:1234 map[Accept:[text/plain, */*] Accept-Encoding:[identity] "
	for audience, want := range map[Audience]string{
		Others:    route + "User-Agent:[" + browserAgent + "] X-Secret:[s]]",
		"LampBot": route + "From:[lamp] User-Agent:[LampBot] X-Secret:[s]]",
	} {
		var got *http.Request
		run(t, func(_ http.ResponseWriter, r *http.Request) { got = r }, func(t *testing.T, s *testSite) {
			s.Copy(s.caller("A.test:8080", "X-Secret", "s", "User-Agent", "LampBot", "From", "lamp", "X-Host", "b.test", "Cookie", "a=1", "Authorization", "x", "Range", "bytes=0-1",
				"If-None-Match", "x", "Upgrade", "websocket", "Content-Length", "5", "Accept", "image/png", "Accept-Encoding", "br"), audience, denies)
			if sent := fmt.Sprint(got.Method, " ", got.Host, " ", got.RequestURI, " ", got.RemoteAddr, " ", got.Header); sent != want || !IsMadeUp(got) {
				t.Errorf("sent %s", sent)
			}
		})
	}
}

func TestOnlyTheWayToAFileIsExempt(t *testing.T) {
	for text, want := range map[string]int{private: 1, "<html>Log in</html>": 0} {
		run(t, movedTo("/there", text), func(t *testing.T, s *testSite) {
			if got := s.copyFor("a.test").Redirects; len(got) != want {
				t.Errorf("%q: %q are exempt", text, got)
			}
		})
	}
}

func TestLinesKeepTheirNumbers(t *testing.T) {
	for _, text := range []string{"# a comment", "Sitemap: /map\n\n", private + "\r\n\r# end\n", "\ufeff" + private + "Disallow: /x # why"} {
		run(t, serves(text), func(t *testing.T, s *testSite) {
			whole, _ := robots.Parse(text)
			if got := s.copyFor("a.test").Value; got.NumLines() != whole.NumLines() || got.NumRules() != whole.NumRules() {
				t.Errorf("%q is kept as %q", text, got.Text())
			}
		})
	}
}
