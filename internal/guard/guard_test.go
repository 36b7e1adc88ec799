package guard

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
)

const (
	browser = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
	lampBot = "LampBot/1.0"
	banAll  = "User-agent: *\nDisallow: /\n"
)

// mapStorage has one lock for all names.
type mapStorage struct {
	values sync.Map
	lock   sync.Mutex
}

func (m *mapStorage) Load(_ context.Context, key string) ([]byte, error) {
	value, ok := m.values.Load(key)
	if !ok {
		return nil, fs.ErrNotExist
	}
	return value.([]byte), nil
}

func (m *mapStorage) Store(_ context.Context, key string, value []byte) error {
	m.values.Store(key, value)
	return nil
}

func (m *mapStorage) Lock(context.Context, string) error   { m.lock.Lock(); return nil }
func (m *mapStorage) Unlock(context.Context, string) error { m.lock.Unlock(); return nil }

// newGuard returns the one guard of a configuration that has not started.
func newGuard(t *testing.T, config Config, storage Storage, logger *zap.Logger) *Guard {
	shared := NewShared(t.Context(), storage, nil)
	g, err := shared.NewGuard(config, logger)
	if err != nil {
		t.Fatal(err)
	}
	shared.SetSites([]*Site{{Name: "a.test", Guards: []*Guard{g}}})
	return g
}

func get(g *Guard, server http.HandlerFunc, agent, target string) Result {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r = r.WithContext(context.WithValue(r.Context(), caddyhttp.VarsCtxKey, map[string]any{}))
	r.Header.Set("User-Agent", agent)
	in := &enforce.Request{HTTP: r, Method: r.Method, Target: target, Origin: enforce.OriginOf(r, enforce.Listener{}, false), Server: server, Time: time.Now()}
	result := g.Check(in)
	_ = g.Respond(httptest.NewRecorder(), in, &result, caddyhttp.HandlerFunc(func(http.ResponseWriter, *http.Request) error { return nil }))
	return result
}

func withChallenge() *ChallengeConfig {
	return &ChallengeConfig{Automatic: challenge.DefaultAutomatic, Page: challenge.DefaultPage()}
}

// The clock is the test's, so any wait at all shows.
func TestWhoWaitsForASlowSite(t *testing.T) {
	slow := func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(300 * time.Millisecond)
		io.WriteString(w, banAll)
	}
	for agent, want := range map[string]time.Duration{browser: 0, "git/2.47.1": 0, "UptimeRobot/2.0": 0, lampBot: 300 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			config := Config{Noindex: true, Challenge: withChallenge(), Pace: &PaceConfig{Burst: 1}, Verify: &VerifyConfig{BuiltinOff: true}}
			g := newGuard(t, config, new(mapStorage), zap.NewNop())
			for _, state := range []string{"no", "a stale"} {
				began := time.Now()
				get(g, slow, agent, "/page")
				if waited := time.Since(began); waited != want {
					t.Errorf("with %s copy, %s waited %v", state, agent, waited)
				}
				time.Sleep(time.Minute)
			}
		})
	}
}

func TestRemovedRuleDeniesNoOneOnAQuickSite(t *testing.T) {
	const old = "User-agent: *\nDisallow: /kept\nDisallow: /gone"
	for _, c := range []struct {
		edited string
		takes  time.Duration
	}{
		{"User-agent: *\nDisallow: /kept\n", 0},
		{"User-agent: *\nDisallow: /kept\n", 300 * time.Millisecond},
		{"User-agent: *\nDisallow: /kept\nDisallow:", 0},
		{"User-agent: *\nDisallow: /other\n", 600 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, agents := newGuard(t, Config{}, nil, zap.NewNop()), []string{lampBot, "Googlebot/2.1", "bingbot/2.0"}
			for _, agent := range agents {
				get(g, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, old) }, agent, "/")
			}
			time.Sleep(time.Minute)
			site := func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(c.takes)
				io.WriteString(w, c.edited)
			}
			for _, agent := range agents {
				go func() {
					if get(g, site, agent, "/gone").Verdict != enforce.Allow {
						t.Errorf("%s is denied after the edit to %q", agent, c.edited)
					}
				}()
				go func() {
					if strings.Contains(c.edited, "/kept") && get(g, site, agent, "/kept").Verdict != enforce.Deny {
						t.Errorf("%s escapes the rule that is kept in %q", agent, c.edited)
					}
				}()
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestFloodOfDenialsIsLoggedInPart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.DebugLevel)
		g := newGuard(t, Config{Text: banAll}, nil, zap.New(core))
		for range 5000 {
			get(g, nil, lampBot, "/")
		}
		time.Sleep(time.Minute)
		denials, summaries := logs.FilterMessage("denied"), logs.FilterFieldKey("left_out").All()
		if denials.Len() != 5000 || denials.FilterLevelExact(zapcore.InfoLevel).Len() != 1000 {
			t.Errorf("%d lines, %d of them at INFO", denials.Len(), denials.FilterLevelExact(zapcore.InfoLevel).Len())
		}
		if len(summaries) != 1 || summaries[0].ContextMap()["left_out"] != int64(4000) {
			t.Errorf("the summaries are %v", summaries)
		}
		if counts := g.shared.Status("", time.Now())[0].Decisions; counts[0].Requests != 5000 {
			t.Errorf("counted %+v", counts)
		}
	})
}

func TestDenialIsClippedAndEscaped(t *testing.T) {
	core, logs := observer.New(zap.InfoLevel)
	long := strings.Repeat("\u202e\x1b\xff", 2000)
	g := newGuard(t, Config{Text: "User-agent: *\nDisallow: /" + strings.Repeat("*", 5000)}, nil, zap.New(core))
	result := get(g, nil, "Lamp\u202eBot/1 "+long, "/"+long)
	text := result.explain()
	for _, field := range logs.FilterMessage("denied").All()[0].Context {
		text += field.String
	}
	if len(text) > 4000 || strings.ContainsAny(text, "\u202e\x1b") {
		t.Errorf("%d bytes: %q", len(text), text)
	}
}

func TestStoredKey(t *testing.T) {
	sample, err := os.ReadFile("testdata/challenge-key-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	const newer = `{"version": 2, "secret": {}}`
	for name, c := range map[string]struct {
		stored   string
		isShared bool
	}{
		"none": {"", true}, "version 1": {string(sample), true}, "damaged": {string(sample[:30]), true}, "a newer version": {newer, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			storage := new(mapStorage)
			if c.stored != "" {
				storage.values.Store(keyPath, []byte(c.stored))
			}
			// Both servers have made a key before either has stored one.
			var secrets []string
			servers := []*Guard{newGuard(t, Config{Challenge: withChallenge()}, storage, zap.NewNop()), newGuard(t, Config{Challenge: withChallenge()}, storage, zap.NewNop())}
			for _, g := range servers {
				g.shared.Start()
				synctest.Wait()
				secret := g.checker.Key()
				secrets = append(secrets, string(secret[:]))
			}
			after, _ := storage.Load(t.Context(), keyPath)
			if (secrets[0] == secrets[1]) != c.isShared || !c.isShared && string(after) != newer {
				t.Errorf("%s: the keys are not as expected, and storage has %s", name, after)
			}
			if c.stored == string(sample) && secrets[0] != "a sample, and no site's real key" {
				t.Errorf("the sample gives %q", secrets[0])
			}
		})
	}
}
