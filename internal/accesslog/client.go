package accesslog

import (
	"regexp"
	"slices"
	"strings"
)

// readClient reads what stands before the time in the Combined format. Servers
// add to the usual three words in many ways:
//
//	a.test:443 192.0.2.1 - ana                 Apache's vhost_combined
//	192.0.2.1 a.test ana                       lighttpd
//	192.0.2.1, 10.0.0.7 - "" 10.0.0.9:8080     forwarded addresses, no user, an upstream
//	192.0.2.1 - [192.0.2.1] - ana              older ingress-nginx
func (e *Entry) readClient(text string) {
	var buf [16]string
	words := buf[:min(fields(buf[:], withoutPrefix(text)), len(buf))]
	if len(words) == 0 {
		return
	}
	first := slices.IndexFunc(words, isAddress)
	switch {
	case first < 0 || first > 1 && words[first-1] == "-":
		first = max(min(len(words)-3, 1), 0) // The client is a name, or "-".
	case first == 0 && len(words) > 1 && isAddress(words[1]) && isHost(words[0]) && strings.Contains(words[0], ":"):
		first = 1 // The host is an address too.
	}
	e.Addr = parseAddress(words[first])
	if first > 0 && isHost(words[first-1]) {
		e.Host = words[first-1]
	}

	rest := words[first+1:]
	user := 1
	if len(rest) > 1 && strings.HasPrefix(rest[1], "[") {
		user = 2
	}
	for i, word := range slices.DeleteFunc(rest, isAddress) {
		if i == user {
			e.Authorized = word != "-" && word != `""` && word != `"-"`
		} else if e.Host == "" && strings.Contains(word, ".") && isHost(word) {
			e.Host = word
		}
	}
}

// withoutPrefix drops what Compose, syslog, the journal or Kubernetes puts before a line.
func withoutPrefix(text string) string {
	for _, end := range [...]string{"| ", "stdout F ", "stderr F "} {
		if _, rest, ok := strings.Cut(text, end); ok {
			text = rest
		}
	}
	// An IPv6 address may end in a colon too.
	if tag, rest, ok := strings.Cut(text, ": "); ok && !strings.HasSuffix(tag, ":") {
		return rest
	}
	return text
}

// isAddress also takes any member of a list, where "unknown" may stand for one.
func isAddress(word string) bool {
	return strings.HasSuffix(word, ",") || strings.HasPrefix(word, "unix:") || parseAddress(word).IsValid()
}

func isHost(word string) bool {
	name, port, _ := strings.Cut(word, ":")
	return name != "" && name != "-" && strings.Trim(port, "0123456789") == "" &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_") == ""
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colour.ReplaceAllString(text, "")
}
