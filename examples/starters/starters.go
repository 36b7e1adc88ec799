// Package starters has a robots.txt to start from for some common apps. These
// files are all that the module knows of any app's URLs.
//
// A file's first line names its app. A comment line such as "#   /*load.php"
// is a pattern by which the app is recognised.
package starters

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/caddyrobots/caddy-robots/robots"
)

//go:embed *.txt
var files embed.FS

// General is the name of the starter that is for no one app.
const General = "general"

// A Starter is one file.
type Starter struct {
	Name  string   // such as "mediawiki"
	App   string   // such as "MediaWiki"
	Text  string   // the whole file
	Rules []string // its Allow and Disallow lines

	signPatterns []string
	group, signs *robots.Group
}

// All returns the starters, in the order of their names.
var All = sync.OnceValue(func() (all []*Starter) {
	entries, _ := files.ReadDir(".") // Embedded files can always be read.
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		all = append(all, parse(strings.TrimSuffix(entry.Name(), ".txt"), string(text)))
	}
	return all
})

func parse(name, text string) *Starter {
	s := &Starter{Name: name, Text: text}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if app, ok := strings.CutPrefix(line, "# A robots.txt for "); ok {
			s.App = strings.TrimSuffix(app, ".")
		} else if strings.HasPrefix(line, "#   /") {
			s.signPatterns = append(s.signPatterns, strings.TrimLeft(line, "# "))
		} else if strings.HasPrefix(line, "Allow:") || strings.HasPrefix(line, "Disallow:") {
			s.Rules = append(s.Rules, line)
		}
	}
	s.group, s.signs = groupOf(text), disallowing(s.signPatterns)
	return s
}

func groupOf(text string) *robots.Group {
	file, _ := robots.Parse(text) // Only size makes it fail.
	return file.Group(robots.Wildcard)
}

func disallowing(patterns []string) *robots.Group {
	return groupOf("User-agent: *\nDisallow: " + strings.Join(patterns, "\nDisallow: "))
}

// A Match is what one starter says of a URL.
type Match struct {
	*Starter
	Disallow string // the pattern that disallows the URL, or ""
	IsSign   bool   // the URL shows that the site runs this app
}

// anyPattern rules out most URLs with one lookup.
var anyPattern = sync.OnceValue(func() *robots.Group {
	var patterns []string
	for _, s := range All() {
		patterns = append(patterns, s.signPatterns...)
		for rule := range s.group.Rules() {
			if rule.Effect == robots.Disallow {
				patterns = append(patterns, rule.Pattern)
			}
		}
	}
	slices.Sort(patterns)
	return disallowing(slices.Compact(patterns))
})

// Matches returns what the starters say of a path with its query. It leaves out those that say nothing.
func Matches(target string) (matches []Match) {
	if anyPattern().Match(target).Effect == robots.None {
		return nil
	}
	for _, s := range All() {
		m := Match{Starter: s, IsSign: s.signs.Match(target).Effect != robots.None}
		if rule := s.group.Match(target); rule.Effect == robots.Disallow {
			m.Disallow = rule.Pattern
		}
		if m.IsSign || m.Disallow != "" {
			matches = append(matches, m)
		}
	}
	return matches
}
