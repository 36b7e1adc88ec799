package verify

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// The client chooses what a signature covers, so these limits bound the work.
// They hold for all signatures of a request together.
const (
	maxRead  = 32 << 10 // bytes
	maxParts = 200      // of structured headers, which are slow to parse; a signature has about 15
)

// A message gives the components of a request that a signature can cover
// (RFC 9421, section 2). Its methods return false for one that is missing,
// malformed or past a limit.
type message struct {
	enforce.Request
	read, parts int

	// isKeyUsed allows one use of a public key, which costs as much as many
	// requests. A real signer's first signature with a listed key is its valid one.
	isKeyUsed bool
}

func (m *message) component(c httpsfv.Item) (string, bool) {
	name, _ := c.Value.(string)
	switch params := c.Params.Names(); {
	case name == "@query-param" && slices.Equal(params, []string{"name"}):
		key, _ := param[string](c.Params, "name")
		return m.queryParam(key)
	case strings.HasPrefix(name, "@") && len(params) == 0:
		return m.derived(name)
	case len(params) == 0:
		lines, ok := m.lines(name)
		return strings.Join(lines, ", "), ok
	case slices.Equal(params, []string{"key"}):
		key, _ := param[string](c.Params, "key")
		return m.member(name, key)
	case slices.Equal(params, []string{"sf"}):
		return m.strict(name)
	case slices.Equal(params, []string{"bs"}):
		return m.binary(name)
	}
	return "", false
}

func (m *message) derived(name string) (string, bool) {
	switch name {
	case "@method":
		return m.take(m.Method)
	case "@scheme":
		return m.Origin.Scheme(), true
	case "@authority":
		return m.authority()
	case "@request-target":
		return m.take(m.Target)
	case "@target-uri":
		authority, hasAuthority := m.authority()
		path, query, hasTarget := m.pathAndQuery()
		return m.Origin.Scheme() + "://" + authority + path + query, hasAuthority && hasTarget
	case "@path":
		path, _, ok := m.pathAndQuery()
		return path, ok
	case "@query":
		_, query, ok := m.pathAndQuery()
		return cmp.Or(query, "?"), ok
	}
	return "", false
}

// take counts text against maxRead.
func (m *message) take(text string) (string, bool) {
	m.read += len(text) + 1
	if m.read > maxRead {
		return "", false
	}
	return text, true
}

func (m *message) authority() (string, bool) {
	defaultPort := ":80"
	if m.Origin.HTTPS {
		defaultPort = ":443"
	}
	host, ok := m.take(m.HTTP.Host)
	return strings.TrimSuffix(strings.ToLower(host), defaultPort), ok
}

// pathAndQuery splits the target without decoding it. The query keeps its "?".
func (m *message) pathAndQuery() (path, query string, ok bool) {
	target, ok := m.take(m.Target)
	beforeQuery, _, _ := strings.Cut(target, "?")
	return enforce.PathOf(target), target[len(beforeQuery):], ok
}

// formEscapes turns Go's escaping of a query into that of section 2.2.8.
var formEscapes = strings.NewReplacer("+", "%20", "~", "%7E", "%2A", "*")

func (m *message) queryParam(escapedName string) (string, bool) {
	_, query, ok := m.pathAndQuery()
	name, err := url.QueryUnescape(escapedName)
	// Go drops a pair with a semicolon, which is an ordinary character here.
	pairs, _ := url.ParseQuery(strings.ReplaceAll(strings.TrimPrefix(query, "?"), ";", "%3B"))
	if !ok || err != nil || len(pairs[name]) != 1 {
		return "", false
	}
	return formEscapes.Replace(url.QueryEscape(pairs[name][0])), true
}

// lines returns each value of a header.
func (m *message) lines(name string) ([]string, bool) {
	values := m.HTTP.Header.Values(name)
	if name == "host" { // Go keeps it out of Header
		values = []string{m.HTTP.Host}
	}
	var lines []string
	for _, value := range values {
		line, ok := m.take(value)
		if !ok {
			return nil, false
		}
		lines = append(lines, strings.Trim(line, " \t"))
	}
	return lines, lines != nil
}

// mayParse counts the members, items and parameters of text against maxParts.
func (m *message) mayParse(text string) bool {
	m.parts += 1 + strings.Count(text, ",") + strings.Count(text, " ") + strings.Count(text, ";")
	return m.parts <= maxParts
}

// structured returns a header that is to be parsed.
func (m *message) structured(name string) ([]string, bool) {
	lines, ok := m.lines(name)
	return lines, ok && m.mayParse(strings.Join(lines, ","))
}

func (m *message) dictionary(name string) (*httpsfv.Dictionary, bool) {
	lines, ok := m.structured(name)
	if !ok {
		return nil, false
	}
	dictionary, err := httpsfv.UnmarshalDictionary(lines)
	return dictionary, err == nil
}

func (m *message) member(name, key string) (string, bool) {
	dictionary, ok := m.dictionary(name)
	if !ok {
		return "", false
	}
	member, ok := dictionary.Get(key)
	if !ok {
		return "", false
	}
	return serialize(member)
}

// strict returns a structured header in its one strict spelling. An item reads
// as a list of one, so two types cover all three.
func (m *message) strict(name string) (string, bool) {
	lines, ok := m.structured(name)
	if !ok {
		return "", false
	}
	if list, err := httpsfv.UnmarshalList(lines); err == nil {
		return serialize(list)
	}
	if dictionary, err := httpsfv.UnmarshalDictionary(lines); err == nil {
		return serialize(dictionary)
	}
	return "", false
}

// binary returns each line of a header as a byte sequence.
func (m *message) binary(name string) (string, bool) {
	lines, ok := m.structured(name)
	if !ok {
		return "", false
	}
	var list httpsfv.List
	for _, line := range lines {
		list = append(list, httpsfv.NewItem([]byte(line)))
	}
	return serialize(list)
}

func serialize(value httpsfv.StructuredFieldValue) (string, bool) {
	text, err := httpsfv.Marshal(value)
	return text, err == nil
}
