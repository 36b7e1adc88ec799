package agent

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	chatGPT      = "https://chatgpt.com"
	chatGPTNames = "ChatGPT Agent,chatgpt.com,ChatGPT-Agent,Operator,ChatGPT-User"
	stranger     = "https://signer.example"
)

var signedRequests = []struct {
	userAgent      string
	signatureAgent []string
	kind           Kind
	signer         Signer
	names          string
}{
	// These are the forms of the header.
	{chrome, []string{`"https://chatgpt.com"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`sig1="https://chatgpt.com"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`https://chatgpt.com`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`"HTTPS://ChatGPT.com.:443/?a"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`s="https://chatgpt.com/.well-known/http-message-signatures-directory"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`a="https://signer.example", b="https://chatgpt.com"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`"https://signer.example"`, "", `"https://chatgpt.com"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{`g="https://agent.bot.goog"`}, Crawler, "https://agent.bot.goog", "Google-Agent,agent.bot.goog"},

	// Any other path names another signer, and a member with parameters names none.
	{chrome, []string{`s="https://chatgpt.com/u/keys.json?v=1"`}, Crawler, chatGPT + "/u/keys.json", "chatgpt.com"},
	{chrome, []string{`s="https://chatgpt.com";type=cimd`}, Crawler, "", ""},

	// Only the first few members are read.
	{chrome, []string{strings.Repeat(`"https://signer.example", `, maxSigners-1) + `"https://chatgpt.com"`}, Crawler, chatGPT, chatGPTNames},
	{chrome, []string{strings.Repeat(`"https://signer.example", `, maxSigners) + `"https://chatgpt.com"`}, Crawler, stranger, "signer.example"},

	// An unknown signer is named by its host.
	{chrome, []string{`"https://signer.example"`}, Crawler, stranger, "signer.example"},
	{"", []string{`"https://signer.example"`}, Crawler, stranger, "signer.example"},
	{chrome, []string{`"http://signer.example:8080"`}, Crawler, "http://signer.example:8080", "signer.example"},
	{chrome, []string{`"https://chatgpt.com@signer.example"`}, Crawler, stranger, "signer.example"},
	{chrome, []string{`"http://chatgpt.com"`}, Crawler, "http://chatgpt.com", "chatgpt.com"},
	{chrome, []string{`"https://googlebot"`}, Crawler, "https://googlebot", ""},
	{chrome, []string{`"https://[::ffff:192.0.2.1]"`}, Crawler, "https://[::ffff:192.0.2.1]", ""},

	// A User-Agent that says what it is keeps that kind.
	{"curl/8.5.0", []string{`"https://signer.example"`}, Tool, stranger, "curl,signer.example"},
	{"AcmeUptime/1.0", []string{`"https://signer.example"`}, Service, stranger, "AcmeUptime,signer.example"},
	{declaring("GPTBot"), []string{`"https://chatgpt.com"`}, Crawler, chatGPT, "GPTBot," + chatGPTNames},
	{declaring("UptimeRobot"), []string{`"https://you.com"`}, Service, "https://you.com", "UptimeRobot,YouBot,you.com"},
	{"python-httpx/0.28", []string{`"https://you.com"`}, Crawler, "https://you.com", "YouBot,you.com,python-httpx"},

	// A header that cannot be read names no one, but no person sent it.
	{chrome, []string{`"https://signer.example`}, Crawler, "", ""},
	{chrome, []string{`("https://signer.example"), ?1, 5, :YQ==:`}, Crawler, "", ""},
	{chrome, []string{`"https://*"`}, Crawler, "", ""},
	{chrome, []string{`"https://a%C3%A9.example"`}, Crawler, "", ""},
	{chrome, []string{"\"https://\u202e.example\""}, Crawler, "", ""},
	{chrome, []string{`"https://<b>.example"`}, Crawler, "", ""},
	{chrome, []string{`"https://` + strings.Repeat("a.", 200) + `example"`}, Crawler, "", ""},
	{chrome, []string{strings.Repeat(`"https://signer.example", `, 100) + "a"}, Crawler, "", ""},

	// An empty header counts as none.
	{chrome, []string{"", " "}, Person, "", ""},
}

func TestSignatureAgent(t *testing.T) {
	for _, c := range signedRequests {
		id := Reader{}.IdentifyHeaders([]string{c.userAgent}, c.signatureAgent)
		if id.Kind != c.kind || id.Signer != c.signer || strings.Join(id.Names(), ",") != c.names {
			t.Errorf("%.60q: got %v %q %q, want %v %q %s", c.signatureAgent, id.Kind, id.Signer, id.Names(), c.kind, c.signer, c.names)
		}
	}
}

func TestSignedAgentsAreAIClients(t *testing.T) {
	for _, signer := range []string{chatGPT, "https://api.manus.im", "https://www.browserbase.com", "https://a1.keydirectory.signer.eu-west-1.on.aws"} {
		id := Reader{}.IdentifyHeaders([]string{chrome}, []string{`"` + signer + `"`})
		if id.Client == nil || !id.Client.Purpose.IsAI() {
			t.Errorf("%s: got %+v", signer, id.Client)
		}
	}
	if next := (Reader{}).IdentifyHeaders([]string{chrome}, nil); next != (Identity{}) {
		t.Errorf("the same browser without the header is a %v", next.Kind)
	}
}

func TestWithSigner(t *testing.T) {
	first := Reader{}.WithSigner("Lantern", stranger)
	second := first.WithSigner("Checkly", stranger).WithSigner("Quartz", chatGPT)
	for _, c := range []struct {
		reader       Reader
		origin, name string
		kind         Kind
	}{
		{first, stranger, "Lantern", Crawler},
		{first, chatGPT, "ChatGPT Agent", Crawler},
		{second, stranger, "Checkly", Service},
		{second, chatGPT, "Quartz", Crawler},
	} {
		id := c.reader.IdentifyHeaders([]string{chrome}, []string{`"` + c.origin + `"`})
		if id.Name() != c.name || id.Kind != c.kind {
			t.Errorf("%s: got %v %s, want %v %s", c.origin, id.Kind, id.Name(), c.kind, c.name)
		}
	}
}

func TestParseSigner(t *testing.T) {
	for location, want := range map[string]Signer{
		"https://A.example:443/":                  "https://a.example",
		"https://a.example/x/../%6Beys%2f1?v=2#f": "https://a.example/keys%2F1",
		"https://a.example/é<":                    "https://a.example/%C3%A9%3C",
		"https://a.example" + wellKnownDirectory:  "https://a.example",
		"http://a.example:80":                     "http://a.example",
		"https://a.example:":                      "https://a.example",
		"https://a.example:80":                    "https://a.example:80",
		"http://127.0.0.1:8080":                   "http://127.0.0.1:8080",
		"https://[::1]:443":                       "https://[::1]",
		"a.example":                               "",
		"ftp://a.example":                         "",
		"https://":                                "",
		"https://..":                              "",
		"https://é.example":                       "",
		"https://[::1%25eth0]":                    "",
	} {
		got, err := ParseSigner(location)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", location, got, err)
		}
	}
}

func FuzzSignatureAgent(f *testing.F) {
	for _, c := range signedRequests {
		f.Add(strings.Join(c.signatureAgent, ", "))
	}
	for _, otherType := range []string{`%"a%c3%a9"`, `%"%`, `@1700000000`, `@`, `a=(1.5 b);c=:YQ==:`, `-`} {
		f.Add(otherType)
	}
	plainURL := regexp.MustCompile(`^(https?://[-\w.:\[\]]{1,259}(/[!-~]+)?)?$`)
	f.Fuzz(func(t *testing.T, header string) {
		id := Reader{}.IdentifyHeaders([]string{chrome}, []string{header})
		if (id.Kind == Person) != isBlank(header) {
			t.Errorf("got a %v", id.Kind)
		}
		again, _ := ParseSigner(string(id.Signer))
		if !plainURL.MatchString(string(id.Signer)) || again != id.Signer {
			t.Errorf("the signer is %q", id.Signer)
		}
		isForeign := func(name string) bool {
			return !strings.Contains(name, ".") || !strings.Contains(string(id.Signer), name)
		}
		if id.Client == nil && slices.ContainsFunc(id.Names(), isForeign) {
			t.Errorf("%q are not the signer's host", id.Names())
		}
	})
}
