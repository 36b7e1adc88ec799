package robots

// Two kinds of line say how content may be used. Both are a list of preferences
// after an optional path:
//
//	Content-Signal: /blog/ search=yes, ai-train=no     (Cloudflare's)
//	Content-Usage: /blog/ search=y, train-ai=n         (the IETF's aipref drafts)
//
// They differ just enough to be mixed up, and a reader skips what it does not know.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// A dialect is the vocabulary of one of the two fields.
type dialect struct {
	training string   // the key for training AI models
	keys     []string // all that take yes or no
	yes, no  string
	use      []string // the values of the key "use", if it has that key

	// strict is set for an RFC 9651 dictionary. That has parameters, and one
	// capital letter or stray space makes all of it void.
	strict bool
}

var dialects = [syntax.NumFields]*dialect{
	syntax.ContentSignal: {
		training: "ai-train", keys: []string{"search", "ai-input", "ai-train"}, yes: "yes", no: "no",
		use: []string{"immediate", "reference", "full"},
	},
	syntax.ContentUsage: {training: "train-ai", keys: []string{"search", "ai-use", "train-ai"}, yes: "y", no: "n", strict: true},
}

// checkUsage looks at a Content-Signal or Content-Usage line.
func (l *linter) checkUsage(line syntax.Line) {
	d, name := dialects[line.Field], strings.ToLower(fieldNames[line.Field])
	path, list := cutPath(line.Value)
	if !d.strict {
		list = strings.TrimSuffix(strings.ToLower(list), ",")
	}
	stated := map[string]string{}
	for item := range strings.SplitSeq(list, ",") {
		key, value, problem := d.read(syntax.TrimSpace(item))
		switch {
		case problem != "":
			l.add(check{name, Mistake}, line.Number, problem)
			if key == "" {
				return
			}
		case key == "use" && d.use != nil:
		case !slices.Contains(d.keys, key):
			// The vocabularies are still growing, so this may be a new key.
			l.add(check{name, Advice}, line.Number, fmt.Sprintf("crawlers may not know %s; the known keys are %s", quote(key), strings.Join(d.keys, ", ")))
		case stated[key] != "" && stated[key] != value:
			l.add(check{name, Mistake}, line.Number, fmt.Sprintf("this line says both %s and %s to %s; remove one", d.yes, d.no, key))
		default:
			stated[key] = value
		}
	}
	switch {
	case stated[d.training] == d.yes:
		l.noteStance(line, stance{allows: true})
	case stated[d.training] == d.no && strings.Trim(path, "/*") == "":
		l.noteStance(line, stance{refusedOn: line.Number})
	}
}

// cutPath splits the value of a line into its path, if any, and its preferences.
func cutPath(value string) (path, list string) {
	if !strings.HasPrefix(value, "/") {
		return "", value
	}
	i := strings.IndexAny(value, " \t")
	if i < 0 {
		return value, ""
	}
	return value[:i], syntax.TrimSpace(value[i:])
}

// read returns the key and value of one preference, or what is wrong with it.
// The key is empty if the item cannot be read at all.
func (d *dialect) read(item string) (key, value, problem string) {
	preference, parameters := item, ""
	if d.strict {
		preference, parameters, _ = strings.Cut(item, ";")
	}
	key, value, ok := strings.Cut(preference, "=")
	if !d.strict {
		key, value = syntax.TrimSpace(key), syntax.TrimSpace(value)
	}
	hidden, _, _ := strings.Cut(syntax.TrimSpace(parameters), "=")
	if !ok || !syntax.IsKey(key) || strings.ContainsAny(value, "= \t") || slices.Contains(d.keys, hidden) {
		return "", "", fmt.Sprintf("crawlers cannot read %s; write a list in this form, in lower case: \"search=%s, %s=%s\"", quote(item), d.yes, d.training, d.no)
	}
	return key, value, d.problemWith(key, value)
}

// problemWith says what is wrong with a key or its value, or returns "".
func (d *dialect) problemWith(key, value string) string {
	values := []string{d.yes, d.no}
	switch {
	case key == "use" && d.use != nil:
		values = d.use
	case !slices.Contains(d.keys, key):
		meant := closest(key, d.keys)
		if strings.Contains(key, "train") {
			meant = d.training
		}
		if meant == "" {
			return ""
		}
		return fmt.Sprintf("crawlers ignore the key %s in this field; write %s", quote(key), meant)
	}
	if slices.Contains(values, value) {
		return ""
	}
	return fmt.Sprintf("crawlers ignore the value %s of %s; write %s", quote(value), key, strings.Join(values, " or "))
}
