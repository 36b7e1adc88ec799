package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// A Report is what some rules would have done with the requests of some logs.
// If it has Hosts, the advice is in those, as each host has its own URLs.
type Report struct {
	stats.Report
	LeftOut
	Robots       []string `json:"robots"`        // where the rules are from
	NoTime       int64    `json:"no_time"`       // requests whose time could not be read
	GuessedPages int64    `json:"guessed_pages"` // the part of Checks that is from lines without headers

	Hosts []stats.HostReport `json:"hosts,omitempty"` // only if there are several; the busiest first

	// SharedFile names the hosts that were all judged by one file that was given for no host.
	SharedFile []string `json:"hosts_sharing_robots,omitempty"`
}

// LeftOut counts the lines that are not in a Report.
type LeftOut struct {
	OtherHosts   int64    `json:"other_hosts"`    // requests for hosts that were not asked for, or have no rules
	OtherTimes   int64    `json:"other_times"`    // requests from outside the time that was asked for
	Skipped      int64    `json:"skipped"`        // lines that could not be read
	CutByJournal int64    `json:"cut_by_journal"` // those of them that journalctl printed without their text
	FirstSkipped *Skipped `json:"first_skipped,omitempty"`
}

func (l *LeftOut) add(later *LeftOut) {
	l.OtherHosts += later.OtherHosts
	l.OtherTimes += later.OtherTimes
	l.Skipped += later.Skipped
	l.CutByJournal += later.CutByJournal
	l.FirstSkipped = cmp.Or(l.FirstSkipped, later.FirstSkipped)
}

// Skipped is a line that could not be read.
type Skipped struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Report returns the result. It is an error if there were no requests to judge.
func (a *Audit) Report() (*Report, error) {
	if a.readable() == 0 {
		return nil, errUnreadable
	}
	if a.all == nil && a.report.OtherTimes > 0 {
		return nil, fmt.Errorf("none of the %d requests is from that time; note that a time without a zone is in UTC", a.report.OtherTimes)
	}
	if a.all == nil {
		return nil, fmt.Errorf("none of the %d requests is for %s; note that the plain Combined format records no host",
			a.report.OtherHosts, strings.Join(a.wantedHosts(), " or "))
	}
	report := a.report
	report.Report = *a.all.Report(a.setupOf(a.onlyHost))
	report.Robots = []string{}
	for _, host := range slices.Sorted(maps.Keys(a.Policies)) {
		if source := a.Policies[host].Source; source != "" {
			report.Robots = append(report.Robots, source)
		}
	}
	if a.byHost == nil {
		return &report, nil
	}

	report.Advice = []stats.Advice{}
	for _, host := range a.byHost.Reports(a.setupOf) {
		policy := a.Policies.of(host.Host)
		host.Robots = policy.Source
		report.Hosts = append(report.Hosts, host)
		if policy == a.Policies[""] && host.Host != "" && policy.Source != "" {
			report.SharedFile = append(report.SharedFile, host.Host)
		}
	}
	if len(report.SharedFile) == 1 {
		report.SharedFile = nil
	}
	return &report, nil
}

func (a *Audit) setupOf(host string) stats.Setup {
	setup := a.Setup
	setup.Challenge = a.hasChallenge[host]
	setup.NoFile = a.Policies.of(host).File.Text() == ""
	return setup
}

func (a *Audit) wantedHosts() []string {
	if len(a.Hosts) > 0 {
		return a.Hosts
	}
	return slices.Sorted(maps.Keys(a.Policies))
}
