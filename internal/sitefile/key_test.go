package sitefile

import (
	"io"
	"net/http"
	"testing"
	"time"
)

func TestEachAudienceHasItsCopy(t *testing.T) {
	byName := func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, "User-agent: *\nDisallow: /"+r.UserAgent())
	}
	run(t, byName, func(t *testing.T, s *testSite) {
		for audience, want := range map[Audience]string{"Googlebot": "/Googlebot", Others: "/" + browserAgent, "bingbot": "/bingbot"} {
			if known := s.Copy(s.caller("a.test", "User-Agent", string(audience)), audience, denies); !known.denies(want) {
				t.Errorf("%q is judged by %q", audience, known.Value.Text())
			}
		}
	})
}

func TestWhichRequestsShareACopy(t *testing.T) {
	s := newTestSite(t, nil)
	proxied := func(header ...string) *Caller { return s.caller("a.test", append(header, from, address(1))...) }
	untrusted := proxied()
	untrusted.Trusted = false
	twice := proxied("X-Forwarded-Host", "a.test")
	twice.HTTP.Header.Add("X-Forwarded-Host", "b.test")

	seen := map[key]int{}
	for i, alike := range [][]*Caller{
		{s.caller("a.test"), s.caller("A.TEST", "User-Agent", "LampBot")},
		{s.caller("a.test:80")},
		{s.caller("a.test:99999")},
		{proxied(), proxied("X-Forwarded-Host", "a.test"), proxied("Forwarded", `for=10.0.0.1;host="a.test"`), proxied("Forwarded", "for=10.0.0.2")},
		{untrusted},
		{proxied("X-Forwarded-Host", "b.test")},
		{proxied("X-Forwarded-Host", "A.TEST")},
		{proxied("X-Forwarded-Host", "a.test:81")},
		{proxied("X-Original-Host", "c.test")},
		{twice},
		{proxied("Forwarded", "for=10.0.0.1; Host=d.test"), proxied("Forwarded", "host=d.test;for=10.0.0.2")},
		{proxied("Forwarded", "host=e.test, host=a.test")},
		{proxied("Forwarded", "host=a.test, host=e.test")},
	} {
		for _, c := range alike {
			if keyOf(c, Others) != keyOf(alike[0], Others) {
				t.Errorf("row %d: %v has a copy of its own", i, c.HTTP.Header)
			}
		}
		if earlier, ok := seen[keyOf(alike[0], Others)]; ok {
			t.Errorf("rows %d and %d share a copy", earlier, i)
		}
		seen[keyOf(alike[0], Others)] = i
	}
}

func TestUsualCopyStandsInUntilTheSiteHasAnswered(t *testing.T) {
	run(t, serves(private), func(t *testing.T, s *testSite) {
		s.copyFor("a.test:80")
		s.copyFor("a.test", from, address(1))
		s.set(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			serves(other)(w, r)
		})
		defer time.Sleep(time.Minute)
		first := s.visit("a.test:7")
		time.Sleep(2 * time.Second)
		if !first.denies("/private/") || !s.visit("a.test:7").denies("/other/") {
			t.Error("a new port is not judged by the usual copy, and then by its own")
		}
		if s.visit("a.test", from, address(1), "X-Forwarded-Host", "b.test").Value != nil {
			t.Error("a trusted proxy's host is judged by another host's copy")
		}
	})
}

func TestCurrentCopyCostsNoAllocation(t *testing.T) {
	run(t, serves(private), func(t *testing.T, s *testSite) {
		c := s.caller("a.test:8443", from, address(1), "Forwarded", "for=10.0.0.1;host=b.test")
		s.Copy(c, Others, denies)
		if n := testing.AllocsPerRun(100, func() { s.Copy(c, Others, denies) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}
