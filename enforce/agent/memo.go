package agent

import (
	"cmp"
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// A few headers make up most of a site's requests, and nearly all of a flood.
// To parse one costs about as much as all else that the module does for a
// request, so each slot of these hash tables keeps its latest header. Browsers
// send far more headers than bots do, and need only their hash kept.
var (
	browsers [1 << 17]atomic.Uint64
	memo     [1 << 12]atomic.Pointer[memoEntry]
)

// maxMemoHeader is above the length of real headers, and keeps the memo under 3 MB.
const maxMemoHeader = 512

type memoEntry struct {
	hash     uint64
	identity Identity
}

// Identify reads a User-Agent header. It takes time in proportion to the
// header's length, and does not allocate for one that it has read lately.
func (r Reader) Identify(header string) Identity {
	if len(header) > maxMemoHeader {
		return r.parse(header)
	}
	hash := maphash.String(cmp.Or(r.crawlers, knownTerms()).seed, header)
	browser, slot := &browsers[hash%uint64(len(browsers))], &memo[hash%uint64(len(memo))]
	if browser.Load() == hash {
		return Identity{}
	}
	if entry := slot.Load(); entry != nil && entry.hash == hash {
		return entry.identity
	}
	id := r.parse(strings.Clone(header)) // It may be a piece of a large text.
	if id == (Identity{}) {
		browser.Store(hash)
	} else {
		slot.Store(&memoEntry{hash, id})
	}
	return id
}
