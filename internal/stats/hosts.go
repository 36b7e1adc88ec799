package stats

// These are the size of the table of hosts, and that of each host's tables.
const hostsSize, hostSize = 100, 150

// A Hosts is a [Tally] for each of the busiest hosts of a log. The zero Hosts is empty.
type Hosts struct{ tallies table[textKey, hostTally] }

type hostTally struct{ *Tally }

func (h hostTally) weight() int64 { return h.Requests() }

// A HostReport is the report of one host.
type HostReport struct {
	Host   string `json:"host"`   // "" for lines that record none
	Robots string `json:"robots"` // where its rules are from
	*Report
}

// Tally returns the tally of a host.
func (h *Hosts) Tally(host string) *Tally {
	row := h.tallies.get(textKey(host), hostsSize)
	if row.Tally == nil {
		row.Tally = NewTally(hostSize)
	}
	return row.Tally
}

// Reports returns the hosts' reports, the busiest first. It leaves Robots to the caller.
func (h *Hosts) Reports(setupOf func(host string) Setup) []HostReport {
	return heaviest(&h.tallies, 2*hostsSize, func(host textKey, tally hostTally) HostReport {
		r := tally.Report(setupOf(string(host)))
		r.Approximate = r.Approximate || h.tallies.forgotten > 0
		return HostReport{Host: string(host), Report: r}
	})
}
