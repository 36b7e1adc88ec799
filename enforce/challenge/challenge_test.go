package challenge

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

func TestPersonGetsThePageOnceAfterOnePressAtMost(t *testing.T) {
	for _, target := range []string{"/a", "/a/", "/a?", "/a%20b?x=1&x=%2F+&flag&no_robots_check=1&q=robots_check=p"} {
		for _, drops := range []string{"-", "robots_", passName, probeName} {
			for _, order := range []string{"a", "ab", "aab", "abb"} {
				for _, c := range []struct {
					automatic, presses int
					noScript           bool
				}{{60, 0, false}, {0, 1, false}, {60, 1, true}} {
					keys := map[rune]*Checker{'a': newChecker(c.automatic, 1), 'b': newChecker(c.automatic, 2)}
					b := newBrowser()
					for _, server := range order {
						b.servers = append(b.servers, keys[server])
					}
					b.drops, b.noScript = drops, c.noScript
					b.visit(target)
					keepsMarker := strings.HasPrefix(probeName, drops)
					if len(b.siteSaw) != 1 || Unmark(b.siteSaw[0]) != target || (b.siteSaw[0] != target) != keepsMarker || b.presses != c.presses {
						t.Errorf("%s, %+v, dropping %s, servers %s: the site saw %q after %d presses", target, c, drops, order, b.siteSaw, b.presses)
					}
				}
			}
		}
	}
}

func TestMarkerLeadsBackToWhatTheBrowserShowed(t *testing.T) {
	b := newBrowser(newChecker(60, 1))
	b.get("/search.php?q=cats")
	b.get("/search.php?q=cats&robots_check=a.%2Fcats")
	if fmt.Sprint(b.siteSaw) != "[/cats]" {
		t.Errorf("the site saw %q", b.siteSaw)
	}
}

func TestProxyThatDropsTheMarker(t *testing.T) {
	for name, c := range map[string]struct {
		site, referer, drops string
		passes               bool
	}{
		"the script marks the Referer": {"same-origin", "https://a.test/history?robots_check=p0", "robots_", true},
		"a sandbox sends none":         {"cross-site", "", "-", true},
		"the form sends its own URL":   {"same-origin", "https://a.test/index.php", "-", true},
		"the address is typed again":   {"none", "", "-", false},
		"a proxy has changed the path": {"same-origin", "https://a.test/history", "-", true},
	} {
		b := newBrowser(newChecker(0, 1))
		b.drops = c.drops
		b.get("/index.php?action=history")
		b.header.Set("Sec-Fetch-Site", c.site)
		b.header.Set("Referer", c.referer)
		if page := b.get("/index.php?action=history"); (page == "") != c.passes || c.passes && b.siteSaw[0] != "/index.php?action=history" {
			t.Errorf("%s: the site saw %q", name, b.siteSaw)
		}
	}

	b := newBrowser(newChecker(0, 1))
	b.header.Set("Sec-Fetch-Site", "cross-site")
	if b.get("/a") == "" || b.get("/b") == "" {
		t.Error("the probe of one page opens another")
	}
}

func TestVisitFromAnotherOriginGetsASandbox(t *testing.T) {
	for lines, want := range map[string]bool{
		"Sec-Fetch-Site: cross-site":  true,
		"Sec-Fetch-Site: same-site":   true,
		"Sec-Fetch-Site: same-origin": false,
		"Sec-Fetch-Site: none":        false,
		"Connection: close":           true,
		"Referer: http://b.a.test/":   true,
		"Referer: http://A.test:81/":  false,

		"Referer: http://front.test/|X-Forwarded-Host: front.test:80": false,
	} {
		b := newBrowser(newChecker(60, 1))
		b.header = headerOf(lines)
		page := b.get("/")
		if strings.Contains(b.last.Get("Content-Security-Policy"), "sandbox") != want || strings.Contains(page, `"no-referrer"`) != want || !isAutomatic(page) {
			t.Errorf("%s: got %v", lines, b.last)
		}
	}
}

func TestDownloadPassesOnTheBudget(t *testing.T) {
	const firefox = "Mozilla/5.0 (X11; rv:140.0) Gecko/20100101 Firefox/140.0"
	for _, c := range []struct {
		agent, site, target string
		want                int
	}{
		{firefox, "same-origin", "/v1.ZIP?x=1", 40}, {firefox, "same-origin", "/v1.html", 0},
		{firefox, "cross-site", "/v1.zip", 0}, {firefox, "none", "/v1.zip", 0}, {chrome, "same-origin", "/v1.zip", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := newBrowser(newChecker(60, 1))
			b.drops, b.header = "robots_", headerOf("User-Agent: "+c.agent+"|Sec-Fetch-Site: "+c.site)
			for range 100 {
				b.get(c.target)
			}
			if len(b.siteSaw) != c.want {
				t.Errorf("%+v: got %d", c, len(b.siteSaw))
			}
		})
	}
}

func TestTicketLetsInOneRequestForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChecker(0, 1)
		b, other := newBrowser(c), newBrowser(c)
		other.header.Set("User-Agent", chrome)
		c.Tickets.Issue(&enforce.Request{HTTP: new(http.Request), ClientIP: b.addr.String()})
		if other.get("/a") == "" || b.get("/a") != "" || b.get("/a") == "" {
			t.Error("it is not for one browser and one request")
		}
		c.Tickets.Issue(&enforce.Request{HTTP: new(http.Request), ClientIP: b.addr.String()})
		time.Sleep(redirectTime)
		if b.get("/a") == "" {
			t.Error("it does not expire")
		}
	})
}

func TestBudgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChecker(DefaultAutomatic, 1)
		// pages returns how many come before the next press.
		pages := func(b *browser, fleet bool) (n int) {
			for before := b.presses; b.presses == before; n++ {
				if fleet {
					b.addr, b.cookies = b.addr.Next(), map[string]string{}
				}
				b.visit(fmt.Sprint("/", n))
			}
			return n - 1
		}
		for range 500 {
			newBrowser(c).get("/only-shown")
		}
		reader := newBrowser(c)
		if automatic, pressed := pages(reader, false), pages(reader, false); automatic != 40 || 1+pressed != 200 || c.RanOut(time.Now()) {
			t.Errorf("%d pages for an address, then %d for a press", automatic, pressed)
		}
		if n := pages(newBrowser(c), true); n != 60 || !c.RanOut(time.Now()) {
			t.Errorf("%d more pages for the site", n)
		}
		time.Sleep(61 * time.Second)
		if ranOut := c.RanOut(time.Now()); ranOut || pages(newBrowser(c), true) != 61 {
			t.Error("the site's budget does not refill by one a second")
		}
	})
}

func TestBadPassGetsThePageAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBrowser(newChecker(0, 1))
		b.visit("/first")
		delete(b.cookies, probeName)
		good := maps.Clone(b.cookies)
		for i := range len(good[passName]) {
			value := []byte(good[passName])
			value[i] ^= 1
			b.cookies[passName] = string(value)
			if b.get("/forged") == "" {
				t.Errorf("a change of byte %d passes", i)
			}
		}
		b.cookies, b.host = maps.Clone(good), "b.test"
		otherSite := b.get("/")
		b.host = "a.test"
		time.Sleep(passLife - time.Second)
		inTime := b.get("/")
		time.Sleep(time.Second)
		if otherSite == "" || inTime != "" || b.get("/") == "" {
			t.Error("a pass does not hold exactly on its site and for a week")
		}
	})
}

// Browsers keep passes for a week, so this one of version 1 must always verify.
func TestSamplePass(t *testing.T) {
	const sample = "AS-HOBZAJQEAAAAAOG1DgNUydFWuZ9bjdZJbN6ODeODXJ4A9fJsEHkj-r-g"
	got := (&Key{1}).verify(sample, "a.test", time.Date(2000, 1, 2, 0, 0, 0, 0, time.UTC))
	if !got.valid || !got.pressed {
		t.Errorf("got %+v", got)
	}
}

func TestPressCountsOnce(t *testing.T) {
	b := newBrowser(newChecker(0, 1))
	b.get("/a")
	b.header.Set("Referer", "https://a.test/a?robots_check=p0")
	b.get("/a?robots_check=p")
	if want := []Outcome{Shown, PassedByClick, Admitted}; !slices.Equal(b.outcomes, want) {
		t.Errorf("got %v, want %v", b.outcomes, want)
	}
}

func TestPrefetchSpendsNothing(t *testing.T) {
	b := newBrowser(newChecker(1, 1))
	b.header.Set("Sec-Purpose", "prefetch;prerender")
	b.get("/a?robots_check=a")
	b.header.Del("Sec-Purpose")
	b.visit("/b")
	if b.presses != 0 || fmt.Sprint(b.siteSaw) != "[/b]" {
		t.Errorf("%d presses, and the site saw %q", b.presses, b.siteSaw)
	}
}

func TestHide(t *testing.T) {
	for cookies, want := range map[string]string{
		`a="1 2"; robots_pass=x; robots_pie=3`:      `[a="1 2"; robots_pie=3] [1]`,
		"robots_probe=a.1; SameSite=Lax; session=1": "[session=1] []",
		"robots_probe=p": "[] [1]",
		"SameSite=Lax":   "[SameSite=Lax] []",
	} {
		header := http.Header{"Cookie": {cookies}}
		new(Answer).Hide(&enforce.Request{HTTP: &http.Request{Header: header}})
		if got := fmt.Sprint(header["Cookie"], header[passedHeader]); got != want {
			t.Errorf("%s: the site sees %s", cookies, got)
		}
	}
}
