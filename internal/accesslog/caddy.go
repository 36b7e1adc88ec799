package accesslog

import (
	"bytes"
	"strings"
	"time"

	"github.com/valyala/fastjson"
)

// accessLogger tells access entries from error and debug entries, which
// describe the same request again.
const accessLogger = "http.log.access"

// readCaddy reads an object, and what stands before it: the prefix of a journal
// or of Compose, and in the console format the time, level, logger and message.
func (e *Entry) readCaddy(prefix string, line *fastjson.Value) bool {
	if !isAccessEntry(prefix, line) {
		return false
	}
	e.readRequest(line.GetObject("request"))
	e.Status = line.GetInt("status")
	e.Bytes = min(max(line.GetInt64("size"), 0), 1<<48)
	// The duration of a stream of events is how long someone stayed.
	if !bytes.HasPrefix(line.GetStringBytes("resp_headers", "Content-Type", "0"), []byte("text/event-stream")) {
		e.readDuration(line.Get("duration"))
	}
	e.Time = timeIn(line)
	if e.Time.IsZero() {
		e.Time = lastTime(withoutColours(prefix))
	}
	return e.Method != "" && e.Target != ""
}

func isAccessEntry(prefix string, line *fastjson.Value) bool {
	if logger := line.GetStringBytes("logger"); logger != nil {
		return bytes.HasPrefix(logger, []byte(accessLogger))
	}
	if strings.Contains(prefix, accessLogger) {
		return true
	}
	// The logger's key can be renamed, so other entries are also known by their fields.
	return !strings.Contains(prefix, "http.log.") && !strings.Contains(prefix, "http.handlers.") &&
		!line.Exists("err_id") && !line.Exists("upstream")
}

func (e *Entry) readRequest(request *fastjson.Object) {
	var client, peer []byte
	request.Visit(func(key []byte, value *fastjson.Value) {
		switch string(key) {
		case "host":
			e.Host = string(value.GetStringBytes())
		case "method":
			e.Method = string(value.GetStringBytes())
		case "uri":
			e.Target = string(value.GetStringBytes())
		case "tls":
			e.HTTPS = true
		case "client_ip":
			client = value.GetStringBytes()
		case "remote_ip", "remote_addr":
			peer = value.GetStringBytes()
		case "headers":
			e.headers = value.GetObject()
			e.headers.Visit(e.readHeader)
		}
	})
	e.ViaProxy = e.ViaProxy && bytes.Equal(client, peer)
	if len(client) == 0 {
		client = peer
	}
	e.Addr = parseAddress(string(client))
}

func (e *Entry) readHeader(name []byte, values *fastjson.Value) {
	switch {
	case isHeader(name, "User-Agent"):
		e.UserAgent = appendValues(e.UserAgent, values)
	case isHeader(name, "Signature-Agent"):
		e.SignatureAgent = appendValues(e.SignatureAgent, values)
	case isHeader(name, "X-Forwarded-For"):
		e.ViaProxy = true
	case isHeader(name, "Authorization"):
		// Before it wrote REDACTED, Caddy hid a credential as an empty list.
		sent := appendValues(nil, values)
		e.Authorized = len(sent) == 0 || sent[0] != ""
	}
}

func isHeader(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

// appendValues reads a list of strings, or the one string that a filter leaves in its place.
func appendValues(to []string, values *fastjson.Value) []string {
	if values.Type() == fastjson.TypeString {
		return append(to, string(values.GetStringBytes()))
	}
	for _, value := range values.GetArray() {
		to = append(to, string(value.GetStringBytes()))
	}
	return to
}

// readDuration knows the forms of the duration_format option. Seconds have a
// fraction. A whole number is nanoseconds, or milliseconds if it is too small for that.
func (e *Entry) readDuration(value *fastjson.Value) {
	const leastNanoseconds = 5000
	switch {
	case value == nil:
	case value.Type() == fastjson.TypeString:
		if d, err := time.ParseDuration(string(value.GetStringBytes())); err == nil {
			e.setDuration(d)
		}
	case value.GetInt64() >= leastNanoseconds:
		e.setDuration(time.Duration(value.GetInt64()))
		e.Unit = Nanoseconds
	case value.GetInt64() > 0:
		e.setDuration(time.Duration(value.GetInt64()) * time.Millisecond)
		e.Unit = Milliseconds
	case value.Type() == fastjson.TypeNumber:
		e.setDuration(secondsToDuration(value.GetFloat64()))
	}
}

func secondsToDuration(seconds float64) time.Duration {
	return time.Duration(min(seconds, maxDuration.Seconds()) * float64(time.Second))
}

// timeIn returns an entry's time. The time_key option can give it any name.
func timeIn(line *fastjson.Value) time.Time {
	t := timeOf(line.Get("ts"))
	if !t.IsZero() {
		return t
	}
	line.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		switch string(key) {
		case "size", "bytes_read", "duration", "user_id":
		default:
			if t.IsZero() {
				t = timeOf(value)
			}
		}
	})
	return t
}

func timeOf(value *fastjson.Value) time.Time {
	if text := value.GetStringBytes(); text != nil {
		return parseTime(string(text))
	}
	return unixTime(value.GetFloat64())
}
