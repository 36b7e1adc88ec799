// Package accesslog reads the access logs of Caddy, nginx and Apache.
package accesslog

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/valyala/fastjson"
)

// Formats names what can be read, for an error message.
const Formats = "Caddy's JSON or console format, or the Combined format of nginx and Apache; " +
	"also inside Docker's or the journal's JSON, or after their prefix; plain, gzip or zstd"

// maxDuration keeps one absurd line from outweighing a whole log.
const maxDuration = time.Hour

// A Unit tells what a whole number in the place of a duration stands for.
type Unit uint8

// The units.
const (
	KnownUnit    Unit = iota // it is no whole number
	Milliseconds             // it is too small to be nanoseconds
	Nanoseconds              // unless a line beside it shows that the log has Milliseconds
)

// AsMilliseconds returns a duration that was taken for Nanoseconds in the other unit.
func AsMilliseconds(d time.Duration) time.Duration {
	return min(d, maxDuration/time.Millisecond) * time.Millisecond
}

// An Entry is one request. Its slices and methods are good until its Parser reads another line.
type Entry struct {
	Time   time.Time // zero if the line has none that can be read
	Host   string    // "" if the format has none
	Method string
	Target string

	UserAgent, SignatureAgent []string // all values of these headers
	Authorized                bool
	HTTPS                     bool // the client came to this server by https

	Addr     netip.Addr // zero if the line has none
	ViaProxy bool       // a proxy has named another client, and the server did not trust it

	Status   int
	Bytes    int64 // of the response body
	Timed    bool  // the line has a Duration
	Duration time.Duration
	Unit     Unit // of the Duration as it was written

	headers *fastjson.Object // in Caddy's formats
}

// Header returns the request's headers, or nil if the format does not record them.
func (e *Entry) Header() http.Header {
	if e.headers == nil {
		return nil
	}
	header := make(http.Header, e.headers.Len())
	e.headers.Visit(func(name []byte, values *fastjson.Value) {
		header[http.CanonicalHeaderKey(string(name))] = appendValues([]string{}, values)
	})
	return header
}

func (e *Entry) setDuration(d time.Duration) {
	// The duration of a WebSocket is how long someone stayed, not what the site worked.
	if d >= 0 && e.Status != http.StatusSwitchingProtocols {
		e.Timed, e.Duration = true, min(d, maxDuration)
	}
}

// parseAddress reads an address that may have a port, brackets, quotes or a comma.
func parseAddress(text string) netip.Addr {
	text = strings.Trim(text, `",()`)
	// A failure to parse allocates, so most other words are ruled out first.
	if !strings.ContainsAny(text, ".:") {
		return netip.Addr{}
	}
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return addr
	}
	withPort, _ := netip.ParseAddrPort(text)
	return withPort.Addr()
}

// A Parser reads lines of any of the formats, so one log may mix them. The
// zero Parser is ready. It is not safe for concurrent use.
type Parser struct {
	json  fastjson.Parser
	entry Entry
}

// Parse returns the request that line tells of, or nil if it tells of none.
// The Entry is used again for the next line.
func (p *Parser) Parse(line string) *Entry {
	if !p.parse(line, true) {
		return nil
	}
	return &p.entry
}

func (p *Parser) parse(line string, mayBeWrapped bool) bool {
	p.entry = Entry{UserAgent: p.entry.UserAgent[:0], SignatureAgent: p.entry.SignatureAgent[:0]}
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) // Joined files have the mark on any line.
	start := strings.IndexByte(line, '{')
	if start < 0 || !strings.HasSuffix(line, "}") {
		return start != 0 && p.entry.readCombined(line)
	}
	object, err := p.json.Parse(line[start:])
	switch {
	case err == nil && object.Exists("request"):
		return p.entry.readCaddy(line[:start], object)
	case start > 0:
		return p.entry.readCombined(line)
	case err == nil && mayBeWrapped:
		return p.parseWrapped(object)
	}
	return false
}

// JournalHint is the cure for the lines of [IsCutByJournal].
const JournalHint = "journalctl leaves out long lines unless it is run with --all"

// IsCutByJournal reports whether a line is what journalctl prints for a message of over 4,096 bytes.
func IsCutByJournal(line string) bool {
	return strings.Contains(line, `"MESSAGE":null`) || strings.Contains(line, `"MESSAGE" : null`)
}

// parseWrapped reads a line inside the JSON of Docker or of journalctl.
func (p *Parser) parseWrapped(wrapper *fastjson.Value) bool {
	line := string(wrapper.GetStringBytes("log")) + string(wrapper.GetStringBytes("MESSAGE"))
	if numbers := wrapper.GetArray("MESSAGE"); numbers != nil { // The journal writes a line that has colours as an array of bytes.
		text := make([]byte, len(numbers))
		for i, number := range numbers {
			text[i] = byte(number.GetInt())
		}
		line = string(text)
	}
	written := string(wrapper.GetStringBytes("time")) + string(wrapper.GetStringBytes("__REALTIME_TIMESTAMP"))
	if !p.parse(line, false) {
		return false
	}
	if p.entry.Time.IsZero() {
		p.entry.Time = parseTime(written)
	}
	return true
}
