package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/robots"
)

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Error(err)
	}
}

func replace(t *testing.T, path, text string) {
	write(t, path+".new", text)
	if err := os.Rename(path+".new", path); err != nil {
		t.Error(err)
	}
}

// The clock is the test's, so these pauses are exact however busy the machine is.
func TestFetchWaitsForTheWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "robots.txt")
		file := newFile(path)
		if _, err := file.Fetch(t.Context()); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}

		write(t, path, "")
		go func() {
			time.Sleep(1510 * time.Millisecond)
			write(t, path, "Disallow: /")
			time.Sleep(410 * time.Millisecond)
			write(t, path, "Disallow: /private/\n")
		}()
		if text, err := file.Fetch(t.Context()); text != "Disallow: /private/\n" {
			t.Errorf("got %q, %v", text, err)
		}
		if _, err := file.Fetch(t.Context()); !errors.Is(err, errUnchanged) {
			t.Errorf("got %v", err)
		}

		write(t, path, "")
		if text, err := file.Fetch(t.Context()); text != "" || err != nil {
			t.Errorf("a file that stays empty gives %q, %v", text, err)
		}
	})
}

// The poll alone must keep the documented time, as some saves raise no event.
func TestChangeAppliesInTime(t *testing.T) {
	// A watcher that is opened under a test's clock would stop that clock.
	opened := filepath.Join(t.TempDir(), "opened")
	write(t, opened, "")
	file, keepOpen := newFile(opened), newAlarm()
	file.look()
	keepOpen.watch(file)
	defer keepOpen.stop()

	dir := t.TempDir() // Removing it raises events, which must come after that clock has ended.
	synctest.Test(t, func(t *testing.T) {
		link := filepath.Join(dir, "robots.txt")
		feed := NewFeed(newFile(link), textFormat)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go feed.Follow(ctx, quiet, 0, time.Hour)
		for _, text := range []string{"one", "two"} {
			synctest.Wait()
			write(t, filepath.Join(dir, text), text)
			if err := errors.Join(os.Symlink(text, link+".new"), os.Rename(link+".new", link)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(1600 * time.Millisecond)
			if feed.Value() != text {
				t.Errorf("after 1.6 s the value is %q, not %q", feed.Value(), text)
			}
		}
	})
}

func TestEditThatKeepsSizeAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "robots.txt")
		file := newFile(path)
		for _, want := range []string{"one", "two"} {
			write(t, path, want)
			if err := os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
				t.Fatal(err)
			}
			if text, err := file.Fetch(t.Context()); text != want {
				t.Errorf("got %q, %v", text, err)
			}
			time.Sleep(rereadEvery)
		}
	})
}

func TestUnusableFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		large := filepath.Join(dir, "large")
		write(t, large, strings.Repeat("#", robots.MaxSize+1))
		for path, want := range map[string]error{dir: errNotRegular, large: robots.ErrTooLarge} {
			if _, err := newFile(path).Fetch(t.Context()); !errors.Is(err, want) {
				t.Errorf("%s: got %v", path, err)
			}
		}
	})
}

func TestAlarmRingsForEachSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robots.txt")
	write(t, path, "first")
	file, alarm := newFile(path), newAlarm()
	for i := range 6 {
		file.look()
		alarm.watch(file)
		for silent := false; !silent; {
			select {
			case <-alarm.rings:
			case <-time.After(20 * time.Millisecond):
				silent = true
			}
		}
		save := replace
		if i%3 == 0 {
			save = write
		}
		save(t, path, strings.Repeat("x", i+1))
		select {
		case <-alarm.rings:
		case <-time.After(10 * time.Second):
			t.Fatalf("no ring for save %d", i)
		}
	}
	alarm.stop()
	if watcher.events != nil {
		t.Error("the watcher outlives its last alarm")
	}
}

func TestFollowersShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robots.txt")
	write(t, path, "first")
	format, loaded := *textFormat, make(chan string, 10)
	format.Warn = func(_ *zap.Logger, text string) { loaded <- text }
	feed := NewFeed(newFile(path), &format)

	// This is a reload: the new follower starts, and then the old one ends.
	var followers sync.WaitGroup
	oldCtx, endOld := context.WithCancel(t.Context())
	newCtx, endNew := context.WithCancel(t.Context())
	followers.Go(func() { feed.Follow(oldCtx, quiet, 0, time.Hour) })
	followers.Go(func() { feed.Follow(newCtx, quiet, 0, time.Hour) })
	first := <-loaded
	endOld()
	write(t, path, "second")
	if second := <-loaded; first != "first" || second != "second" {
		t.Errorf("loaded %q and %q", first, second)
	}
	endNew()
	followers.Wait()
	if watcher.events != nil || len(watcher.alarms) > 0 {
		t.Error("the watcher outlives its followers")
	}
}
