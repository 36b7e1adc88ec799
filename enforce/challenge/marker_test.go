package challenge

import (
	"net/url"
	"strings"
	"testing"
)

func TestUnmark(t *testing.T) {
	for sent, want := range map[string]string{
		"/a?robots_check=a":                      "/a",
		"/a?&robots_check=a":                     "/a?",
		"/a?robots_check=p12%3Fx%3D1":            "/a",
		"/a?x=1&robots_check=a&robots_check=p&y": "/a?x=1&y",
	} {
		if got := Unmark(sent); got != want {
			t.Errorf("%s becomes %s", sent, got)
		}
	}
	for _, query := range []string{
		"robots_check=junk", "robots_check=", "no_robots_check=a", "q=robots_check=a", "robots_check=a%3Fx%0D%0ASet-Cookie:%20a",
		"robots_check=a%2F%2Fb.test", "robots_check=a.%2F..%2Fb", "robots_check=ahttp:b.test",
	} {
		if m := markerIn("/a?" + query); m.by != nobody {
			t.Errorf("%s is the marker %+v", query, m)
		}
	}
}

func TestRedirectKeepsAPrefixThatAProxyHasStripped(t *testing.T) {
	for _, target := range []string{"/", "/a/", "/a?", "/a/b:c", "/a//b?x=/1"} {
		seen, _ := url.Parse("https://a.test/wiki" + target)
		if next, err := seen.Parse(relativeURL(target)); err != nil || next.String() != seen.String() {
			t.Errorf("%s leads to %v", seen, next)
		}
	}
}

func FuzzRedirectStaysOnTheSite(f *testing.F) {
	for _, target := range []string{"//b.test/", `/\b.test`, "///b.test?x", "http://b.test//c.test", "x:y?z", "/a?robots_check=p1.%2F%5Cb.test"} {
		f.Add(target)
	}
	f.Fuzz(func(t *testing.T, target string) {
		for _, location := range []string{relativeURL(target), markerIn(target).back} {
			isRelative := location == "" || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "?")
			if !isRelative || strings.ContainsAny(location, "\r\n\t #") {
				t.Errorf("%q leads to %q", target, location)
			}
		}
		if markerIn(Unmark(target)).by != nobody {
			t.Errorf("%q keeps a marker", target)
		}
	})
}
