package stats

// A URL's pattern keeps what tells its kind, and has a * for what varies:
//
//	/blog/2026/hello                        /blog/*
//	/img/logo.png?v=3                       /*.png
//	/index.php?title=Cat&action=history     /index.php?title=*&action=history
//	/ana/lamp/blame/branch/main/a.go        /*/*/blame/
//
// The last is a starter's rule: no general rule could tell an owner from a view.
// A pattern depends on its URL alone, so tallies can be merged. It holds a
// client's text only where that is a plain word.

import (
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/examples/starters"
)

const (
	maxWord       = 24
	maxParameters = 3
	maxScriptPath = 60

	// maxTarget bounds the work for one request. What tells a URL's kind comes sooner.
	maxTarget = 1024
)

// A URL is what the report reads from a request's target.
type URL struct {
	pattern  string
	isAsset  bool
	starters []starters.Match
}

// ReadURL reads a target as it was sent.
func ReadURL(target string) URL {
	target = target[:min(len(target), maxTarget)]
	path := enforce.PathOf(target)
	if path == "" {
		return URL{pattern: "(not a path)"}
	}
	_, query, _ := strings.Cut(target, "?")
	if target[0] != '/' {
		target = path + "?" + query
	}
	u := URL{isAsset: IsAsset(path), starters: starters.Matches(target)}
	switch view := u.view(); {
	case view != "":
		u.pattern = view
	case u.isAsset:
		u.pattern = "/*." + extensionOf(path)
	default:
		u.pattern = string(appendQuery(appendSection(make([]byte, 0, 128), path), query))
	}
	return u
}

// InStarter reports whether some starter disallows the URL.
func (u *URL) InStarter() bool {
	return slices.ContainsFunc(u.starters, func(m starters.Match) bool { return m.Disallow != "" })
}

// view returns the longest rule of a starter that knows the URL by its path, or "".
func (u *URL) view() (longest string) {
	for _, m := range u.starters {
		isForQuery := strings.ContainsAny(m.Disallow, "=&") || strings.HasPrefix(m.Disallow, "/*?")
		if !isForQuery && len(m.Disallow) > len(longest) {
			longest = m.Disallow
		}
	}
	return longest
}

// appendSection writes the part of the site that a path is in.
func appendSection(pattern []byte, path string) []byte {
	first, rest, _ := strings.Cut(path[1:], "/")
	switch {
	case path == "/" || rest == "" && isWord(first) || isScript(path):
		return append(pattern, path...)
	case isWord(first):
		pattern = append(pattern, path[:1+len(first)]...)
	}
	return append(pattern, "/*"...)
}

// appendQuery writes the first few parameters. Of their values, only an action's tells the kind of page.
func appendQuery(pattern []byte, query string) []byte {
	written := 0
	for parameter := range strings.SplitSeq(query, "&") {
		key, value, hasValue := strings.Cut(parameter, "=")
		if !hasValue || !isWord(key) || strings.HasPrefix(key, "utm_") || written == maxParameters {
			continue
		}
		if key != "action" || !isWord(value) {
			value = "*"
		}
		pattern = append(pattern, "?&"[min(written, 1)])
		pattern = append(pattern, key+"="+value...)
		written++
	}
	return pattern
}

// isScript reports whether a path names a program that serves many pages by their query.
func isScript(path string) bool {
	if len(path) > maxScriptPath || !slices.Contains([]string{"php", "cgi", "pl", "asp", "aspx", "jsp"}, extensionOf(path)) {
		return false
	}
	return !slices.ContainsFunc(strings.Split(path[1:], "/"), func(segment string) bool { return !isWord(segment) })
}

// isWord reports whether text may stand in a pattern. What looks like a title, an id or a secret is no word.
func isWord(text string) bool {
	if len(text) > maxWord {
		return false
	}
	letters, digits, hyphens := 0, 0, 0
	for _, c := range []byte(text) {
		switch {
		case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z':
			letters++
		case '0' <= c && c <= '9':
			digits++
		case c == '-':
			hyphens++
		case c != '_' && c != '.':
			return false
		}
	}
	return letters > 0 && digits <= 1 && hyphens <= 1
}

// IsAsset reports whether a path ends as that of an image, a style, a script or the like.
func IsAsset(path string) bool {
	switch extensionOf(path) {
	case "css", "js", "mjs", "map", "wasm", "png", "jpg", "jpeg", "JPG", "PNG", "gif", "webp", "avif", "svg", "ico",
		"woff", "woff2", "ttf", "otf", "mp3", "mp4", "webm", "ogg", "pdf":
		return true
	}
	return false
}

// extensionOf returns what follows a dot near the end of a path, or "".
func extensionOf(path string) string {
	tail := path[max(len(path)-len(".woff2"), 0):]
	if dot := strings.LastIndexByte(tail, '.'); dot >= 0 {
		return tail[dot+1:]
	}
	return ""
}
