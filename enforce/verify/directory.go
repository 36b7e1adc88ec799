package verify

import (
	"crypto/sha256"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

// Any client can make up key ids, so both their memory and the fetches that
// they cause are bounded.
const (
	maxNewIDs    = 1024
	refreshEvery = time.Minute
	refreshBurst = 3
)

// A Directory is a signer with its keys. It is safe for concurrent use.
type Directory struct {
	signer    agent.Signer
	keys      Source[*Keys]
	firstSeen *lru.Cache[[sha256.Size]byte, time.Time] // by the hash of an id that keys lacked
	refreshes *rate.Limiter
}

// NewDirectory returns the directory of a signer whose keys are at a source.
func NewDirectory(signer agent.Signer, keys Source[*Keys]) *Directory {
	firstSeen, _ := lru.New[[sha256.Size]byte, time.Time](maxNewIDs) // fails only for a size below one
	return &Directory{signer, keys, firstSeen, rate.NewLimiter(rate.Every(refreshEvery), refreshBurst)}
}

// check returns the best validity among the signatures that claim this signer.
func (d *Directory) check(m *message, signatures []signature) validity {
	// The time is read first, so that the keys are at least that new.
	checked := d.keys.Checked()
	keys := d.keys.Value()
	if keys == nil {
		return undecided
	}
	best := unsigned
	for _, sig := range signatures {
		if !sig.claims(m, d.signer) {
			continue
		}
		id, _ := param[string](sig.input.Params, "keyid")
		switch key, isListed := keys.byID[id]; {
		case id == "":
			best = max(best, wrong)
		case key != nil:
			best = max(best, sig.check(m, key))
		case isListed:
			best = max(best, undecided)
		default:
			best = max(best, d.missing(id, checked, m.Time))
		}
	}
	return best
}

// missing judges a key id that the fetch at checked did not find. The signer
// may have added the key since, unless that fetch began after the id was seen.
func (d *Directory) missing(id string, checked, now time.Time) validity {
	first, seen, _ := d.firstSeen.PeekOrAdd(sha256.Sum256([]byte(id)), now)

	// An old id is still looked for, as a cache may have served an old
	// directory. It leaves the burst to new ids.
	wanted := !seen || d.refreshes.TokensAt(now) >= refreshBurst
	if wanted {
		d.refresh(now)
	}
	if !seen || checked.Before(first) || d.keys.Outdated() {
		return undecided
	}
	return wrong
}

func (d *Directory) refresh(now time.Time) {
	if d.refreshes.AllowN(now, 1) {
		d.keys.Refresh()
	}
}
