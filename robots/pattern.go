package robots

import "strings"

// These stand for "*" and a final "$" in a pattern's key. Normal form escapes
// both bytes, so no URL holds them, and they sort just before every literal.
const (
	star byte = '!' - 2
	end  byte = '!' - 1
)

// A pattern is a rule in the form that the trie is built from. Every URL starts
// with a slash, so a key leaves that out:
//
//	/a%7e        "a~"
//	/*.gif$      star, ".gif", end
//	/a**b%2A*    "a", star, "b*"
//	*/a          star, "/a"; and also "a"
type pattern struct {
	key  string
	rule ruleID
}

// appendPatterns appends the patterns that a rule in normal form stands for.
// A rule that is no path has none. One that starts with a star is rewritten to
// start with "/*", so that both kinds share one pass over the URL.
func appendPatterns(dst []pattern, normal string, rule ruleID) []pattern {
	switch {
	case normal == "":
		return append(dst, pattern{"", rule})
	case normal[0] == '/':
		return append(dst, pattern{normal[1:], rule})
	case normal[0] != star:
		return dst
	case normal[1] == '/':
		return append(dst, pattern{normal, rule}, pattern{normal[2:], rule})
	}
	return append(dst, pattern{normal, rule})
}

// patternsOf returns the patterns for the text of a rule, all with the number 1.
func patternsOf(text string) []pattern {
	normal, _ := normalRule(text)
	return appendPatterns(nil, normal, 1)
}

// normalRule returns the text of a rule in normal form, with star and end, and
// the length by which the rule is ranked.
func normalRule(text string) (normal string, length int) {
	body, anchored := strings.CutSuffix(text, "$")
	if !anchored && !strings.Contains(body, "*") {
		normal = Normalize(body)
		return normal, len(normal)
	}

	buf := make([]byte, 0, 128)
	afterStar := func() bool { return len(buf) > 0 && buf[len(buf)-1] == star }
	length = len(text) - len(body)
	for more := true; more; {
		var literal string
		literal, body, more = strings.Cut(body, "*")
		before := len(buf)
		buf = appendNormal(buf, literal)
		length += len(buf) - before
		if more {
			length++
			if !afterStar() {
				buf = append(buf, star)
			}
		}
	}
	if afterStar() {
		buf = buf[:len(buf)-1] // It matches whatever is left, with or without "$".
	} else if anchored {
		buf = append(buf, end)
	}
	return string(buf), length
}

// indexFolder returns the further pattern that an Allow of an index page
// stands for, or "".
func indexFolder(text string) string {
	folder := text[:strings.LastIndexByte(text, '/')+1]
	if folder == "" || !strings.HasPrefix(text[len(folder):], "index.htm") {
		return ""
	}
	return folder + "$"
}
