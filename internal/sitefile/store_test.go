package sitefile

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestInventedHostsPushOutOnlyThemselves(t *testing.T) {
	namesItsHost := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "# %s\n%sSitemap: https://%[1]s/map.xml\n", r.Host, private)
	}
	run(t, namesItsHost, func(t *testing.T, s *testSite) {
		first := s.copyFor("real.test")
		for i := range maxLasting + 2*maxTemporary {
			if known := s.copyFor(fmt.Sprint([]string{"a.test:", "invented"}[i%2], i)); known.Value != first.Value {
				t.Fatalf("host %d has no rules, or its own compiled file", i)
			}
		}
		s.copyFor("a.test")
		s.set(answers(500, ""))
		for i := range maxTemporary {
			s.copyFor("a.test", "X-Forwarded-Host", fmt.Sprint(i))
		}
		const named = 2 // a.test, also with its listener's port
		var kept int
		for range s.store.all {
			kept++
		}
		if kept > maxLasting+maxTemporary+named || !s.copyFor("real.test").denies("/private/") || !s.copyFor("a.test").denies("/private/") {
			t.Errorf("%d copies are kept, or a real host has lost its rules", kept)
		}
		if rule := first.Value.Group("*").Match("/private/"); rule.Line != 3 {
			t.Errorf("the rule is on line %d", rule.Line)
		}
	})
}

func TestInventedHostsLeaveSlotsForKnownOnes(t *testing.T) {
	run(t, serves(private), func(t *testing.T, s *testSite) {
		s.copyFor("real.test")
		time.Sleep(10 * time.Second)
		s.set(func(w http.ResponseWriter, r *http.Request) {
			if r.Host != "real.test" && r.Host != "a.test" {
				<-r.Context().Done()
			}
			io.WriteString(w, other)
		})
		for i := range 100 {
			s.visit(fmt.Sprint("a.test:", 1000+i))
			s.visit(fmt.Sprint(i, ".test"))
		}
		if hung := len(s.requests()) - 1; hung != 2 || !s.copyFor("real.test").denies("/other/") || !s.copyFor("a.test").denies("/other/") {
			t.Errorf("%d requests hang, or a real host is not refreshed", hung)
		}
	})
}

func TestTextOfHostsIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestSite(t, func(w http.ResponseWriter, r *http.Request) {
			io.WriteString(w, private+"Unknown: "+r.Host+strings.Repeat("x", 3<<20))
		})
		var held int
		for i := range 10 {
			if s.copyFor(fmt.Sprint(i, ".test")).denies("/private/") {
				held++
			}
		}
		if held != 5 || !s.copyFor("a.test").denies("/private/") {
			t.Errorf("%d files are held, or the named host has none", held)
		}
		time.Sleep(3 * time.Hour)
		if !s.copyFor("new.test").denies("/private/") {
			t.Error("idle hosts make no room")
		}
	})
}
