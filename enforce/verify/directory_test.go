package verify

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caddyrobots/caddy-robots/internal/testkit/signtest"
)

func TestKeyRotation(t *testing.T) {
	old, added := signtest.NewEd25519(t), signtest.NewEd25519(t)
	keys := new(stub[*Keys])
	v, now := lampSigns(keys), noon
	expect := func(what string, key *signtest.Key, want Authenticity) {
		t.Helper()
		now = now.Add(time.Second)
		r := sign(from(stranger), key, signtest.Options{})
		r.Time, r.Trusted = now, true // a proxy is no reason to doubt any of this
		equal(t, what, checkLamp(v, r), want)
	}
	fetch := func(began time.Time, published ...*signtest.Key) {
		keys.value, keys.checked = directory(t, signtest.Directory(published...)).value, began
	}

	expect("before the keys load", old, Unknown)
	fetch(now, old)
	expect("a published key", old, Verified)
	equal(t, "refreshes for a published key", keys.refreshes, 0)

	before := now
	expect("a new key", added, Unknown)
	expect("before any fetch has succeeded", added, Unknown)
	equal(t, "refreshes for a new key", keys.refreshes, 1)
	fetch(before, old)
	expect("after a fetch that began too early", added, Unknown)
	fetch(now, old)
	expect("after a fetch that did not find it", added, Impostor)

	now = now.Add(refreshEvery)
	expect("a minute later", added, Impostor)
	equal(t, "refreshes a minute later", keys.refreshes, 2)

	keys.outdated = true
	expect("missing from outdated keys", added, Unknown)
	expect("found in outdated keys", old, Verified)
	keys.outdated = false

	fetch(now, added)
	expect("published at last", added, Verified)
	expect("just withdrawn", old, Unknown)
	fetch(now, added)
	expect("withdrawn", old, Impostor)
}

func withKeyID(key *signtest.Key, id string) signtest.Options {
	return signtest.Options{Edit: func(input string) string { return strings.Replace(input, key.ID, id, 1) }}
}

func TestMadeUpKeyIDsAreBounded(t *testing.T) {
	key := signtest.NewEd25519(t)
	keys := directory(t, signtest.Directory(key))
	v := lampSigns(keys)
	for i := range 2 * maxNewIDs { // for a little over two minutes
		r := sign(from(stranger), key, withKeyID(key, strconv.Itoa(i)))
		r.Time = noon.Add(time.Duration(i) * 60 * time.Millisecond)
		equal(t, "a new id", checkLamp(v, r), Unknown)
	}
	equal(t, "refreshes", keys.refreshes, refreshBurst+2)
	equal(t, "ids remembered", v.Proofs["lampbot"].Directories[0].firstSeen.Len(), maxNewIDs)
}

func TestASkippedKeyIsNotAbsent(t *testing.T) {
	key := signtest.NewEd25519(t)
	keys := directory(t, withEntries(key, `{"kty":"OKP","crv":"Ed448","kid":"other","x":"AA"}`))
	v, r := lampSigns(keys), sign(from(stranger), key, withKeyID(key, "other"))
	checkLamp(v, r)
	keys.checked = noon.Add(time.Second)
	equal(t, "after a fetch", checkLamp(v, r), Unknown)
}

func TestKeysBelongToTheirSigner(t *testing.T) {
	const deskOrigin = "https://desk.example"
	lamp, desk := signtest.NewEd25519(t), signtest.NewEd25519(t)
	lampKeys := directory(t, signtest.Directory(lamp))
	v := lampSigns(lampKeys)
	proof := v.Proofs.Add("LampBot")
	proof.Directories = append(proof.Directories, NewDirectory(deskOrigin, directory(t, signtest.Directory(desk))))
	equal(t, "the second signer", checkLamp(v, sign(from(stranger), desk, signtest.Options{Agent: deskOrigin})), Verified)

	crossed := sign(from(stranger), desk, signtest.Options{})
	equal(t, "its key under the first origin", checkLamp(v, crossed), Unknown)
	lampKeys.checked = noon.Add(time.Second)
	equal(t, "the same after a fetch", checkLamp(v, crossed), Impostor)
}
