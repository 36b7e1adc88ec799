package agent

import (
	"strings"
	"testing"
)

// BenchmarkIdentify times a header that the memo holds, if it can, and one that is seen for the first time.
func BenchmarkIdentify(b *testing.B) {
	for _, c := range []struct{ name, header string }{
		{"chrome", chrome},
		{"android", android},
		{"iphone", iphone},
		{"firefox", firefox},
		{"web-view", phone("SM-S921B Build/UP1A.231005.007; wv") + " Instagram 300.0"},
		{"googlebot", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
		{"googlebot-phone", phone("Nexus 5X Build/MMB29P") + " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
		{"gptbot", "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)"},
		{"bingbot", "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm) Chrome/116.0.1938.76 Safari/537.36"},
		{"unknown-bot", declaring("AcmeBot")},
		{"curl", "curl/8.5.0"},
		{"16KB-words", strings.Repeat("a ", 8<<10)},
		{"16KB-hyphens", strings.Repeat("a-", 8<<10)},
		{"16KB-stems", strings.Repeat("sc", 8<<10)},
		{"16KB-names", strings.Repeat("Sogou,", 16<<10/6)},
	} {
		b.Run(c.name+"/first", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Reader{}.parse(c.header)
			}
		})
		b.Run(c.name+"/again", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Reader{}.Identify(c.header)
			}
		})
	}
}
