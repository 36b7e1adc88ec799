package robots

import (
	"fmt"
	"strings"
	"testing"
)

var testNames = Vocabulary{
	Known:     []string{"GPTBot", "Googlebot", "ClaudeBot", "YouBot"},
	Training:  []string{"GPTBot", "ClaudeBot"},
	IsBrowser: func(name string) bool { return strings.EqualFold(name, "Mozilla") },
}

func TestLint(t *testing.T) {
	const all, ban = "User-agent: *\n", "User-agent: B\nDisallow: /"
	const token, trainers = "User-agent: __usage_ai-training\n", "User-agent: GPTBot\nUser-agent: ClaudeBot\n"
	for _, c := range []struct{ text, want, mention string }{
		{"", "", ""},
		{all + "Disallow: /a # b\nAllow: *.css$\nCrawl-delay: 0.5\nHost: a.test\nContent-Signal: ai-train=yes\nSitemap: https://a.test/s", "", ""},
		{all + "Disallow: /wiki/Sitemap:Help", "", ""},
		{"Disallow: /a\n" + all, "1 mistake no-group", "User-agent: *"},
		{all + "Disallow: a/", "2 mistake no-slash", `"/a/"`},
		{all + "Disallow: ?s=", "2 mistake no-slash", `"/*?s="`},
		{all + "Disallow: https://a.test/b", "2 mistake full-url", `"/b"`},
		{all + "Disallow: /a /b", "2 mistake several-paths", ""},
		{all + "Disalow: /a", "2 mistake field", `"Disallow:"`},
		{all + "Disallow /a", "2 mistake field", `"Disallow:"`},
		{all + "Crawl_delay: 1", "2 mistake field", "write Crawl-delay"},
		{all + "Colour: red", "2 mistake field", "unknown"},
		{all + "keep out of here", "2 mistake field", "no field"},
		{"User-agent: * Disallow: /", "1 mistake several-fields", ""},
		{all + "Disallow: /aDisallow: /b", "2 mistake several-fields", ""},
		{"User-agent: Mozilla/5.0 (compatible; X)\nDisallow: /", "1 mistake browser-name", ""},
		{"User-agent: GPTBot, ClaudeBot\nDisallow: /", "1 mistake name", "first name"},
		{"User-agent: *bot\nDisallow: /", "1 mistake name", "names no crawler"},
		{"User-agent: GTPBot\nDisallow: /", "1 advice near-miss", "write GPTBot"},
		{"User-agent: GPTBot ClaudeBot\nUser-agent: Googlebot.\nDisallow: /", "1 mistake name, 2 mistake name", "own User-agent line"},
		{"User-agent: Google bot\nDisallow: /", "1 advice near-miss", "write Googlebot"},
		{"User-agent: ClaudBot\nDisallow: /", "1 advice near-miss", "write ClaudeBot"},
		{"User-agent: ClaudBot\nUser-agent: ClaudeBot\nUser-agent: YoBot\nDisallow: /", "", ""},
		{"User-agent: A\nCrawl-delay: 5\n\nUser-agent: B\nDisallow: /", "2 mistake delay-only", "line 5"},
		{"User-agent: A\nCrawl-delay: 5\nDisallow:\nUser-agent: B\nDisallow: /", "", ""},
		{"User-agent: A\nCrawl-delay: 5\nUser-agent: B\nCrawl-delay: 6", "", ""},
		{all + "Crawl-delay: 5\n" + all + "Disallow: /a", "", ""},
		{all + "Content-Signal: search=yes\nCrawl-delay: 5\n" + ban, "3 mistake delay-only", "line 5"},
		{all + "Sitemap: https://a.test/s\nClean-param: ref\n" + ban, "3 mistake no-rules", "Google merges"},
		{all + "Host: a.test\nUser-agent: A\nLicense: https://a.test/l\n" + ban, "2 mistake no-rules, 4 mistake no-rules", `"License"`},
		{all + "Sitemap: https://a.test/s\n" + ban, "2 mistake no-rules", "this module"},
		{all + "Colour: red\n" + ban, "2 mistake field, 2 mistake no-rules", "this module"},
		{all + "\n# and\n" + ban, "", ""},
		{all + "Disallow:\nSitemap: https://a.test/s\n" + ban, "", ""},
		{all + "Content-Signal: Search=Yes,ai-input = no, use=reference,\nContent-Usage: /a/ search=y;x=1, ai-use=n", "", ""},
		{"Content-Usage: search=y\n" + all, "1 mistake no-group", ""},
		{all + "Content-Signals: search=yes", "2 mistake field", "write Content-Signal"},
		{all + "Content-Signal: train-ai=no", "2 mistake content-signal", "write ai-train"},
		{all + "Content-Signal: serach=no", "2 mistake content-signal", "write search"},
		{all + "Content-Signal: ai-train=n", "2 mistake content-signal", "yes or no"},
		{all + "Content-Signal: use=no", "2 mistake content-signal", "reference"},
		{all + "Content-Signal: search=yes; ai-train=no", "2 mistake content-signal", "cannot read"},
		{all + "Content-Signal: search=yes, search=no", "2 mistake content-signal", "both"},
		{all + "Content-Signal: /a/", "2 mistake content-signal", "cannot read"},
		{all + "Content-Signal: translate=no", "2 advice content-signal", "known keys"},
		{all + "Content-Usage: ai-train=n", "2 mistake content-usage", "write train-ai"},
		{all + "Content-Usage: train-ai=no", "2 mistake content-usage", "y or n"},
		{all + "Content-Usage: Train-AI=n", "2 mistake content-usage", "lower case"},
		{all + "Content-Usage: search=y; train-ai=n", "2 mistake content-usage", "cannot read"},
		{all + "Content-Signal: search=yes, ai-train=no\nAllow: /", "2 advice ai-training", `GPTBot, ClaudeBot; to keep training crawlers out, use the option "block ai-training"`},
		{all + "Content-Usage: / train-ai=n\nAllow: /\nUser-agent: GPTBot\nDisallow: /", "2 advice ai-training", "allow ClaudeBot;"},
		{all + "Content-Usage: train-ai=n\nAllow: /\nUser-agent: GPTBot\nContent-Usage: train-ai=y", "2 advice ai-training", "allow ClaudeBot;"},
		{"User-agent: GPTBot\nContent-Signal: ai-train=no", "2 advice ai-training", "allow GPTBot;"},
		{all + "Content-Signal: ai-train=no\nDisallow: /", "", ""},
		{all + "Content-Usage: /a/ train-ai=n", "", ""},
		{all + "Content-Usage: train-ai=n\nContent-Usage: /a/ train-ai=y", "", ""},
		{all + "Disallow: /admin/\nUser-agent: __USAGE_AI-Training\nDisallow: /essays/", "", ""},
		{token + "Disallow: /", "1 advice ai-training", "allow GPTBot, ClaudeBot;"},
		{token + trainers + "Disallow: /", "", ""},
		{"User-agent: __usage_search\nDisallow: /a", "", ""},
		{"User-agent: usage_ai-training\nUser-agent: __usage_ai_training\nDisallow: /", "1 mistake training-token, 2 mistake training-token", "write __usage_ai-training"},
		{"User-agent: __usage_ai-traning\nUser-agent: __usage: ai-train\nUser-agent: ai-training\nDisallow: /", "1 mistake training-token, 2 mistake training-token, 3 mistake training-token", ""},
		{"User-agent: B\n\n" + token + "Disallow: /a\nDisallow: /b", "4 mistake training-token", `"B" shares`},
		{token + trainers + "User-agent: YouBot\nDisallow: /", "5 advice training-token", `"YouBot" shares`},
		{token + trainers + "User-agent: YouBot\nUser-agent: Googlebot\nDisallow: /", "6 mistake training-token", `"Googlebot" shares`},
		{all + token + "Disallow: /a", "3 mistake training-token", `"*" shares`},
		{all + token + "Allow: /", "", ""},
		{"<br>\n" + ban, "1 mistake html, 1 mistake field", "remove the HTML"},
		{all + "Allow: */a.js\nDisallow: */a.js*", "2 advice never-decides", "line 3"},
		{all + "Allow: */a.js\nDisallow: /*/a.js", "", ""},
		{all + "Disallow: /a\nAllow: /a", "2 advice never-decides", "line 3"},
		{all + "Allow: /a.js\nDisallow: /*.js*", "2 advice never-decides", "line 3"},
		{all + "Allow: /a\nDisallow: /a$", "", ""},
		{all + "Disallow: /robots.txt", "2 advice never-decides", "always allowed"},
		{all + "Disallow: /a\nDisallow: /a", "3 advice repeated", "line 2"},
		{all + "Noindex: /a", "2 advice noindex", ""},
		{"Sitemap: /s.xml", "1 advice sitemap", ""},
		{all + "Crawl-delay: 5s", "2 mistake crawl-delay", ""},
		{all + "Disallow: /admin/\nUser-agent: A\nDisallow: /b", "3 advice replaces-wildcard", "/admin/"},
		{all + "Disallow: /admin/\nUser-agent: A\nDisallow: /\nUser-agent: B\nDisallow:", "", ""},
		{all + "Disallow: /caf\xe9", "2 mistake encoding", "UTF-8"},
		{"# caf\xe9\n" + all, "1 advice encoding", "UTF-8"},
		{"\xff\xfe#\x00", "1 mistake encoding", "UTF-16"},
		{"U\x00s\x00e\x00r\x00", "1 mistake encoding", "UTF-16"},
		{all + "Disallow:\u00a0/a", "2 advice no-break-space", ""},
		{all + strings.Repeat("# 3456789\n", 60_000), "51200 mistake size", "500 KiB"},
		{"<!DOCTYPE html>\n<p>Not found", "1 mistake html", ""},
		{all + strings.Repeat("Noindex: /a\n", 10), "2 advice noindex, 3 advice noindex, 4 advice noindex", "and 7 more"},
	} {
		var got []string
		var messages string
		for _, f := range mustParse(t, c.text).Lint(testNames) {
			got, messages = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Check)), messages+f.Message
		}
		if strings.Join(got, ", ") != c.want || !strings.Contains(messages, c.mention) {
			t.Errorf("%.80q:\n got %q: %s\nwant %q, mentioning %s", c.text, got, messages, c.want, c.mention)
		}
	}
}
