package challenge

import (
	"cmp"
	"html"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
)

func newChecker(automatic int, secret byte) *Checker {
	return &Checker{Automatic: automatic, Page: DefaultPage(), Key: func() *Key { return &Key{secret} }, Budgets: pace.NewTable(), Tickets: NewTickets()}
}

// A browser sends each request to the next of its servers. It stands in for the
// page's script, which the tests in integration run in real browsers.
type browser struct {
	servers  []*Checker
	host     string
	addr     netip.Addr
	header   http.Header
	cookies  map[string]string
	drops    string // the cookies whose names start with it; "-" for none
	noScript bool

	sent, presses int
	last          http.Header // of the last answer
	siteSaw       []string    // each request's target, cookies and Referer
	outcomes      []Outcome
}

func newBrowser(servers ...*Checker) *browser {
	return &browser{
		servers: servers, host: "a.test", addr: netip.MustParseAddr("192.0.2.1"), cookies: map[string]string{}, drops: "-",
		header: http.Header{"Sec-Fetch-Dest": {"document"}, "Sec-Fetch-Mode": {"navigate"}, "Sec-Fetch-Site": {"none"}},
	}
}

// get follows redirects, and returns the check page, or "" for the site's.
func (b *browser) get(target string) string {
	header := b.header.Clone()
	for name, value := range b.cookies {
		header.Add("Cookie", name+"="+value)
	}
	server := b.servers[b.sent%len(b.servers)]
	v := &enforce.Request{HTTP: &http.Request{Header: header}, Origin: enforce.Origin{Host: b.host}, Target: target, ClientIP: b.addr.String(), Time: time.Now()}
	answer, w := server.Admit(v, Disallowed), httptest.NewRecorder()
	if answer.Outcome == Unchecked {
		answer = server.Show(v, Disallowed)
	}
	b.sent++
	b.outcomes, b.last = append(b.outcomes, answer.Outcome), w.Header()
	answer.SetCookies(w.Header())
	for _, line := range w.Header()["Set-Cookie"] {
		if cookie, _ := http.ParseSetCookie(line); !strings.HasPrefix(cookie.Name, b.drops) {
			b.cookies[cookie.Name] = cookie.Value
		}
	}
	if !answer.Responds() {
		answer.Hide(v)
		b.siteSaw = append(b.siteSaw, target+header.Get("Cookie")+header.Get("Referer"))
		return ""
	}
	answer.Respond(w)
	if w.Code != http.StatusFound {
		return cmp.Or(w.Body.String(), "nothing")
	}
	if w.Header().Get("Referrer-Policy") == "no-referrer" {
		b.header.Del("Referer")
	}
	here, _ := url.Parse(target)
	next, _ := here.Parse(w.Header().Get("Location"))
	return b.get(next.RequestURI())
}

var fieldPattern = regexp.MustCompile(`name="robots_check" value="(.*?)"`)

func isAutomatic(page string) bool { return strings.Contains(page, " data-automatic>") }

// next returns what the check page at target asks for.
func (b *browser) next(target, page string) string {
	if b.noScript {
		path, _, _ := strings.Cut(target, "?")
		b.header.Set("Referer", "https://a.test"+target)
		return path + "?robots_check=" + url.QueryEscape(html.UnescapeString(fieldPattern.FindStringSubmatch(page)[1]))
	}
	by := button
	if isAutomatic(page) {
		by = script
	}
	return enforce.PathOf(target) + withMarker(target, by)
}

// visit does what a person does, and gives up where one would.
func (b *browser) visit(target string) {
	page := b.get(target)
	for tries := 0; page != "" && tries < 5; tries++ {
		if b.noScript || !isAutomatic(page) {
			b.presses++
		}
		page = b.get(b.next(target, page))
	}
}
