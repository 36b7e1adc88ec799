package agent

import (
	"slices"
	"strings"
	"testing"
)

const (
	blink   = " AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0"
	chrome  = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink + " Safari/537.36"
	android = "Mozilla/5.0 (Linux; Android 10; K)" + blink + " Mobile Safari/537.36"
	iphone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1"
	firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0"
)

func phone(model string) string {
	return "Mozilla/5.0 (Linux; Android 14; " + model + ")" + blink + " Mobile Safari/537.36"
}

func declaring(name string) string {
	return "Mozilla/5.0 (compatible; " + name + "/1.0; +https://example.com/about)"
}

var people = []string{
	chrome, android, iphone, firefox,
	"Mozilla/5.0",
	phone("CUBOT_X30"), phone("Power Bot Build/UP1A.231005.008"), phone("Acme_Spider/2"), phone("Yeti"),
	phone("008"), phone("moto g(7) Spider"), phone("A1 Build/www.robot-rom.example"),
	android + " Instagram 300.0 Android (33/13; 420dpi; CUBOT; Power Bot; en_US)",
	android + " [FB_IAB/FB4A;FBAV/450.0;FBDV/M bot 60]",
	android + " (Ecosia android@120.0.1)",
	iphone + " [Pinterest/iOS]", iphone + " WhatsApp/2.24", iphone + " Daum/6.9", iphone + " Yandex/24.1",
	iphone + " Tweetbot/6.0", iphone + " SpiderSolitaire/3.1", iphone + " fuboTV/5.0",
	chrome + " Code/1.104.0 Electron/37.3.1", chrome + " Acmebot/5.6 Electron/28.2", android + " Acme/4.1 FOSSiBOT F102",
	chrome + " Notion/4.2", chrome + " Java/21", chrome + " NVDA/2025.1",
	"Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 5.1; Trident/4.0; Acmebot; http://toolbar.example/)",
	"Mozilla/5.0 (compatible; Konqueror/4.5; Linux) KHTML/4.5.5 (like Gecko)",
	"Mozilla/5.0 (compatible; SchoolImage; Windows NT 10.0)" + blink,
	"Mozilla/5.0 (PlayStation 5 8.20)",
	"Mozilla/4.7 [en] (WinNT; I)",
	"Acme Spider M5/1.0 Java/1.0 Profile/MIDP-2.1 Configuration/CLDC-1.1",
	"Acme Browser/2.0 (https://www.acmebrowser.example)",
	"Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1 OpenSSL/3.0.2", "w3m/0.5.3+git20230121",
	"VMS_Mosaic/4.2 (Motif; OpenVMS V8.3) libwww/2.12_Mosaic", "X_Mosaic/2.7",
	chrome + " Acme.TV-2021 Compatible (ACME, OS3, wireless)",
	chrome + " Referrer: https://spider.example/bots/crawl.html", chrome + " https://www.research.example/page",
	firefox + " (https://a.example/)", chrome + " com.acme.reader/release",
	iphone + " Diffbot-app/3.1", chrome + " AcmeBot-App/1.0", phone("model: Yeti"),
}

var others = []struct {
	header string
	kind   Kind
	names  string // separated by commas
}{
	{"", Tool, ""},
	{"curl/8.5.0", Tool, "curl"},
	{"Acme/1.0 okhttp/4.12", Tool, "Acme,okhttp"},
	{"CertbotACMEClient/2.9.0 (certbot; Ubuntu 24.04)", Tool, "CertbotACMEClient"},
	{"Acme\tTool/1.0", Tool, "Acme,Tool"},
	{"botocore/1.34", Tool, "botocore"},
	{"Spider Solitaire/3 CFNetwork/1490 Darwin/23.2", Tool, "Spider Solitaire"},
	{"Yandex/24 CFNetwork/1490 Darwin/23.2", Tool, ""},
	{declaring("Acme"), Tool, "Acme"},
	{declaring("Miniflux"), Tool, "Miniflux"},
	{chrome + " AcmeFetcher/1.0", Tool, "AcmeFetcher"},
	{chrome + " Acme/1.0 (+https://acme.example)", Tool, "Acme"},

	{"Forum/2.1 (https://spider.research.example)", Tool, "Forum"},
	{"Forum/2.1 (https://a.example/search/)", Tool, "Forum"},
	{"Forum/2.1 (admin@crawler.example)", Tool, "Forum"},
	{"Diffbot-app/3.1", Tool, "Diffbot-app"},
	{"tidy_bot (wiki:en; User:Example) Pywikibot/9.6 requests/2.32", Tool, "tidy_bot,Pywikibot"},

	{"AcmeBot/1.0 (12 subscribers)", Service, "AcmeBot"},
	{"Nextcloud Talk Crawler", Service, "Nextcloud Talk Crawler"},
	{"Diffbot-Webhooks/1.0", Service, "Diffbot-Webhooks"},
	{declaring("Zoombot"), Service, "ZoomBot"},
	{"Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)", Service, "UptimeRobot"},
	{"Stripe/1.0 (+https://stripe.com/docs/webhooks)", Service, "Stripe"},
	{"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)", Service, "Slackbot-LinkExpanding,Slackbot"},
	{"RenovateBot/39.1.0 (https://github.com/renovatebot/renovate)", Service, "RenovateBot"},
	{"http.rb/5.1 (Mastodon/4.2; +https://bots.example/) Bot", Service, "Mastodon"},
	{iphone + " facebookexternalhit/1.1 Facebot Twitterbot/1.0", Service, "facebookexternalhit,Facebot,Twitterbot"},
	{declaring("AcmeUptimeBot"), Service, "AcmeUptimeBot"},

	{"CloudflareNovelCrawler/1.0", Crawler, "CloudflareNovelCrawler"},
	{declaring("Diffbot-User"), Crawler, "Diffbot-User"},
	{declaring("Googlebot"), Crawler, "Googlebot"},
	{declaring("GOOGLEBOT-image"), Crawler, "Googlebot-Image,Googlebot"},
	{declaring("SemrushBot-XY"), Crawler, "SemrushBot-XY,SemrushBot"},
	{declaring("YandexImages"), Crawler, "YandexImages,Yandex"},
	{declaring("YandexNovelBot"), Crawler, "YandexNovelBot,Yandex"},
	{"Mozilla/5.0 (compatible; YandexNovel/1.0; +http://yandex.com/bots)", Crawler, "YandexNovel,Yandex"},
	{declaring("YandexMobileBot"), Crawler, "YandexMobileBot,Yandex"},
	{declaring("Amzn-SearchBot"), Crawler, "Amzn-SearchBot,Googlebot,bingbot,msnbot"},
	{"ZoomBot (Linkbot 1.0 http://suite.example/bot.html)", Crawler, "ZoomBot,Linkbot"},
	{chrome + " Agent-NovaAct/0.9", Crawler, "Agent-NovaAct,NovaAct"},
	{firefox + " (compatible; img2downloader; +https://a.example/)", Crawler, "img2downloader,img2dataset"},
	{"Friendly_Crawler/2.0", Crawler, "Friendly_Crawler,FriendlyCrawler"},
	{"Mozilla/5.0 (X11; Linux; reader:Moreover; http://a.example/robot) Gecko/2010 Firefox/3.0", Crawler, "Moreover"},
	{"Mozilla/5.0 (X11; compatible; name: Acme; +http://a.example/robot)", Crawler, "name,Acme"},
	{android + " +https://sitebulb.com", Crawler, "Sitebulb"},
	{"Acme/1.0 (crawler@acme.example)", Crawler, "Acme"},
	{declaring("Yahoo! Slurp"), Crawler, "Yahoo! Slurp,Slurp"},
	{declaring("008"), Crawler, "008"},
	{declaring("BarnOwlBot"), Crawler, "BarnOwlBot"},
	{phone("Nexus 5X Build/MMB29P") + " (compatible; bingbot/2.0)", Crawler, "bingbot,msnbot"},
	{phone("Pixel 2; Storebot-Google/1.0"), Crawler, "Storebot-Google"},
	{iphone + " (Applebot/0.1)", Crawler, "Applebot,Googlebot"},
	{android + "; Bytespider", Crawler, "Bytespider"},
	{chrome + " Electron/28.2 GPTBot/1.2", Crawler, "GPTBot"},
	{android + " AcmeBot", Crawler, "AcmeBot"},
	{"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GoogleOther)", Crawler, "GoogleOther"},
	{"Mozilla/5.0 AppleWebKit/537.36; compatible; ChatGPT-User/1.0; +https://openai.com/bot", Crawler, "ChatGPT-User"},
	{"meta-externalagent/1.1", Crawler, "Meta-ExternalAgent"},
	{"Quartz Page Spider/4.0", Crawler, "Quartz Page Spider"},
	{"Sogou Web Spider 4.0", Crawler, "Sogou web spider"},
	{"acmebot_2.6.3 (acme-crawler+ops@acme.example)", Crawler, "acmebot"},
	{"Acme/1.0 (+https://acme.example/bot.html)", Crawler, "Acme"},
	{"python-requests/2.32 AcmeBot/1.0", Crawler, "AcmeBot"},
	{"Mozilla/5.0 (compatible; MothBot/1.0; like Googlebot)", Crawler, "MothBot"},
	{"MothBot/1.0 (compatible with Googlebot; based on Nutch; bingbot-like)", Crawler, "MothBot"},
}

func TestPeople(t *testing.T) {
	for _, header := range people {
		if id := (Reader{}).Identify(header); id.Kind != Person {
			t.Errorf("%s: got %v %q", header, id.Kind, id.Names())
		}
	}
}

func TestOthers(t *testing.T) {
	for _, c := range others {
		if id := (Reader{}).Identify(c.header); id.Kind != c.kind || strings.Join(id.Names(), ",") != c.names {
			t.Errorf("%s: got %v %q, want %v %s", c.header, id.Kind, id.Names(), c.kind, c.names)
		}
	}
}

func TestProgramsThatSayMozilla(t *testing.T) {
	const explorer = "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0"
	for _, header := range []string{
		"Mozilla/5.0",
		"Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.26100; de-DE) PowerShell/7.4.1",
		"Mozilla/4.0 (compatible; Win32; WinHttp.WinHttpRequest.5)",
		"Mozilla/5.0 (Android) Nextcloud-android/3.30.0",
		"Mozilla/5.0 (Linux) AcmeSync/2.1",
		explorer + "; ms-office)", explorer + "; MSOffice 16)", explorer + "; Microsoft Outlook 16.0.1)",
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Thunderbird/128.3",
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/538.1 (KHTML, like Gecko) QuiteRSS/0.19 Safari/538.1",
		chrome + " AcmeUptime/1.0", chrome + " PostmanRuntime/7.36", explorer + "; MSXML 6.0)",
		"Mozilla/4.0 (compatible; MSIE 6.0; MS Web Services Client Protocol 4.0.30319.42000)",
		"Safari/20621.1 CFNetwork/3826.500 Darwin/24.4.0",
	} {
		for _, values := range [][]string{{header}, {header, header}} {
			if id := (Reader{}).IdentifyHeaders(values, nil); id != (Identity{IsProgram: true}) {
				t.Errorf("%q: got %+v", values, id)
			}
		}
	}
	for _, header := range []string{
		chrome, android, iphone, firefox, explorer + "; InfoPath.3; OfficeLiveConnector.1.5)", iphone + " Outlook-iOS-Android/1.0",
		chrome + " Code/1.104.0 Electron/37.3.1", chrome + " Java/21", "Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1", "Links (2.29; Darwin 24.1)",
		phone("Office Tab 10"), phone("Smart Monitor M8"), iphone + " AcmeHealth/3.1", android + " Feedly/90", "Lynx/2.2 libwww/2.14",
		chrome + " MicroMessenger/6.2 embeddisk", chrome + " Insomnia/10.2 Electron/33.2",
	} {
		if id := (Reader{}).Identify(header); id != (Identity{}) {
			t.Errorf("%s: got %+v", header, id)
		}
	}
}

func TestNamed(t *testing.T) {
	for name, want := range map[string]string{
		"ExampleBot":     "ExampleBot: ExampleBot",
		"applebot":       "Applebot: applebot Googlebot",
		"bingbot-test":   "bingbot: bingbot-test bingbot msnbot",
		"curl":           "curl: curl",
		"YandexNovelBot": "Yandex: YandexNovelBot Yandex",
		"bingbot-app":    "bingbot-app: bingbot-app",
	} {
		id := Named(name)
		if got := id.Name() + ": " + strings.Join(id.Names(), " "); got != want || id.Kind != Crawler {
			t.Errorf("Named(%q) = %v %s, want %s", name, id.Kind, got, want)
		}
	}
}

func TestOwnCrawlers(t *testing.T) {
	r, err := NewReader("Lantern", "Quartz Reader", "Wget", "UptimeRobot")
	if err != nil {
		t.Fatal(err)
	}
	for header, want := range map[string]Kind{
		"lantern/1.0":              Crawler,
		"Lantern-Images":           Crawler,
		chrome + " Lantern/1.0":    Crawler,
		android + " Quartz Reader": Crawler,
		"Wget/1.21":                Crawler,
		declaring("UptimeRobot"):   Crawler,
		"Quartz/1.0":               Tool,
		"Acme (like Lantern)":      Tool,
		phone("Lantern"):           Person,
	} {
		if got := r.Identify(header).Kind; got != want {
			t.Errorf("%s: got %v, want %v", header, got, want)
		}
	}
	for _, name := range []string{
		"", " ", "*", "Mozilla", "chrome", "Mobile Safari", "Instagram", "Code", "like", "Acme/1.0", "Acme;Bot", "https://acme.example",
	} {
		if _, err := NewReader(name); err == nil {
			t.Errorf("NewReader(%q) succeeded", name)
		}
	}
}

func TestRepeatedUserAgent(t *testing.T) {
	for _, header := range people {
		for _, values := range [][]string{{header, header}, {"", header}, {header, "AcmeProxy/1.0"}, {header + ", " + header}} {
			if id := (Reader{}).IdentifyHeaders(values, nil); id.Kind != Person {
				t.Errorf("%q: got %v %q", values, id.Kind, id.Names())
			}
		}
	}
	for _, cover := range []string{"", " ", chrome, "curl/8.5.0", "Acme (like"} {
		for _, values := range [][]string{{cover, "GPTBot/1.2"}, {"GPTBot/1.2", cover}} {
			if id := (Reader{}).IdentifyHeaders(values, nil); id.Kind != Crawler || id.Name() != "GPTBot" {
				t.Errorf("%q: got %v %q", values, id.Kind, id.Names())
			}
		}
	}
	if id := (Reader{}).IdentifyHeaders(nil, nil); id.Kind != Tool {
		t.Errorf("no header: got %v", id.Kind)
	}
}

// isCatalogued reports whether name is a client's name or one of its fallbacks.
func isCatalogued(name string) bool {
	return slices.ContainsFunc(catalogue().clients, func(c *Client) bool { return c.Name == name || slices.Contains(c.Fallback, name) })
}

func FuzzIdentify(f *testing.F) {
	for _, header := range people {
		f.Add(header)
	}
	for _, c := range others {
		f.Add(c.header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		id := Reader{}.Identify(header)
		if id != (Reader{}).parse(header) || id != (Reader{}).Identify(header) {
			t.Error("the memo and the parser disagree")
		}
		if id.Kind == Person && id != (Identity{IsProgram: id.IsProgram}) {
			t.Errorf("a person has names %q or a client", id.Names())
		}
		if id.Client != nil && id.Kind != id.Client.Purpose.Kind() {
			t.Errorf("%s is a %v", id.Client.Name, id.Kind)
		}
		for i, name := range id.Names() {
			if name == "" || strings.ContainsAny(name, "/()[;,:*+@<") || !strings.Contains(header, name) && !isCatalogued(name) {
				t.Errorf("%q is not a name from the header or the catalogue", name)
			}
			if slices.Contains(id.Names()[:i], name) || traitsOf(name).has(browserWord) && !strings.Contains(name, " ") {
				t.Errorf("%q is repeated or a browser's word", name)
			}
		}
		if !strings.ContainsAny(header, "()[]{}") && (Reader{}).Identify("GPTBot/1.0 ("+header+")").Kind != Crawler {
			t.Error("a comment hides a crawler")
		}
		_, _ = NewReader(header) // It must not panic.
	})
}
