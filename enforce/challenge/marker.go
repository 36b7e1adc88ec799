package challenge

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
)

const markerName = "robots_check"

// maxQuery keeps a marked URL within the 8 KB that proxies accept. A page with a
// longer query, such as a login's callback, is not checked.
const maxQuery = 2500

// A marker is the parameter that the check page sends. Before it is escaped, it
// looks like one of these:
//
//	a           the script adds it to the query
//	a./history  the same, where a proxy has rewritten the URL that the browser shows
//	p417?x=1    the form sends it in place of the query
//
// Anyone can write one, so it can lead to nothing but a redirect. The form's
// number makes each press a new URL; at the same URL a browser would only scroll.
type marker struct {
	by     actor
	isForm bool
	back   string // the relative URL to return to, or ""
}

// An actor is what has made the check page continue.
type actor byte

const (
	nobody actor = 0
	script actor = 'a'
	button actor = 'p'
)

func actorOf(text string) actor {
	if text != "" && (actor(text[0]) == script || actor(text[0]) == button) {
		return actor(text[0])
	}
	return nobody
}

func formMarker(back string) string {
	return string(button) + strconv.Itoa(rand.IntN(1e6)) + back
}

// parseField returns the zero marker for a field of a query that no check page sends.
func parseField(field string) marker {
	escaped, isMarker := strings.CutPrefix(field, markerName+"=")
	value, err := url.QueryUnescape(escaped)
	if !isMarker || err != nil || actorOf(value) == nobody {
		return marker{}
	}
	back := strings.TrimLeft(value[1:], "0123456789")
	if back != "" && !isRelativeURL(back) {
		return marker{}
	}
	return marker{by: actorOf(value), isForm: len(back) < len(value[1:]), back: back}
}

// markerIn returns the last marker of a target or URL.
func markerIn(target string) (last marker) {
	if !strings.Contains(target, markerName) {
		return marker{}
	}
	_, query, _ := strings.Cut(target, "?")
	for field := range strings.SplitSeq(query, "&") {
		if m := parseField(field); m.by != nobody {
			last = m
		}
	}
	return last
}

// Unmark returns a target without its markers.
func Unmark(target string) string {
	if markerIn(target).by == nobody {
		return target
	}
	path, query, _ := strings.Cut(target, "?")
	others := slices.DeleteFunc(strings.Split(query, "&"), func(field string) bool { return parseField(field).by != nobody })
	if len(others) == 0 {
		return path
	}
	return path + "?" + strings.Join(others, "&")
}

// withMarker returns a relative URL that has the query of back, and the script's kind of marker.
func withMarker(back string, by actor) string {
	if query := queryOf(back); query != "" {
		return query + "&" + markerName + "=" + string(by)
	}
	return "?" + markerName + "=" + string(by)
}

// relativeURL returns the shortest URL that leads from target's path to target.
// Only the browser knows the path, as a proxy may have rewritten it.
func relativeURL(target string) string {
	query := queryOf(target)
	if len(query) > len("?") {
		return asASCII(query)
	}
	path := enforce.PathOf(target)
	return asASCII("./" + path[strings.LastIndexByte(path, '/')+1:] + query)
}

// isRelativeURL accepts what relativeURL gives, which cannot leave the site.
func isRelativeURL(text string) bool {
	path, _, _ := strings.Cut(text, "?")
	segment, isSegment := strings.CutPrefix(path, "./")
	return (path == "" || isSegment && !strings.Contains(segment, "/")) && text == asASCII(text)
}

// asASCII escapes the bytes that a form or a Location header would not carry as they are.
func asASCII(text string) string {
	isOdd := func(c rune) bool { return c <= ' ' || c >= 0x7f || c == '#' }
	if !strings.ContainsFunc(text, isOdd) {
		return text
	}
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if isOdd(rune(c)) {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// WithoutQuery returns the relative URL of a target's bare path.
func WithoutQuery(target string) string { return relativeURL(enforce.PathOf(target)) }
