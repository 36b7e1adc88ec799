package enforce

import (
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Blocklist is a group that bans some names from everything. It stands
// after a policy's file, and is merged with it as any other group would be.
type Blocklist struct {
	file            *robots.File
	refusesTraining bool
}

// trainingGroup stands apart, as the token is no client's name.
const (
	trainingGroup      = "# Added by the server's block option: do not train AI models on this site\nUser-agent: " + syntax.TrainingToken + "\nDisallow: /\n"
	trainingGroupLines = 3
)

// NewBlocklist returns the group for names, or nil if there are none. It takes
// as many as fit in a file. One of them may be [syntax.TrainingToken].
func NewBlocklist(names []string) *Blocklist {
	if len(names) == 0 {
		return nil
	}
	const heading, ban = "# Added by the server's block option\n", "Disallow: /\n"
	b, seen := &Blocklist{file: new(robots.File)}, ascii.Map[bool]{}
	var lines strings.Builder
	for _, name := range names {
		switch line := "User-agent: " + name + "\n"; {
		case ascii.EqualFold(name, syntax.TrainingToken):
			b.refusesTraining = true
		case !seen.Get(name) && len(heading)+lines.Len()+len(line)+len(ban) <= robots.MaxSize:
			seen.Set(name, true)
			lines.WriteString(line)
		}
	}
	if lines.Len() > 0 {
		b.file, _ = robots.Parse(heading + lines.String() + ban) // Only size makes it fail.
	}
	return b
}

// Names reports whether the group names a client. A nil Blocklist names none.
func (b *Blocklist) Names(id *agent.Identity) bool {
	return b != nil && slices.ContainsFunc(id.Names(), func(name string) bool { return b.file.Group(name) != nil })
}

// Len returns the number of names. A nil Blocklist has none.
func (b *Blocklist) Len() int {
	if b == nil {
		return 0
	}
	return b.file.NumGroups()
}

// After returns a decoded robots.txt with the blocklist below it. What the text
// itself says to the training token is left to stand. A nil Blocklist adds nothing.
func (b *Blocklist) After(text string) string {
	if b == nil {
		return text
	}
	var isOpen, hasToken bool // A group is open until it has an Allow or Disallow.
	for line := range syntax.Lines(text) {
		switch line.Field {
		case syntax.UserAgent:
			isOpen = true
			hasToken = hasToken || ascii.EqualFold(robots.Name(line.Value), syntax.TrainingToken)
		case syntax.Allow, syntax.Disallow:
			isOpen = false
		}
	}
	added := b.file.Text()
	if b.refusesTraining && !hasToken {
		added = join(added, "", trainingGroup)
	}
	if isOpen {
		// This forbids nothing, but keeps Google from adding the blocked names to the last group.
		return join(text, "Disallow:", added)
	}
	return join(text, "", added)
}

// join puts one line between two texts, unless one of them is empty.
func join(above, between, below string) string {
	if above == "" || below == "" {
		return above + below
	}
	return strings.TrimSuffix(above, "\n") + "\n" + between + "\n" + below
}

// banLine returns the line that the blocklist's rule has in the published
// text. One line stands between each part of that text and the next.
func (p *Policy) banLine() int {
	lines := p.Block.file.NumLines()
	if p.File.Text() != "" {
		lines += p.File.NumLines() + 1
	}
	for _, earlier := range p.Before {
		if earlier.Len() > 0 {
			lines += earlier.file.NumLines() + 1
		}
	}
	refusesTraining := func(b *Blocklist) bool { return b != nil && b.refusesTraining }
	if slices.ContainsFunc(p.Before, refusesTraining) && p.File.Group(syntax.TrainingToken) == nil {
		lines += trainingGroupLines + 1
	}
	return lines
}
