package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/gaissmai/bart"
)

// Ranges is a set of addresses. It is never changed.
type Ranges struct {
	table bart.Lite
}

// Len returns the number of ranges.
func (r *Ranges) Len() int { return r.table.Size() }

// coversFamily reports whether the ranges say anything about addresses of
// addr's kind. Most operators list no IPv6, whether or not they use it.
func (r *Ranges) coversFamily(addr netip.Addr) bool {
	return addr.Is4() && r.table.Size4() > 0 || addr.Is6() && r.table.Size6() > 0
}

// checkLists judges an address by lists. A miss counts only if every list is
// current and one of them has addresses of that family.
func checkLists(lists []Source[*Ranges], addr netip.Addr) Authenticity {
	current, covered := true, len(lists) == 0
	for _, list := range lists {
		switch ranges := list.Value(); {
		case ranges == nil:
			current = false
		case ranges.table.Contains(addr):
			return Verified
		default:
			current = current && !list.Outdated()
			covered = covered || ranges.coversFamily(addr)
		}
	}
	if current && covered {
		return Impostor
	}
	return Unknown
}

// Fixed returns a source that always has these ranges.
func Fixed(ranges *Ranges) Source[*Ranges] { return fixed{ranges} }

type fixed struct{ ranges *Ranges }

func (f fixed) Value() *Ranges   { return f.ranges }
func (fixed) Checked() time.Time { return time.Time{} }
func (fixed) Outdated() bool     { return false }
func (fixed) Refresh()           {}

// IsRange tells an address or range, even a mistyped one, from a path or URL.
func IsRange(entry string) bool {
	digits := "0123456789./"
	if strings.Count(entry, ":") > 1 {
		digits += ":abcdefABCDEF"
	}
	return strings.Trim(entry, digits) == "" && strings.ContainsAny(entry, ".:") && !strings.ContainsAny(entry[:1], "./")
}

// ParseRanges reads the JSON that operators publish, or else addresses and
// CIDR ranges between spaces or lines, with # comments. One bad entry refuses
// the whole, since leaving it out would make impostors of its addresses.
func ParseRanges(text string) (*Ranges, error) {
	entries, err := splitEntries(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("the list has no addresses")
	}
	ranges := new(Ranges)
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(entry)
		if addr, addrErr := netip.ParseAddr(entry); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%.50q is not an address or a range such as 192.0.2.0/24", entry)
		}
		ranges.table.Insert(prefix.Masked())
	}
	return ranges, nil
}

func splitEntries(text string) ([]string, error) {
	var entries []string
	if !strings.HasPrefix(text, "{") {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line, _, _ = strings.Cut(line, "#")
			entries = append(entries, strings.Fields(line)...)
		}
		return entries, nil
	}

	var list struct {
		Prefixes []struct{ IPv4Prefix, IPv6Prefix string }
	}
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	for _, p := range list.Prefixes {
		entries = append(entries, strings.Fields(p.IPv4Prefix+" "+p.IPv6Prefix)...)
	}
	return entries, nil
}
