package accesslog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

const (
	request  = `"request":{"remote_ip":"192.0.2.1","method":"GET","host":"a.test","uri":"/a?b=\"c\"","headers":{"Accept":["*/*"],"User-Agent":["LampBot/1.0 \"é\""]}},"size":12,"status":200`
	jsonLine = `{"level":"info","ts":1700000000.25,"logger":"http.log.access.log0","msg":"handled request",` + request + `}`
	console  = "2023/11/14 22:13:20.000\t\x1b[34mINFO\x1b[0m\thttp.log.access\thandled request\t{" + request + "}"
	combined = `192.0.2.1 - - [14/Nov/2023:23:13:20 +0100] "GET /a?b=\x22c\x22 HTTP/1.1" 200 12 "-" "LampBot/1.0 \x22\xC3\xA9\x22"`
)

// A reading is an Entry in a form that can be compared.
type reading struct {
	unix                                  int64
	host, addr, request, agent, signature string
	authorized, https                     bool
	bytes                                 int64
	duration                              time.Duration
}

func read(p *Parser, line string) reading {
	e := p.Parse(line)
	if e == nil {
		return reading{}
	}
	return reading{
		max(e.Time.Unix(), 0), e.Host, e.Addr.String(), fmt.Sprint(e.Method, " ", e.Target, " ", e.Status), strings.Join(e.UserAgent, "|"),
		strings.Join(e.SignatureAgent, "|"), e.Authorized, e.HTTPS, e.Bytes, e.Duration,
	}
}

func quoted(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func TestParse(t *testing.T) {
	type change = func(*reading)
	want := reading{unix: 1700000000, host: "a.test", addr: "192.0.2.1", request: `GET /a?b="c" 200`, agent: `LampBot/1.0 "é"`, bytes: 12}
	same, noHost := func(*reading) {}, func(r *reading) { r.host = "" }
	authorized := func(r *reading) { r.authorized = true }
	took := func(r *reading) { r.duration = 250 * time.Millisecond }
	inJSON := func(old, changed string) string { return strings.Replace(jsonLine, old, changed, 1) }
	client := func(words string) string { return strings.Replace(combined, "192.0.2.1 - -", words, 1) }
	var coloured []int
	for _, c := range []byte(console) {
		coloured = append(coloured, int(c))
	}
	for line, change := range map[string]change{
		jsonLine:                    same,
		"\ufeff" + jsonLine + " \t": same,

		inJSON("User-Agent", "user-agent"):                            same,
		inJSON("User-Agent", "Other"):                                 func(r *reading) { r.agent = "" },
		inJSON(`"User-Agent":[`, `"User-Agent":["",`):                 func(r *reading) { r.agent = "|" + r.agent },
		inJSON("Accept", "Signature-Agent"):                           func(r *reading) { r.signature = "*/*" },
		inJSON("Accept", "Authorization"):                             authorized,
		inJSON(`"Accept":["*/*"]`, `"Authorization":[]`):              authorized,
		inJSON(`"Accept":["*/*"]`, `"Authorization":[""]`):            same,
		inJSON(`"host"`, `"tls":{},"host"`):                           func(r *reading) { r.https = true },
		inJSON(`"host"`, `"client_ip":"2001:db8::1","host"`):          func(r *reading) { r.addr = "2001:db8::1" },
		inJSON(`"size"`, `"duration":0.25,"size"`):                    took,
		inJSON(`"size"`, `"duration":250,"size"`):                     took,
		inJSON(`"size"`, `"duration":250000000,"size"`):               took,
		inJSON(`"size"`, `"duration":"250ms","size"`):                 took,
		inJSON(`"status":200`, `"duration":0.25,"status":101`):        func(r *reading) { r.request = `GET /a?b="c" 101` },
		inJSON("1700000000.25", "1700000000250"):                      same,
		inJSON("1700000000.25", `"2023-11-14T23:13:20.000+0100"`):     same,
		inJSON("1700000000.25", `"2023-11-14 22:13:20"`):              same,
		inJSON(`"ts":1700000000.25`, `"when":"2023-11-14T22:13:20Z"`): same,
		inJSON(`"ts"`, `"bytes_read":2000000000,"@t"`):                same,
		inJSON("1700000000.25", `"10:13PM"`):                          func(r *reading) { r.unix = 0 },

		console: same,
		"1.70000000025e+09\tINFO\thttp.log.access\thandled request\t{" + request + "}": same,

		"Nov 14 22:13:20 web caddy[7]: " + jsonLine:                                      same,
		"Nov 14 22:13:20 web caddy[7]: " + strings.ReplaceAll(console, "\t", "        "): same,
		"caddy-1  | 2020-01-01T00:00:00Z " + console:                                     same,

		`{"log":` + quoted(jsonLine+"\n") + `,"stream":"stderr","time":"2020-01-01T00:00:00Z"}`: same,
		`{"log":` + quoted("{"+request+"}") + `,"time":"2023-11-14T22:13:20.1Z"}`:               same,
		`{"log":` + quoted(combined) + `}`:                                                      noHost,
		`{"__REALTIME_TIMESTAMP":"1700000000000001","MESSAGE":` + quoted("{"+request+"}") + `}`: same,
		`{"MESSAGE":` + quoted(coloured) + `}`:                                                  same,

		combined:                noHost,
		combined + ` "-" {0.1}`: noHost,

		strings.ReplaceAll(combined, `\x22`, `\"`):                                              noHost,
		strings.Replace(combined, "14/Nov/2023:23:13:20 +0100", "2023-11-14T23:13:20+01:00", 1): noHost,
		"a.test " + strings.Replace(combined, " 12 ", " - ", 1):                                 func(r *reading) { r.bytes = 0 },
		"a.test " + combined + ` "192.0.2.100" 80 0.250 [web] 10.0.0.1:80 12 0.100`:             took,
		"a.test " + combined + ` rt=0.250`:                                                      took,

		client("a.test 192.0.2.1 - -"):                             same,
		client("a.test 192.0.2.1 - ana"):                           authorized,
		client(`a.test 192.0.2.1 - ""`):                            same,
		client("a.test 192.0.2.1, unknown, 10.0.0.7 - -"):          same,
		client(`a.test 192.0.2.1 "198.51.100.1, 10.0.0.7" - -`):    same,
		client("a.test 192.0.2.1 - - 10.0.0.9:8080"):               same,
		client("a.test 192.0.2.1 - - unix:/run/php.sock"):          same,
		client("192.0.2.1 - - 10.0.0.9:8080"):                      noHost,
		client("192.0.2.1, 10.0.0.7 - -"):                          noHost,
		client("192.0.2.1 10.0.0.7 - -"):                           noHost,
		client("192.0.2.1 a.test -"):                               same,
		client("192.0.2.1 - - a.test"):                             same,
		client("192.0.2.1 - [192.0.2.1] - -"):                      noHost,
		client("a.test 192.0.2.1 - [192.0.2.1, 10.0.0.7] - ana"):   authorized,
		client("10.0.0.1:80 192.0.2.1 - -"):                        func(r *reading) { r.host = "10.0.0.1:80" },
		client("a.test 2001:db8:: - -"):                            func(r *reading) { r.addr = "2001:db8::" },
		client("a.test crawl.example - -"):                         func(r *reading) { r.addr = "invalid IP" },
		client("web-1  | 192.0.2.1 - -"):                           noHost,
		client("\x1b[36mnginx.1 | \x1b[0ma.test 192.0.2.1 - -"):    same,
		client("<134>Jan  2 10:00:00 web nginx[7]: 192.0.2.1 - -"): noHost,
		client("2020-01-01T00:00:00Z 192.0.2.1 - -"):               noHost,
		client("2020-01-01T00:00:00Z stdout F 192.0.2.1 - -"):      noHost,
		client("access.log.1:192.0.2.1 - -"):                       func(r *reading) { r.host, r.addr = "", "invalid IP" },
	} {
		want := want
		change(&want)
		if got := read(new(Parser), line); got != want {
			t.Errorf("%q\n got %+v\nwant %+v", line, got, want)
		}
	}
}

func TestOtherLinesAreNoEntries(t *testing.T) {
	for _, line := range []string{
		"", "hello", "{}", `{"request":7}`, jsonLine[:len(jsonLine)-1], jsonLine + jsonLine, combined[:len(combined)-1],
		strings.Replace(jsonLine, "access", "error", 1),
		`{"name":"http.log.error","err_id":"x",` + request + "}",
		"2023/11/14 22:13:20.000\tERROR\thttp.log.error\toops\t{" + request + "}",
		`{"log":` + quoted(`{"log":`+quoted(jsonLine)+"}") + "}",
		`{"other":` + quoted(combined) + "}",
		`192.0.2.1 - - [14/Nov/2023:23:13:20 +0100] "GET / HTTP/1.1" 200 12`,
		`192.0.2.1 - - [14/Nov/2023:23:13:20 +0100] "\x16\x03 \x01 \xFC" 400 0 "-" "-"`,
		`192.0.2.1 - - [14/Nov/2023:23:13:20 +0100] "SSH-2.0-Go a" 400 0 "-" "-"`,
	} {
		if entry := new(Parser).Parse(line); entry != nil {
			t.Errorf("%s gives %+v", line, entry)
		}
	}
}

func readLines(log string) (lines []string, err error) {
	for block, err := range Blocks(strings.NewReader(log)) {
		if err != nil {
			return lines, err
		}
		lines = slices.AppendSeq(lines, Lines(block))
	}
	return lines, nil
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	io.WriteString(w, text)
	w.Close()
	return b.String()
}

func TestWaysOfSaving(t *testing.T) {
	want := slices.Repeat([]string{jsonLine, combined}, 2000) // several blocks
	log := strings.Join(want, "\n") + "\n"
	encoder, _ := zstd.NewWriter(nil)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	for name, saved := range map[string]string{
		"plain":            log,
		"CRLF":             strings.ReplaceAll(log, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(log, "\n", "\r"),
		"no final newline": log[:len(log)-1],
		"byte order mark":  "\ufeff" + log,
		"UTF-16":           utf16,
		"gzip":             gzipped(log),
		"gzip, joined":     gzipped(log[:999]) + gzipped(log[999:]),
		"zstd":             string(encoder.EncodeAll([]byte(log), nil)),
	} {
		if got, err := readLines(saved); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d lines, %v", name, len(got), err)
		}
	}
}

func TestLongLineIsOneShortLine(t *testing.T) {
	long := strings.Repeat("x", 3*blockSize)
	got, err := readLines("a\n" + long + "\nb\n" + long)
	if clipped := long[:100] + "..."; err != nil || !slices.Equal(got, []string{"a", clipped, "b", clipped}) {
		t.Errorf("got %.120q, %v", got, err)
	}
}

func TestCutOffArchive(t *testing.T) {
	archive := gzipped(strings.Repeat(combined+"\n", 100))
	if _, err := readLines(archive[:len(archive)-20]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(jsonLine + "\r\n" + combined)
	f.Add(console)
	f.Add(`{"log":` + quoted("web-1 | a.test 192.0.2.1, 10.0.0.7 - [::1] "+combined+" rt=0.250") + "}")
	f.Add(gzipped(combined))
	var used Parser
	f.Fuzz(func(t *testing.T, log string) {
		lines, _ := readLines(log)
		for _, line := range lines {
			e := used.Parse(line)
			if strings.ContainsAny(line, "\r\n") || e != nil && (e.Method == "" || e.Target == "" || e.Bytes < 0 || e.Duration < 0) {
				t.Errorf("%q gives %+v", line, e)
			}
			if read(new(Parser), line) != read(&used, line) {
				t.Errorf("%q is read otherwise after other lines", line)
			}
		}
	})
}
