package guard

import (
	"cmp"
	"net/netip"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/verify"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

// builtinRefresh follows neither the refresh option nor reloads, which could
// overload the operators' servers.
const builtinRefresh = 6 * time.Hour

// VerifyConfig says how a client's name is proved. What it gives for a name
// replaces what the catalogue has of the same kind.
type VerifyConfig struct {
	BuiltinOff    bool
	Proofs        map[string]*ProofConfig // by name
	Resolver      string                  // a host and port, or "" for the system's
	DenyImpostors bool
	NoProxy       bool
}

// ProofConfig is how the real owner of one name is known.
type ProofConfig struct {
	Ranges  []string // addresses, CIDR ranges, and the paths and URLs of lists
	Domains []string
	Signers []SignerConfig
}

// SignerConfig is a signer, and where its keys are read from.
type SignerConfig struct {
	Signer    agent.Signer
	Directory string // a path or URL
}

var (
	rangesFormat = &source.Format[*verify.Ranges]{
		Name: "ranges", Parse: verify.ParseRanges, Size: func(r *verify.Ranges) (int, int) { return 0, r.Len() },
	}
	keysFormat = &source.Format[*verify.Keys]{
		Name: "keys", Parse: verify.ParseKeys, Size: func(k *verify.Keys) (int, int) { return 0, k.Len() },
	}
)

// prove judges a bot's claim to its name. chosen is the name that chooses its
// group, if that is known.
func (g *Guard) prove(r *enforce.Request, asked *enforce.Attempt, chosen string, result *Result) {
	if g.verifier == nil || asked.Identity.Kind == agent.Person {
		return
	}
	result.Authenticity = g.verifier.Check(r, &asked.Identity, chosen)
	asked.Impostor = result.Authenticity == verify.Impostor
}

// proveChosenName proves the name that chooses the group, where that needs
// another proof. A header can hold one name that is true, and a false one whose group allows more.
func (g *Guard) proveChosenName(r *enforce.Request, asked *enforce.Attempt, policy *enforce.Policy, result *Result) {
	if g.verifier == nil || len(asked.Identity.Names()) < 2 {
		return
	}
	chosen, proofs := policy.ChosenName(&asked.Identity), g.verifier.Proofs
	if proofs.Choose(&asked.Identity, chosen) != proofs.Choose(&asked.Identity, "") {
		g.prove(r, asked, chosen, result)
	}
}

func (g *Guard) setUpVerify(config *VerifyConfig) error {
	var warned sync.Once
	g.verifier = &verify.Verifier{
		Proofs: verify.Proofs{}, DNS: g.shared.resolver(config.Resolver), NoProxy: config.NoProxy,
		OnDoubt: func(sign string, addr netip.Addr) {
			warned.Do(func() {
				g.logger.Warn("a crawler's address may be a proxy's, so it is not called an impostor; set trusted_proxies, or proxy none if there is no proxy",
					zap.String("sign", sign), zap.Stringer("client_ip", addr))
			})
		},
	}
	for name, proof := range config.Proofs {
		if err := g.addProof(name, proof, g.config.urlRefresh()); err != nil {
			return err
		}
		for _, signer := range proof.Signers {
			g.judge.Reader = g.judge.Reader.WithSigner(name, signer.Signer)
		}
	}
	if config.BuiltinOff {
		return nil
	}
	own := len(g.feeds)
	for client := range agent.Clients() {
		if err := g.addBuiltinProof(client); err != nil {
			return err
		}
	}
	for _, f := range g.feeds[own:] {
		f.isBuiltin = true
	}
	return nil
}

func (g *Guard) addBuiltinProof(client *agent.Client) error {
	config := &ProofConfig{Ranges: client.Ranges, Domains: client.Domains}
	hasNetwork := len(client.Ranges)+len(client.Domains) > 0
	if client.Signer != "" && !client.Signer.IsPattern() {
		config.Signers = []SignerConfig{{client.Signer, client.Signer.Directory()}}
	}
	switch {
	case hasNetwork || client.AlwaysSigns:
		return g.addProof(client.Name, config, builtinRefresh)
	case config.Signers != nil && g.verifier.Proofs.Add(client.Name).Directories == nil:
		// It may send its name unsigned, so only a request that names the signer has to prove it.
		return g.addProof(client.Signer.HostName(), config, builtinRefresh)
	}
	return nil
}

// addProof gives a name each kind of proof that it does not have yet.
func (g *Guard) addProof(name string, config *ProofConfig, every time.Duration) (err error) {
	proof := g.verifier.Proofs.Add(name)
	if proof.Domains == nil {
		proof.Domains = config.Domains
	}
	if proof.Lists == nil {
		proof.Lists, err = g.followLists(config.Ranges, every)
	}
	if proof.Directories != nil || err != nil {
		return err
	}
	for _, signer := range config.Signers {
		directory, err := g.followDirectory(signer, every)
		if err != nil {
			return err
		}
		proof.Directories = append(proof.Directories, directory)
		g.verifier.Proofs.AddHost(signer.Signer, proof)
	}
	return nil
}

func (g *Guard) followLists(entries []string, every time.Duration) (lists []verify.Source[*verify.Ranges], err error) {
	var fixed []string
	for _, entry := range entries {
		if verify.IsRange(entry) {
			fixed = append(fixed, entry)
			continue
		}
		list, err := followAt(g, rangesFormat, entry, every)
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	if fixed == nil {
		return lists, nil
	}
	ranges, err := verify.ParseRanges(strings.Join(fixed, " "))
	return append(lists, verify.Fixed(ranges)), err
}

func (g *Guard) followDirectory(config SignerConfig, every time.Duration) (*verify.Directory, error) {
	at, err := source.At(config.Directory)
	if err != nil {
		return nil, err
	}
	if url, ok := at.(*source.URL); ok {
		url.RefuseRedirects()
	}
	keys := follow(g, keysFormat, sourceKey{location: config.Directory}, at, every)
	// All sites share a directory, and so its bound on refreshes.
	if g.shared.directories[config] == nil {
		g.shared.directories[config] = verify.NewDirectory(config.Signer, keys)
	}
	return g.shared.directories[config], nil
}

// resolver returns the DNS for a server, whose answers outlive a reload.
func (s *Shared) resolver(server string) *verify.DNS {
	dns := cmp.Or(s.resolvers[server], s.previous.resolvers[server])
	if dns == nil {
		dns = verify.NewDNS(server)
	}
	s.resolvers[server] = dns
	return dns
}
