package sitefile

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
)

func TestRefusalPausesOnlyItsNetwork(t *testing.T) {
	for _, refuse := range []http.HandlerFunc{answers(401, ""), answers(429, ""), drops} {
		gate := func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(from) == address(1) {
				refuse(w, r)
			}
			io.WriteString(w, private)
		}
		run(t, gate, func(t *testing.T, s *testSite) {
			for i := range 10 {
				s.copyFor("a.test", from, address(1), fmt.Sprint("X-", i), "1")
			}
			if !s.copyFor("a.test", from, address(2)).denies("/private/") || len(s.requests()) != 2 {
				t.Errorf("no rules, or %d requests", len(s.requests()))
			}
		})
	}
}

func TestLoginSeesFewFailuresFromAPerson(t *testing.T) {
	run(t, answers(401, ""), func(t *testing.T, s *testSite) {
		for range 20 * 60 {
			s.NoteRead(s.caller("a.test", from, address(1), "Cookie", "in"), Others)
			s.visit("a.test", from, address(1), "Cookie", "in")
			time.Sleep(time.Second)
		}
		if got := fmt.Sprint(s.requests()); got != "[0s 1m0s 3m0s 7m0s 15m0s]" {
			t.Errorf("asked at %s", got)
		}
		s.set(serves(private))
		s.read("a.test", from, address(1))
		if !s.copyFor("a.test", from, address(1)).denies("/private/") {
			t.Error("a reader who needs no login is not judged by what it has read")
		}
	})
}

func TestWaiting(t *testing.T) {
	run(t, nil, func(t *testing.T, s *testSite) {
		release := make(chan struct{})
		s.set(func(w http.ResponseWriter, _ *http.Request) {
			<-release // As FastCGI does, it ignores its context.
			io.WriteString(w, private)
		})
		s.visit("a.test")
		if waited := time.Since(s.start); waited != 0 {
			t.Errorf("a person waited %v", waited)
		}
		for range 5 {
			s.Copy(s.caller("a.test"), Others, allows)
		}
		if waited := time.Since(s.start); waited != time.Second {
			t.Errorf("five bots waited %v in all", waited)
		}

		time.Sleep(time.Hour)
		s.copyFor("a.test")
		s.copyFor("a.test:80", from, address(1))
		if len(s.requests()) != 1 || !s.isFailing() {
			t.Errorf("%d requests are open, or the host is not failing", len(s.requests()))
		}
		close(release)
		synctest.Wait()
		if !s.copyFor("a.test").denies("/private/") {
			t.Error("the site is not asked again")
		}
	})
}

func TestFailingSiteIsLeftAlone(t *testing.T) {
	run(t, answers(500, ""), func(t *testing.T, s *testSite) {
		for i := range 4 * 60 * 6 {
			s.copyFor("a.test", from, address(i))
			time.Sleep(10 * time.Second)
		}
		if got := fmt.Sprint(s.requests()); got != "[0s 1m0s 3m0s 7m0s 15m0s 31m0s 1h3m0s 2h3m0s 3h3m0s]" {
			t.Errorf("asked at %s", got)
		}

		s.set(serves(private))
		before := s.copyFor("a.test", from, address(1)).denies("/private/")
		s.read("a.test", from, address(2))
		if before || !s.copyFor("a.test", from, address(1)).denies("/private/") {
			t.Error("the pause does not end exactly when someone has read the file")
		}
	})
}

func TestOneClientsFailureIsNotTheHosts(t *testing.T) {
	strict := func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "a.test" || r.UserAgent() == "Googlebot" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		io.WriteString(w, private)
	}
	run(t, strict, func(t *testing.T, s *testSite) {
		s.copyFor("a.test:99999")
		byPort := s.isFailing()
		s.Copy(s.caller("a.test", "User-Agent", "Googlebot"), "Googlebot", denies)
		if !s.copyFor("a.test").denies("/private/") || byPort || s.isFailing() {
			t.Error("the rules do not load, or the host counts as failing")
		}
		s.set(answers(500, ""))
		time.Sleep(time.Minute)
		if !s.copyFor("a.test").denies("/private/") || !s.isFailing() {
			t.Error("the rules are lost, or the host does not count as failing")
		}
	})
}

func TestUnreachableBackendIsTriedSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestSite(t, func(w http.ResponseWriter, r *http.Request) {
			NoteTrouble(r, BackendUnreachable)
			w.WriteHeader(http.StatusBadGateway)
		})
		s.copyFor("a.test")
		s.set(serves(private))
		time.Sleep(time.Second)
		if !s.copyFor("a.test").denies("/private/") {
			t.Error("no rules a second after the backend has started")
		}
	})
}

func TestReadersMakeTheCopyStaleOnceASecond(t *testing.T) {
	run(t, serves(private), func(t *testing.T, s *testSite) {
		for range 250 {
			s.copyFor("a.test")
			time.Sleep(9 * time.Millisecond)
			s.read("a.test")
		}
		s.set(serves(other))
		time.Sleep(time.Second)
		if known := s.copyFor("a.test"); !known.denies("/other/") || len(s.requests()) != 5 {
			t.Errorf("judged by %q, after requests at %v", known.Value.Text(), s.requests())
		}
	})
}

func TestNewConfigurationAsksAgain(t *testing.T) {
	for _, first := range []http.HandlerFunc{serves(private), answers(500, ""), answers(403, "")} {
		run(t, first, func(t *testing.T, s *testSite) {
			old, end := context.WithCancel(t.Context())
			s.Learner = s.store.NewLearner(old, time.Hour, "", zap.NewNop())
			s.copyFor("a.test")
			s.Learner = s.store.NewLearner(t.Context(), time.Hour, "", zap.NewNop())
			end()
			s.set(serves(other))
			if !s.copyFor("a.test").denies("/other/") {
				t.Error("the old configuration's answer holds")
			}
		})
	}
}

func TestBannedAddressChangesNoOneElsesRules(t *testing.T) {
	for name, banned := range map[string]http.HandlerFunc{"no file": http.NotFound, "other rules": serves(other)} {
		run(t, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(300 * time.Millisecond)
			if r.Header.Get(from) == address(9) {
				banned(w, r)
				return
			}
			io.WriteString(w, private)
		}, func(t *testing.T, s *testSite) {
			good := s.copyFor("a.test", from, address(1)).Value
			for range 3 {
				time.Sleep(time.Minute)
				for range 5 {
					s.copyFor("a.test", from, address(9))
					if s.Copy(s.caller("a.test", from, address(1)), Others, allows).Value != good {
						t.Fatalf("%s: they hold for another address", name)
					}
				}
			}
			if asked := len(s.requests()); asked != 1+3*2 {
				t.Errorf("%s: the site was asked %d times", name, asked)
			}
		})
	}
}

func TestRateLimitOfOneAddressStopsNoLoading(t *testing.T) {
	run(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(from) == address(9) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		io.WriteString(w, private)
	}, func(t *testing.T, s *testSite) {
		for range 5 {
			s.copyFor("a.test", from, address(9))
		}
		if !s.copyFor("a.test", from, address(1)).denies("/private/") || len(s.requests()) != 2 {
			t.Errorf("the site was asked at %v", s.requests())
		}
	})
}
