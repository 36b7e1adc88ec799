package source

import (
	"context"
	"errors"
	"strings"
	"time"
)

// A text that ends in the middle of one of the old lines gets the longer pause,
// because "Disallow: /" is the start of every rule.
const (
	pauseAtLineEnd = 500 * time.Millisecond
	pauseInLine    = 2 * time.Second
	maxRereads     = 3
)

var errStillSaving = errors.New("each read gives another part of the old text")

// isCutShort reports whether text is only the start of old, as a file is while it is being saved.
func isCutShort(text, old string) bool { return len(text) < len(old) && strings.HasPrefix(old, text) }

// Confirm returns text once it can count: at once, unless it is cut short and
// so must be read again after a pause. A read that differs takes its place.
func Confirm(ctx context.Context, text, old string, read func() (string, error)) (string, error) {
	for rereads := 0; isCutShort(text, old); rereads++ {
		if rereads == maxRereads {
			return "", errStillSaving
		}
		pause := pauseInLine
		if text == "" || strings.ContainsAny(old[len(text)-1:len(text)+1], "\r\n") {
			pause = pauseAtLineEnd
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(pause):
		}
		again, err := read()
		if err != nil || again == text {
			return again, err
		}
		text = again
	}
	return text, nil
}
