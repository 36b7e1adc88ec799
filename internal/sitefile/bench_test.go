package sitefile

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func BenchmarkCurrentCopy(b *testing.B) {
	s := newTestSite(b, serves(private))
	c := s.caller("a.test", "User-Agent", "LampBot", "Accept", "*/*", from, address(1))
	s.Copy(c, Others, denies)
	b.ReportAllocs()
	for b.Loop() {
		s.Copy(c, Others, denies)
	}
}

// Each reader gets another text, as from a site whose Sitemap line has the port.
func BenchmarkPublishLargeFile(b *testing.B) {
	large := []byte(private + strings.Repeat("Disallow: /some/folder/of/the/site/*?sort=\n", 12_000))
	s, p := newTestSite(b, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "Sitemap: https://%s/map.xml\n", r.Host)
		w.Write(large)
	}), NewPublisher()
	b.ReportAllocs()
	for port := 0; b.Loop(); port++ {
		p.ServeSite(&httptest.ResponseRecorder{}, s.caller(fmt.Sprint("a.test:", port)), lampBlock, false)
	}
}
