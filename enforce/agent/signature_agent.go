package agent

import (
	"cmp"
	"fmt"
	"maps"
	"path"

	"github.com/dunglas/httpsfv"
)

// SignatureAgent is the header in which an agent names the signer of its requests.
const SignatureAgent = "Signature-Agent"

// Any client can send the header, to any site, so these bound the work of reading it.
const (
	maxSignatureAgent = 1024 // bytes
	maxSigners        = 4
)

// withSignatureAgent adds what a Signature-Agent header says to what User-Agent has said.
func (r Reader) withSignatureAgent(sent Identity, header string) Identity {
	signer := r.signerIn(header)
	name := r.signerName(signer)
	saysWhatItIs := sent.Client.is(Crawler) || sent.Client.is(Service)

	var id Identity
	switch {
	case name != "" && !saysWhatItIs:
		id = Identity{Kind: Crawler, Client: Lookup(name)}
		if id.Client != nil {
			id.Kind = id.Client.Purpose.Kind()
		}
	case sent.Kind == Person, sent.Kind == Tool && sent.Name() == "":
		id.Kind = Crawler
	default:
		id = sent
	}
	id.Signer = signer
	id.add(name)
	id.add(signer.HostName())
	id.addClient(Lookup(name))
	for _, name := range sent.Names() {
		id.add(name)
	}
	return id
}

// signerIn returns the first known signer in a header, or else its first, or "".
func (r Reader) signerIn(header string) (first Signer) {
	for _, signer := range SignersIn(header) {
		if r.signerName(signer) != "" {
			return signer
		}
		first = cmp.Or(first, signer)
	}
	return first
}

// signerName returns the name of the client that signs as signer, or "".
func (r Reader) signerName(signer Signer) string {
	if name, ok := r.signers[signer]; ok {
		return name
	}
	for _, c := range catalogue().signers {
		if matches, _ := path.Match(string(c.Signer), string(signer)); matches {
			return c.Name
		}
	}
	return ""
}

// WithSigner returns a Reader that also knows that name signs as signer.
func (r Reader) WithSigner(name string, signer Signer) Reader {
	signers := map[Signer]string{}
	maps.Copy(signers, r.signers)
	signers[signer] = name
	r.signers = signers
	return r
}

// SignersIn returns the signers that a Signature-Agent header names. The draft
// has a verifier ignore a member with parameters.
func SignersIn(header string) []Signer {
	var signers []Signer
	all := members(header)
	for _, member := range all[:min(len(all), maxSigners)] {
		item, ok := member.(httpsfv.Item)
		if !ok || len(item.Params.Names()) > 0 {
			continue
		}
		// A URL without its quotes is a token, which prints as a string does.
		if signer, err := ParseSigner(fmt.Sprint(item.Value)); err == nil {
			signers = append(signers, signer)
		}
	}
	return signers
}

// members reads both forms of the header. The older form is one string, which
// becomes a list when the header is repeated. The newer is a dictionary.
func members(header string) []httpsfv.Member {
	if len(header) > maxSignatureAgent {
		return nil
	}
	list, err := httpsfv.UnmarshalList([]string{header})
	if err == nil {
		return list
	}
	dictionary, err := httpsfv.UnmarshalDictionary([]string{header})
	if err != nil {
		return nil
	}
	var all []httpsfv.Member
	for _, key := range dictionary.Names() {
		member, _ := dictionary.Get(key)
		all = append(all, member)
	}
	return all
}
