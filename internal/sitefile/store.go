package sitefile

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/caddyrobots/caddy-robots/robots"
)

// Clients can invent hosts, so all that those can cost has a bound. The usual
// forms of the hosts that the configuration names are outside it.
const (
	// The first copies stay for as long as they are used. Later ones are dropped
	// whenever there are too many of them, so a flood pushes out only itself.
	maxLasting   = 30_000
	maxTemporary = 3000

	idleWhenFull = 2 * maxPause
	idleLimit    = 7 * 24 * time.Hour

	maxText   = 16 << 20 // of the distinct files
	maxPauses = maxLasting
)

var errNoRoom = errors.New("the files of all hosts together are over the limit of 16 MiB")

// A Store holds the copies of every site's own file. It outlives reloads.
type Store struct {
	entries sync.Map // of *entry, by key.hash; a request takes no lock to find its copy
	open    sync.Map // of *fetch, by host; each has one at most, as a file that hangs keeps a PHP worker
	pauses  *lru.Cache[pauseKey, pause]

	// A sweep counts these anew.
	mu                 sync.Mutex
	lasting, temporary int
	files              map[*robots.File]bool
	text               int // the size of those files
	swept              time.Time
}

// An entry is the place of one key's copy.
type entry struct {
	key       key
	temporary bool
	copy      atomic.Pointer[Copy]
	readAt    atomic.Pointer[time.Time] // when a client with this key last read the file; nil if none has
}

func (e *entry) wasReadSince(t time.Time) bool {
	readAt := e.readAt.Load()
	return readAt != nil && readAt.After(t)
}

// NewStore returns a Store that has no copies.
func NewStore() *Store {
	pauses, _ := lru.New[pauseKey, pause](maxPauses) // Only a size of zero makes it fail.
	return &Store{pauses: pauses, files: map[*robots.File]bool{}}
}

func (s *Store) find(k key) *entry {
	found, _ := s.entries.Load(k.hash())
	e, _ := found.(*entry)
	return e
}

func (s *Store) all(yield func(*entry) bool) {
	s.entries.Range(func(_, e any) bool { return yield(e.(*entry)) })
}

// add returns the key's entry, which has an empty copy if it is new.
func (s *Store) add(k key, c *Caller) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.find(k); e != nil {
		return e
	}
	if s.temporary >= maxTemporary || c.Time.Sub(s.swept) > time.Minute {
		s.sweep(c.Time)
	}
	k.origin.Host, k.port = strings.Clone(k.origin.Host), strings.Clone(k.port) // This lets go of the rest of the header.
	empty := &Copy{URL: k.url(c.HTTP.Header), Audience: k.audience, Proxied: k.proxied, tried: c.Time, usual: k.isUsual()}
	empty.named = c.Named && empty.usual
	e := &entry{key: k, temporary: s.lasting >= maxLasting}
	e.copy.Store(empty)
	s.entries.Store(k.hash(), e)
	s.count(e)
	return e
}

// count needs the lock.
func (s *Store) count(e *entry) {
	switch known := e.copy.Load(); {
	case known.named:
	case e.temporary:
		s.temporary++
		s.countFile(known.Value)
	default:
		s.lasting++
		s.countFile(known.Value)
	}
}

// countFile needs the lock. The file may be nil.
func (s *Store) countFile(file *robots.File) {
	if file != nil && !s.files[file] {
		s.files[file] = true
		s.text += len(file.Text())
	}
}

// sweep drops the copies that are idle or too many, and counts the rest. It needs the lock.
func (s *Store) sweep(now time.Time) {
	isFull, tooMany := s.lasting >= maxLasting || s.text > maxText/2, s.temporary >= maxTemporary
	s.swept, s.lasting, s.temporary, s.text = now, 0, 0, 0
	clear(s.files)
	for e := range s.all {
		known := e.copy.Load()
		idle := now.Sub(known.tried)
		if idle > idleLimit || !known.named && (isFull && idle > idleWhenFull || tooMany && e.temporary) {
			s.entries.Delete(e.key.hash())
		} else {
			s.count(e)
		}
	}
}

// makeRoom counts the file of a host that the configuration does not name,
// unless all such files would then be over limit.
func (s *Store) makeRoom(file *robots.File, limit int, now time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	fits := func() bool { return s.files[file] || s.text+len(file.Text()) <= limit }
	if !fits() && now.Sub(s.swept) >= time.Second {
		s.sweep(now)
	}
	if !fits() {
		return errNoRoom
	}
	s.countFile(file)
	return nil
}
