package challenge

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

// KeySize is the length of a key in bytes.
const KeySize = 32

// A Key signs passes.
type Key [KeySize]byte

const (
	passVersion   = 1
	passLife      = 7 * 24 * time.Hour
	signatureSize = 16
)

var passEncoding = base64.RawURLEncoding.Strict()

// passBody is what a pass holds before its signature. It is valid for one host
// from any address, because a person's address can change during a visit.
type passBody struct {
	Version uint8
	_       [6]byte // signed, but not read
	Pressed bool
	Issued  int64 // in Unix seconds
	ID      [12]byte
}

// A pass is what a request's cookie turned out to be. The zero pass is one that
// is missing, forged, expired or another site's.
type pass struct {
	valid, pressed bool
	id             string
}

func (k *Key) sign(host string, body []byte) []byte {
	mac := hmac.New(sha256.New, k[:])
	mac.Write(body)
	mac.Write([]byte(host))
	return mac.Sum(nil)[:signatureSize]
}

func (k *Key) passCookie(r *enforce.Request, pressed bool) string {
	body := passBody{Version: passVersion, Pressed: pressed, Issued: r.Time.Unix()}
	rand.Read(body.ID[:])
	data, _ := binary.Append(nil, binary.BigEndian, &body) // Only a type of no fixed size fails.
	value := passEncoding.EncodeToString(append(data, k.sign(r.Origin.Host, data)...))
	return setCookie(passName, value, passLife, r.Origin.HTTPS)
}

func (k *Key) validPass(values []string, host string, now time.Time) pass {
	for _, value := range values {
		if p := k.verify(value, host, now); p.valid {
			return p
		}
	}
	return pass{}
}

func (k *Key) verify(value, host string, now time.Time) pass {
	data, err := passEncoding.DecodeString(value)
	if err != nil {
		return pass{}
	}
	var body passBody
	size, err := binary.Decode(data, binary.BigEndian, &body)
	if err != nil || body.Version != passVersion || now.Sub(time.Unix(body.Issued, 0)) >= passLife {
		return pass{}
	}
	if !hmac.Equal(data[size:], k.sign(host, data[:size])) {
		return pass{}
	}
	return pass{valid: true, pressed: body.Pressed, id: string(body.ID[:])}
}
