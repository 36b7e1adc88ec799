package enforce

import (
	"fmt"
	"testing"
)

// BenchmarkDecide times the usual decisions on a file that also names many other bots.
func BenchmarkDecide(b *testing.B) {
	text := "User-agent: *\nDisallow: /private/\n\nUser-agent: GPTBot\n"
	for i := range 166 {
		text += fmt.Sprintf("User-agent: Other%cBot%d\n", 'a'+i%26, i)
	}
	policy := Policy{File: mustParse(b, text+"Disallow: /")}
	for name, r := range map[string]*Attempt{
		"allowed":            get(googlebot, "/a/b"),
		"denied-by-name":     get("GPTBot/1.2", "/a/b"),
		"denied-by-wildcard": get(googlebot, "/private/a"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				policy.Decide(r)
			}
		})
	}
}
