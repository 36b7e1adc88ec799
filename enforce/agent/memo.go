package agent

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// A few headers make up most of a site's requests, and nearly all of a flood.
// To parse one costs about as much as all else that the module does for a
// request, so the memo keeps the latest header for each slot of a hash table.
var (
	memo     [4096]atomic.Pointer[memoEntry]
	memoSeed = maphash.MakeSeed()
)

// maxMemoHeader is above the length of real headers, and keeps the memo under 3 MB.
const maxMemoHeader = 512

type memoEntry struct {
	header   string
	crawlers *lexicon // those of the Reader that read it
	identity Identity
}

// Identify reads a User-Agent header. It takes time in proportion to the
// header's length, and does not allocate for one that it has read lately.
func (r Reader) Identify(header string) Identity {
	if len(header) > maxMemoHeader {
		return r.parse(header)
	}
	slot := &memo[maphash.String(memoSeed, header)%uint64(len(memo))]
	entry := slot.Load()
	if entry == nil || entry.header != header || entry.crawlers != r.crawlers {
		header = strings.Clone(header) // It may be a piece of a large text.
		entry = &memoEntry{header, r.crawlers, r.parse(header)}
		slot.Store(entry)
	}
	return entry.identity
}
