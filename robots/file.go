// Package robots reads robots.txt files and matches URLs against them.
//
// It follows RFC 9309 as Google's parser reads it: common misspellings and a
// missing colon are understood, and "Allow: /x/index.html" also allows "/x/".
// It differs from Google in four ways:
//
//   - Rules and URLs are percent-normalised alike; see [Normalize].
//   - Names are read whole, so "MJ12bot" is not "MJ".
//   - Crawl-delay, Noindex, Content-Signal and other lines that speak to a group
//     end a run of User-agent lines. So a crawler that is only asked to slow
//     down does not share the rules of the next group.
//   - UTF-16 and no-break spaces are read, and so are rules past 500 KiB.
//
// A [File] is immutable and safe for concurrent use. A lookup of an ordinary
// URL does not allocate, and the work of any lookup is limited; see [Group.Match].
package robots

import (
	"errors"
	"iter"
	"slices"

	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

const (
	// Path is where a site publishes its file. No rule applies to it.
	Path = "/robots.txt"

	// Wildcard names the group for crawlers that have none of their own.
	Wildcard = "*"

	// MaxSize is the size in bytes of the largest file that is read.
	MaxSize = 8 << 20
)

// ErrTooLarge refuses a file over [MaxSize]. Such a file is never cut to
// size, because a rule that is cut short matches other URLs.
var ErrTooLarge = errors.New("larger than the limit of 8 MiB")

// ErrTooComplex refuses a file whose names share groups in so many different
// ways that merging each name's groups would copy over [MaxSize] of rules.
var ErrTooComplex = errors.New("too many names are repeated in too many groups: merging them would copy over 8 MiB of rules; list each name in fewer groups")

// A File is a parsed robots.txt. The zero File is empty and allows everything.
type File struct {
	rules   []Rule // in the order of the file
	text    string
	trie    trie       // of the Allow and Disallow rules
	sets    []*ruleSet // as they are written, without the merged ones
	saved   string     // the text as it was given to Parse
	lines   int
	groups  []*Group
	byName  ascii.Map[*Group]
	noindex *noindex // nil if there is no Noindex rule
}

// Parse reads the contents of a robots.txt file. Lines that mean nothing are
// ignored, as crawlers ignore them. It fails only with [ErrTooLarge] or [ErrTooComplex].
func Parse(text string) (*File, error) {
	if len(text) > MaxSize {
		return nil, ErrTooLarge
	}
	decoded, err := syntax.Decode(text)
	if err != nil {
		return nil, err
	}
	f, err := compile(decoded)
	if err != nil {
		return nil, err
	}
	f.saved = text
	return f, nil
}

func (f *File) rule(id ruleID) Rule {
	if id == 0 {
		return Rule{}
	}
	return f.rules[id.index()]
}

// Allowed reports whether the crawler of that name may fetch target, a path
// with its query. The [Wildcard] group applies if no group has the name.
func (f *File) Allowed(name, target string) bool {
	group := f.Group(name)
	if group == nil {
		group = f.Group(Wildcard)
	}
	return group == nil || target == Path || group.Match(target).Effect != Disallow
}

// Group returns the group for exactly that name, in any case, or nil.
func (f *File) Group(name string) *Group { return f.byName.Get(name) }

// Groups yields one group for each name, in the order of the file.
func (f *File) Groups() iter.Seq[*Group] { return slices.Values(f.groups) }

// Sitemaps returns the values of the Sitemap lines.
func (f *File) Sitemaps() []string {
	var urls []string
	for l := range syntax.Lines(f.text) {
		if l.Field == syntax.Sitemap && l.Value != "" {
			urls = append(urls, l.Value)
		}
	}
	return urls
}

// Text returns the file as it was read: without a byte order mark, with
// UTF-16 decoded, and with plain spaces for no-break ones.
func (f *File) Text() string { return f.text }

// NumLines returns the number of lines, which end in LF, CRLF or CR.
func (f *File) NumLines() int { return f.lines }

// NumGroups returns the number of names that have a group.
func (f *File) NumGroups() int { return len(f.groups) }

// NumRules returns the number of Allow, Disallow and Noindex rules.
func (f *File) NumRules() int { return len(f.rules) }

// IsForeign reports whether the text is something other than a robots.txt, such
// as an error message. That is so if it has lines besides comments, and none of
// them has a known field or looks like a rule with a misspelt one.
func (f *File) IsForeign() bool { return syntax.IsForeign(f.text) }

// IsHTML reports whether the text is a web page, such as an error page, and no
// robots.txt. Crawlers skip markup and follow the groups between it, so a text
// with a real group is never taken for a page.
func (f *File) IsHTML() bool { return syntax.IsHTML(f.text) }
