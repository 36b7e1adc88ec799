// Package rules turns the text of sources into what a policy is made of: a
// compiled file, and the names to block.
package rules

import (
	"crypto/sha256"
	"errors"
	"runtime"
	"sync"
	"weak"

	"github.com/caddyrobots/caddy-robots/robots"
)

// These refuse an error page or message that stands where a file should be.
var (
	errHTML    = errors.New("an HTML page, not a robots.txt")
	errForeign = errors.New("not a robots.txt: no line has a known field, or it is not UTF-8")
)

// None is the file with no rules.
var None = new(robots.File)

// compiled holds the files in use by the hash of their text, so that sites
// with the same text share one, and a text that has not changed gives the same pointer.
var compiled sync.Map // of weak.Pointer[robots.File]

// Compiling takes many times a text's size in memory, so large ones take turns.
const largeText = 128 << 10

var parsingLarge sync.Mutex

// Parse compiles the text of a file, URL or list.
func Parse(text string) (*robots.File, error) {
	sum := sha256.Sum256([]byte(text))
	if len(text) > largeText {
		parsingLarge.Lock()
		defer parsingLarge.Unlock()
	}
	if entry, ok := compiled.Load(sum); ok {
		if file := entry.(weak.Pointer[robots.File]).Value(); file != nil {
			return file, nil
		}
	}
	file, err := robots.Parse(text)
	if err != nil {
		return nil, err
	}
	if file.IsHTML() {
		return nil, errHTML
	}
	if file.IsForeign() {
		return nil, errForeign
	}
	entry := weak.Make(file)
	compiled.Store(sum, entry)
	runtime.AddCleanup(file, func(sum [sha256.Size]byte) { compiled.CompareAndDelete(sum, entry) }, sum)
	return file, nil
}
