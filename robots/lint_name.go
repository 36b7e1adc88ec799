package robots

import (
	"fmt"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

func (l *linter) checkName(line syntax.Line) {
	name := Name(line.Value)
	switch {
	case name == "":
		l.add(check{"name", Mistake}, line.Number, quote(line.Value)+" names no crawler, so none follows this line; write a name, or * alone for all")
		return
	case l.names.IsBrowser != nil && l.names.IsBrowser(name):
		l.add(check{"browser-name", Mistake}, line.Number, "only browsers send "+quote(name)+", so no crawler follows this line and it applies to no one; name the crawler itself, or remove it")
	case strings.HasPrefix(syntax.TrimSpace(line.Value[len(name):]), ","):
		l.add(check{"name", Mistake}, line.Number, "crawlers read only the first name of "+quote(line.Value)+"; give each its own User-agent line")
	}

	group := l.file.Group(name)
	if l.firstLine[group.index] == 0 {
		l.firstLine[group.index] = line.Number
		l.checkSpelling(group, line)
	}
}

// maxSpellChecks limits how many names are compared with the known ones, as a
// file is checked each time that it is loaded.
const maxSpellChecks = 10_000

func (l *linter) checkSpelling(group *Group, line syntax.Line) {
	name := group.name
	if group.index >= maxSpellChecks || l.known.has(name) || isToken(group) {
		return
	}
	if isSlipForToken(line.Value) {
		l.add(check{"training-token", Mistake}, line.Number, "no one takes "+quote(line.Value)+" as a statement on AI training; write "+syntax.TrainingToken)
		return
	}
	cut := GoogleName(name)
	if cut != name && l.known.has(cut) && (ascii.HasPrefixFold(cut, "google") || l.known.has(syntax.TrimSpace(name[len(cut):]))) {
		l.add(check{"name", Mistake}, line.Number, fmt.Sprintf("Google reads %s as %s, and others as a name that no crawler has; give each exact name its own User-agent line", quote(name), cut))
	} else if meant, ok := l.known.nearMiss(name); ok && l.file.Group(meant) == nil {
		l.add(check{"near-miss", Advice}, line.Number, fmt.Sprintf("%s does not follow the group %s; if you mean it, write %[1]s", meant, quote(name)))
	}
}
