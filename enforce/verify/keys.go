package verify

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-jose/go-jose/v4"
)

const (
	maxKeys = 100

	minRSABits = 2048
	maxRSABits = 4096 // a larger key would make each check slow
)

// Keys holds the public keys of one signer. It is never changed.
type Keys struct {
	// byID has each key under its thumbprint and its kid. A key that cannot be
	// used is nil. The real signer may use it, so it must not be taken for absent.
	byID   map[string]*publicKey
	usable int
}

type publicKey struct {
	alg    string // its name in RFC 9421
	verify func(base, signature []byte) bool
}

// Len returns the number of usable keys.
func (k *Keys) Len() int { return k.usable }

// ParseKeys reads a JSON Web Key Set, or one bare key as some signers publish. It
// skips keys that it cannot use. An empty set is valid, since that is how a
// signer withdraws its last key.
func ParseKeys(text string) (*Keys, error) {
	var set struct {
		Keys []json.RawMessage
		Kty  string
	}
	directory := []byte(strings.TrimPrefix(text, "\ufeff"))
	if err := json.Unmarshal(directory, &set); err != nil {
		return nil, fmt.Errorf(`expected a key directory such as {"keys": [...]}: %w`, err)
	}
	if set.Keys == nil && set.Kty != "" {
		set.Keys = []json.RawMessage{directory}
	}
	if set.Keys == nil {
		return nil, errors.New(`expected a key directory such as {"keys": [...]}, but there is no "keys"`)
	}
	if len(set.Keys) > maxKeys {
		return nil, fmt.Errorf("the directory has %d keys; the limit is %d", len(set.Keys), maxKeys)
	}
	keys := &Keys{byID: map[string]*publicKey{}}
	for _, entry := range set.Keys {
		keys.add(entry)
	}
	if len(set.Keys) > 0 && keys.Len() == 0 {
		return nil, fmt.Errorf("the directory has no usable key; expected Ed25519, or RSA of %d to %d bits", minRSABits, maxRSABits)
	}
	return keys, nil
}

// publicMembers is all that go-jose is shown of a key, because it does not read
// private keys safely from untrusted input.
type publicMembers struct {
	Kid string `json:"kid,omitempty"`
	Kty string `json:"kty,omitempty"`
	Crv string `json:"crv,omitempty"`
	X   string `json:"x,omitempty"`
	Y   string `json:"y,omitempty"`
	N   string `json:"n,omitempty"`
	E   string `json:"e,omitempty"`
}

func (k *Keys) add(entry json.RawMessage) {
	var members publicMembers
	_ = json.Unmarshal(entry, &members) // a member of the wrong type stays empty
	thumbprint, key := members.parse()
	if key != nil {
		k.usable++
	}
	// The draft has a verifier match the kid first.
	if k.byID[thumbprint] == nil {
		k.byID[thumbprint] = key
	}
	if _, isTaken := k.byID[members.Kid]; key != nil || !isTaken {
		k.byID[members.Kid] = key
	}
}

// parse returns the key and its thumbprint (RFC 7638). The key is nil if it
// cannot be used, and the thumbprint is "" if it cannot even be read.
func (m publicMembers) parse() (thumbprint string, key *publicKey) {
	text, _ := json.Marshal(m) // Strings always marshal.
	var jwk jose.JSONWebKey
	// Thumbprint panics on a key that is not valid, such as an RSA exponent of zero.
	if jwk.UnmarshalJSON(text) != nil || !jwk.Valid() {
		return "", nil
	}
	sum, err := jwk.Thumbprint(crypto.SHA256)
	if err != nil {
		return "", nil
	}
	return base64.RawURLEncoding.EncodeToString(sum), newPublicKey(jwk.Key)
}

// newPublicKey returns nil for a kind of key that cannot be used.
func newPublicKey(key crypto.PublicKey) *publicKey {
	switch key := key.(type) {
	case ed25519.PublicKey:
		return &publicKey{"ed25519", func(base, signature []byte) bool { return ed25519.Verify(key, base, signature) }}
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); bits < minRSABits || bits > maxRSABits {
			return nil
		}
		return &publicKey{"rsa-pss-sha512", func(base, signature []byte) bool {
			digest := sha512.Sum512(base)
			return rsa.VerifyPSS(key, crypto.SHA512, digest[:], signature, nil) == nil
		}}
	}
	return nil
}
