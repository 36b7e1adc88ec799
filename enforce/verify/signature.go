package verify

// Web Bot Auth is a profile of HTTP Message Signatures (RFC 9421). A signed
// request has three headers:
//
//	Signature-Agent: a="https://signer.example"
//	Signature-Input: s=("@authority" "signature-agent";key="a");created=1;expires=2;keyid="...";tag="web-bot-auth"
//	Signature: s=:...:
//
// The input lists the components that are covered. The verifier writes their
// values and the input into a text, the signature base, and checks the
// signature of that text with the signer's key of that id.

import (
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

const (
	maxSignatures = 3  // of one request that are read
	clockSkew     = 60 // seconds
)

// A validity is what a signature shows. Of several, the greatest counts.
type validity uint8

const (
	unsigned  validity = iota // there is no readable signature that claims the signer
	wrong                     // it has a fault that no proxy can cause
	mismatch                  // it does not fit the request as that arrived
	undecided                 // the key to check it with is not at hand
	valid
)

// authenticity allows for a proxy, which can drop headers and change the host,
// scheme or path.
func (v validity) authenticity(proxied bool) Authenticity {
	switch {
	case v == valid:
		return Verified
	case v == undecided, proxied && v != wrong:
		return Unknown
	}
	return Impostor
}

func checkSignatures(directories []*Directory, r *enforce.Request) validity {
	if len(directories) == 0 {
		return wrong // no proxy can have dropped a signature that the operator never sends
	}
	m := &message{Request: *r}
	signatures := readSignatures(m)
	best := unsigned
	for _, directory := range directories {
		best = max(best, directory.check(m, signatures))
	}
	return best
}

// A signature is the members of Signature-Input and Signature with one label.
type signature struct {
	input httpsfv.InnerList
	bytes []byte
}

// readSignatures returns the first few signatures that are tagged for Web Bot Auth.
func readSignatures(m *message) []signature {
	inputs, ok := m.dictionary("signature-input")
	if !ok {
		return nil
	}
	values, ok := m.dictionary("signature")
	if !ok {
		return nil
	}
	var signatures []signature
	for _, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		input, ok := member.(httpsfv.InnerList)
		if !ok {
			continue
		}
		if tag, _ := param[string](input.Params, "tag"); tag != "web-bot-auth" {
			continue
		}
		member, _ = values.Get(label)
		item, _ := member.(httpsfv.Item)
		bytes, _ := item.Value.([]byte)
		signatures = append(signatures, signature{input, bytes})
		if len(signatures) == maxSignatures {
			break
		}
	}
	return signatures
}

// claims reports whether the signature covers a Signature-Agent that names
// signer. Without that header, the client's name alone has chosen the signer.
func (s signature) claims(m *message, signer agent.Signer) bool {
	if !m.Has(agent.SignatureAgent) {
		return true
	}
	for _, component := range s.input.Items {
		if component.Value != "signature-agent" {
			continue
		}
		// One member of the dictionary reads as the older form of the header does.
		value, ok := m.component(component)
		if ok && m.mayParse(value) && slices.Contains(agent.SignersIn(value), signer) {
			return true
		}
	}
	return false
}

func (s signature) check(m *message, key *publicKey) validity {
	alg, hasAlg := s.input.Params.Get("alg")
	if hasAlg && alg != key.alg || !s.isCurrent(m.Time) || !s.coversHost() {
		return wrong
	}
	base, ok := s.base(m)
	if !ok || m.isKeyUsed {
		return mismatch
	}
	m.isKeyUsed = true
	if !key.verify([]byte(base), s.bytes) {
		return mismatch
	}
	return valid
}

func (s signature) isCurrent(now time.Time) bool {
	created, hasCreated := param[int64](s.input.Params, "created")
	expires, hasExpires := param[int64](s.input.Params, "expires")
	return hasCreated && hasExpires && created-clockSkew <= now.Unix() && now.Unix() <= expires+clockSkew
}

// coversHost reports whether the signature is valid for only one site. If it were
// not, any site that the signer visits could use it elsewhere.
func (s signature) coversHost() bool {
	return slices.ContainsFunc(s.input.Items, func(component httpsfv.Item) bool {
		return component.Value == "@authority" || component.Value == "@target-uri"
	})
}

// base returns the text that was signed (RFC 9421, section 2.5).
func (s signature) base(m *message) (string, bool) {
	var base strings.Builder
	covered := map[string]bool{}
	for _, component := range s.input.Items {
		identifier, _ := serialize(component)
		value, ok := m.component(component)
		if !ok || covered[identifier] {
			return "", false
		}
		covered[identifier] = true
		base.WriteString(identifier + ": " + value + "\n")
	}
	input, ok := serialize(s.input)
	base.WriteString(`"@signature-params": ` + input)
	return base.String(), ok
}

// param returns a parameter if it is there and has that type.
func param[T string | int64](params *httpsfv.Params, name string) (T, bool) {
	value, _ := params.Get(name)
	typed, ok := value.(T)
	return typed, ok
}
