package sitefile

import (
	"net/http"
	"slices"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// A Block is the group that one directive adds to the site's file.
type Block struct {
	Option string // the words of the option, by which it is known through reloads
	List   *enforce.Blocklist
}

// blocks are the groups that a reader gets after the site's file, in the order of their directives.
type blocks struct {
	options []string
	lists   []*enforce.Blocklist
}

func (b *blocks) has(option string) bool { return slices.Contains(b.options, option) }

func (b *blocks) add(block Block) {
	if !b.has(block.Option) {
		b.options, b.lists = append(b.options, block.Option), append(b.lists, block.List)
	}
}

// AddBlock notes the group of a directive that a request that [IsOwn] has come to.
// isBlocked says that the group names the request's client.
func AddBlock(r *http.Request, block Block, isBlocked bool) {
	q := questionOf(r)
	q.blocks.add(block)
	q.isBlocked = q.isBlocked || isBlocked
}

// BlocksBefore returns the groups that a reader gets between the file and the
// group of a block option, and whether the reader gets that group at all.
func (c *Copy) BlocksBefore(option string) (before []*enforce.Blocklist, isPublished bool) {
	i := slices.Index(c.blocks.options, option)
	return c.blocks.lists[:max(i, 0)], i >= 0
}
