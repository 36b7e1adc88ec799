package stats

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for target, want := range map[string]string{
		"/":                         "/",
		"/robots.txt":               "/robots.txt",
		"/about/":                   "/about/",
		"/a-long-title":             "/*",
		"/2026/03/a/":               "/*",
		"http://a.test/blog/2026/a": "/blog/*",
		"http:opaque":               "(not a path)",
		"/<b>/x?<i>=1":              "/*",
		"/img/logo.png?v=3":         "/*.png",
		"/blog/a?utm_source=x":      "/blog/*",
		"/reset/9f86d0?token=lamp":  "/reset/*?token=*",
		"/9f86d081":                 "/*",
		"/?a=1&b=2&c=3&d=4":         "/?a=*&b=*&c=*",

		"/w/index.php?title=Cat&action=history":          "/w/index.php?title=*&action=history",
		"/index.php?title=Cat&action=%3Cb%3E":            "/index.php?title=*&action=*",
		"/wiki/Special:RecentChangesLinked/Cat":          "/*/Special:",
		"http://a.test/ana/lamp/blame/branch/main/a.css": "/*/*/blame/",
		"/shop/hats?page=2&orderby=price":                "/shop/*?page=*&orderby=*",
		"/" + strings.Repeat("a/", 999) + "x.php?b=c":    "/a/*",
	} {
		equal(t, target, ReadURL(target).pattern, want)
	}
}
