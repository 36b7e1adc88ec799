package robots

import (
	"fmt"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// fieldNames holds the right spellings of the fields that the linter checks.
var fieldNames = [syntax.NumFields]string{
	syntax.UserAgent:     "User-agent",
	syntax.Allow:         "Allow",
	syntax.Disallow:      "Disallow",
	syntax.Noindex:       "Noindex",
	syntax.CrawlDelay:    "Crawl-delay",
	syntax.Sitemap:       "Sitemap",
	syntax.ContentSignal: "Content-Signal",
	syntax.ContentUsage:  "Content-Usage",
}

// checkLine looks at one line by itself.
func (l *linter) checkLine(line syntax.Line) {
	if line.Field == syntax.Blank {
		return
	}
	if isCrowded(line) {
		l.add(check{"several-fields", Mistake}, line.Number,
			"several fields on one line: crawlers take "+quote(line.Value)+" as one value; give each field its own line")
		return
	}
	l.checkField(line)
	if line.Block == 0 && (effectOf(line) != None || line.Field == syntax.CrawlDelay || dialects[line.Field] != nil) {
		l.add(check{"no-group", Mistake}, line.Number, "this stands before any User-agent line, so crawlers ignore it; put \"User-agent: *\" above it")
	}
	switch line.Field {
	case syntax.UserAgent:
		l.checkName(line)
	case syntax.Allow, syntax.Disallow:
		l.checkPattern(line)
	case syntax.Noindex:
		l.add(check{"noindex", Advice}, line.Number, "search engines ignore Noindex lines; send an X-Robots-Tag header, as the noindex option does")
	case syntax.CrawlDelay:
		if _, ok := syntax.ParseDelay(line.Value); !ok {
			l.add(check{"crawl-delay", Mistake}, line.Number, "crawlers ignore the Crawl-delay "+quote(line.Value)+"; write a number of seconds, such as 10 or 0.5")
		}
	case syntax.ContentSignal, syntax.ContentUsage:
		l.checkUsage(line)
	case syntax.Sitemap:
		if !isURL(line.Value) {
			l.add(check{"sitemap", Advice}, line.Number, "crawlers ignore the relative Sitemap "+quote(line.Value)+"; write its full URL, from https://")
		}
	}
}

func isURL(value string) bool {
	return ascii.HasPrefixFold(value, "http://") || ascii.HasPrefixFold(value, "https://")
}

// isCrowded reports whether the line holds a second field.
func isCrowded(line syntax.Line) bool {
	if line.Field == syntax.Unknown || line.Field == syntax.Other {
		return false
	}
	for i := range len(line.Value) {
		if line.Value[i] != ':' {
			continue
		}
		before, after := syntax.TrimSpace(line.Value[:i]), line.Value[i+1:]
		for _, name := range fieldNames {
			start := len(before) - len(name)
			if name == "" || start < 0 || !strings.EqualFold(before[start:], name) {
				continue
			}
			// "/wiki/Sitemap:Help" is a path.
			if start == 0 || syntax.IsSpace(before[start-1]) || after == "" || syntax.IsSpace(after[0]) || after[0] == '/' {
				return true
			}
		}
	}
	return false
}

func (l *linter) checkField(line syntax.Line) {
	field, key := check{"field", Mistake}, strings.ToLower(line.Key)
	switch name := fieldNames[line.Field]; {
	case line.Field == syntax.Unknown && l.isFull(field):
		l.counts[field]++ // To look for the field that was meant takes time.
	case line.Key == "":
		l.add(field, line.Number, "crawlers ignore "+quote(line.Text)+", which has no field; write \"Field: value\", or start it with # as a comment")
	case line.Field == syntax.Other || line.Field == syntax.OtherInGroup:
	case line.Field == syntax.Unknown:
		fix := "remove it, or start it with # as a comment"
		if meant := closest(key, fieldNames[:]); meant != "" {
			fix = "write " + meant
		}
		l.add(field, line.Number, "crawlers ignore the unknown field "+quote(line.Key)+"; "+fix)
	case !strings.EqualFold(key, name) || !strings.Contains(line.Text, ":"):
		l.add(field, line.Number, fmt.Sprintf("%s is misspelt: some crawlers read it as %s, and others ignore it; start the line with \"%[2]s:\"", quote(line.Text), name))
	}
}

func (l *linter) checkPattern(line syntax.Line) {
	switch value := line.Value; {
	case value == "":
	case isURL(value):
		_, rest, _ := strings.Cut(value, "//")
		_, path, _ := strings.Cut(rest, "/")
		l.add(check{"full-url", Mistake}, line.Number, "a full URL matches nothing, as rules are paths; write "+quote("/"+path)+" in the robots.txt of that host")
	case !syntax.IsPath(value):
		fix := "/" + value
		if strings.IndexByte("?&.", value[0]) >= 0 {
			fix = "/*" + value
		}
		l.add(check{"no-slash", Mistake}, line.Number, quote(value)+" has no leading slash, so it matches nothing; write "+quote(fix))
	case strings.Contains(value, " /"):
		l.add(check{"several-paths", Mistake}, line.Number, "crawlers take "+quote(value)+" as one path with a space in it; give each path its own line")
	}
}
