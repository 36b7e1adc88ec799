package accesslog

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// layouts has the forms of Caddy's time_format option and of nginx. Each may have a fraction of a second.
var layouts = []string{
	"02/Jan/2006:15:04:05 -0700",
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
	"2006/01/02 15:04:05", "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05Z07:00", time.DateTime,
	"02/Jan/2006:15:04:05",
}

// parseTime returns the zero Time for text that is no time.
func parseTime(text string) time.Time {
	if len(text) < len("1700000000") || text[0] < '0' || text[0] > '9' {
		return time.Time{}
	}
	if !strings.Contains(text, ":") {
		seconds, _ := strconv.ParseFloat(text, 64)
		return unixTime(seconds)
	}
	for _, layout := range layouts {
		// A failure allocates, so the separator rules out most layouts first.
		if separator := strings.IndexAny(layout, "/-"); text[separator] != layout[separator] {
			continue
		}
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// unixTime reads seconds, milliseconds, microseconds or nanoseconds. A number
// that would be before 2001 is something else, such as a size.
func unixTime(seconds float64) time.Time {
	for range 3 {
		if seconds > 1e11 {
			seconds /= 1000
		}
	}
	if seconds >= 1e9 && seconds <= 1e11 {
		return time.UnixMilli(int64(seconds * 1000))
	}
	return time.Time{}
}

// lastTime returns the last time among the words of a line's prefix. An earlier one is the collector's.
func lastTime(prefix string) time.Time {
	words := strings.Fields(prefix)
	for i, word := range slices.Backward(words) {
		t := parseTime(word)
		if i+1 < len(words) && strings.ContainsAny(word, "/-") && words[i+1][0] <= '9' {
			if both := parseTime(word + " " + words[i+1]); !both.IsZero() {
				t = both
			}
		}
		if !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}
