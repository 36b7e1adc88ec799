package agent

// traits is a set of things that a word says about the sender.
type traits uint32

const (
	mozilla    traits = 1 << iota // what browsers and their imitators start with
	engine                        // only a browser, or its imitator, has one
	platform                      // an operating system
	handset                       // a device whose maker writes free text into the header
	toolbars                      // a browser whose add-ons do the same
	desktopApp                    // a browser inside an app, which may be called anything
	filler                        // a browser's word that says nothing
	appName                       // a name that ends in -app
	appLibrary                    // the network library of a person's app
	program                       // a person's program that borrows a browser's header
	webView                       // a name that apps add to a browser's header
	compatible                    // the client's name comes next
	mention                       // another client's name comes next
	calledBot                     // reads as a bot's name, even in a browser's header
	generic                       // says what the client is, not which
	crawls                        // says that the client crawls
	collects                      // says that it crawls, if it also gives a contact
	serves                        // says that it is a service, which outweighs both
	notBot                        // has "bot" in it by accident
	distinct                      // a catalogued name that no app, device or add-on shares
	listed                        // one of a Reader's own crawlers

	browserWord = mozilla | engine | platform | handset | filler
)

// has reports whether t has any of those.
func (t traits) has(those traits) bool { return t&those != 0 }

// words gives traits to whole words. A word that is here or in the catalogue
// is not searched for stems.
var words = map[traits]string{
	mozilla: `Mozilla`,
	engine: `AppleWebKit KHTML Gecko Chrome Chromium Safari MobileSafari Firefox Edge Edg EdgA EdgiOS OPR
		CriOS FxiOS Opera Presto Goanna Konqueror Netscape Vivaldi Brave SeaMonkey PaleMoon Waterfox Epiphany
		Midori Falkon Maxthon Silk Ladybird LibWeb Servo NetSurf Dillo OmniWeb iCab Camino Galeon
		Lynx Links Links2 ELinks w3m Emacs-w3m Emacs-W3 Emacs edbrowse Chawan retawq Browsh WebbIE
		Amaya Arachne IBrowse Amiga-AWeb AmigaVoyager NetPositive HotJava Cobalt`,
	engine | desktopApp: `Electron`,
	engine | toolbars:   `MSIE MSPIE Trident`,
	engine | handset: `IEMobile DoCoMo J-PHONE SoftBank WAP MMP Polaris Dolfin Jasmine Blazer Bluevibe
		HbbTV WebTV Espial`,
	platform: `Windows Win95 Win98 WinNT Win32 Macintosh Mac_PowerPC X11 Linux CrOS FreeBSD OpenBSD NetBSD
		SunOS Haiku BeOS AmigaOS`,
	handset: `Android Adr iPhone iPad iPod iOS iPadOS HarmonyOS OpenHarmony KaiOS Tizen webOS Web0S BB10
		BREW Bada PalmOS Series40 Series60 J2ME Kindle SmartTV SMART-TV Nintendo PlayStation PSP Xbox`,
	filler: `Mobile Tablet Version Build NT CE Win64 WOW64 x64 x86 x86_64 i686 amd64 arm ARM64 aarch64 Intel
		PPC Mac OS CPU Ubuntu rv wv U K X en en-US en-GB Touch Profile Configuration CLR NET`,
	appLibrary: `CFNetwork Darwin Dalvik`,
	program: `ms-office MSOffice Office Word Excel PowerPoint OneNote Visio Outlook Outlook-Express Thunderbird
		Betterbird Icedove Postbox Evolution MacAppStore CFNetwork BITS Remoting AutoIt VBA-Web JDownloader`,
	webView: `Instagram FBAN FBAV FB_IAB FBIOS Facebook Messenger Barcelona Threads Twitter TwitterAndroid
		Snapchat Pinterest LinkedIn LinkedInApp Reddit TikTok musical_ly Bytedance WhatsApp Telegram
		Telegram-Android Viber Line KAKAOTALK NAVER Daum MicroMessenger WeChat QQ Weibo DingTalk Zalo Baidu
		baiduboxapp Sogou Yandex YaApp_Android Google GSA Bing BingWeb BingSapphire Yahoo DuckDuckGo Ddg Ecosia
		Qwant Seznam Flipboard Spotify Discord Slack Teams Skype Notion Obsidian Outlook Thunderbird Code
		Cursor Windsurf Trae ChatGPT Claude Perplexity Copilot Gemini Amazon Valve Steam Java Dolphin Puffin
		Whale Focus Avast AVG Samsung Huawei Xiaomi Pixel Nexus`,
	compatible:                   `compatible`,
	mention:                      `like based with not unlike following`,
	calledBot | generic | crawls: `bot robot crawl crawler spider scraper`,
	calledBot | generic:          `fetcher`,
}

// stems gives traits to any other word that holds one of these. A leading <
// or a trailing > ties the stem to that end of a part of the word (see
// isBoundary); a trailing $ lets no letter follow.
var stems = map[traits]string{
	engine:           `browser$ webkit mosaic$`,
	engine | handset: `<midp <cldc <ucweb obigo teleca netfront openwave up.browser`,
	handset:          `symbian <nokia blackberry sonyericsson`,
	program:          `powershell winhttp xmlhttp msxml webdav mirall wkhtmlto`,
	appName:          `-app$`,
	mention:          `-like$ -compatible$`,
	calledBot:        `bot$ crawl$ crawler$ spider$ scraper$ scraping$ fetcher$ nutch$`,
	crawls: `bot> bots$ crawl spider scraper scraping <nutch heritrix harvest <indexer archiver archiving archive-it
		spyder searchengine`,
	collects: `search <seo> <index <archiv backlink sitemap corpus corpora dataset <llm> <gpt siteaudit
		<serp> <keyword <ranking <scrape universit -user$`,
	serves: `uptime <downtime monitor <status <health <ping <probe synthetic watchdog heartbeat <alert <cron>
		preview unfurl <embed oembed opengraph <expand <thumb <proxy <feed> feed$ <feeds feedfetch feedread <rss rss>
		podcast webhook <hook> callback validat <verif linkcheck link-check <ssl> <tls> certificate
		<fedi activitypub mastodon bluesky
		subscriber feedbot rssbot <rss2 podcatcher webcal <calendar <caldav nextcloud owncloud screenshot <favicon
		<pingbot pinger pagespeed lighthouse availability accessibility <a11y <cookie <consent <payment <notif
		<warmer <warmup <preload <prefetch <prerender`,
	notBot: `cubot idbot fossibot certbot <abbot <talbot <cabot <turbot <sabot <irobot switchbot tweetbot`,
}
