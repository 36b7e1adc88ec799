package stats

import (
	"slices"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/throttle"
)

// StatusPath is where the admin API answers with a [Status].
const StatusPath = "/robots/status"

// A Status is the state of all sites that have a robots handler.
type Status struct {
	Sites []SiteStatus `json:"sites"`
}

// A SiteStatus is the state of the handlers of one site.
type SiteStatus struct {
	Name           string   `json:"name"`
	Sources        []Source `json:"sources"`
	MoreHosts      int      `json:"more_hosts,omitempty"` // whose own files are not listed
	Loads          uint64   `json:"loads"`                // of new contents, from any source
	Failures       uint64   `json:"failures"`
	FailingSources int      `json:"failing_sources"` // also those that are not listed
	Decisions      []Count  `json:"decisions"`

	Blocked   int              `json:"blocked"`         // how many names block adds
	Block     []string         `json:"block,omitempty"` // its words
	DryRun    bool             `json:"dry_run"`
	Challenge *ChallengeStatus `json:"challenge,omitempty"` // nil when it is off
	Throttle  *ThrottleStatus  `json:"throttle,omitempty"`  // nil when it is off

	// Brief says that the site is not among the busiest of many. It then has no
	// Decisions, and one report that has only the sums.
	Brief bool `json:"brief,omitempty"`

	Hour *Report `json:"hour,omitempty"`
	Day  *Report `json:"day,omitempty"`
}

// Report returns Hour or Day.
func (s *SiteStatus) Report(span Span) *Report {
	if span == Day {
		return s.Day
	}
	return s.Hour
}

// SetReport sets Hour or Day.
func (s *SiteStatus) SetReport(span Span, r *Report) {
	if span == Day {
		s.Day = r
	} else {
		s.Hour = r
	}
}

// HasNoFile reports whether the site has said that it has no robots.txt, and has given no rules to anyone.
func (s *SiteStatus) HasNoFile() bool {
	return s.MoreHosts == 0 &&
		slices.ContainsFunc(s.Sources, func(s Source) bool { return s.NoFile }) &&
		!slices.ContainsFunc(s.Sources, func(s Source) bool { return s.Role == Rules && !s.NoFile && !s.Loaded.IsZero() })
}

// RulesChanged returns when the site last got new rules, or the zero Time if it has none.
func (s *SiteStatus) RulesChanged() (last time.Time) {
	for _, source := range s.Sources {
		if source.Role == Rules && source.Loaded.After(last) {
			last = source.Loaded
		}
	}
	return last
}

// A ChallengeStatus is what a site's challenge has done since the start.
type ChallengeStatus struct {
	Challenges
	BudgetEmpty bool `json:"budget_empty"` // the site's automatic budget ran out in the last minute
}

// A ThrottleStatus is the sum of the throttles of a site's directives.
type ThrottleStatus struct {
	Places int                  `json:"places"` // of each row
	Busy   bool                 `json:"busy"`   // it has just refused a request
	Rows   []throttle.RowStatus `json:"rows"`
}

// Add adds one directive's throttle.
func (s *ThrottleStatus) Add(t *throttle.Throttle) {
	s.Places += t.Config.Places
	s.Busy = s.Busy || t.BusyFor() > 0
	for _, more := range t.Status() {
		i := slices.IndexFunc(s.Rows, func(row throttle.RowStatus) bool { return row.Row == more.Row })
		if i < 0 {
			s.Rows = append(s.Rows, more)
			continue
		}
		row := &s.Rows[i]
		row.Open += more.Open
		row.Waiting += more.Waiting
		row.Refused += more.Refused
		row.MostOpen = max(row.MostOpen, more.MostOpen)
	}
}

// A Role is what a source gives.
type Role string

// The roles.
const (
	Rules  Role = "rules"
	List   Role = "list"
	Ranges Role = "ranges"
	Keys   Role = "keys"
)

// A Source is the state of one file, URL or host.
type Source struct {
	Role   Role      `json:"role"`
	Source string    `json:"source"`
	Loaded time.Time `json:"loaded,omitzero"`
	Groups int       `json:"groups"`          // of a list, the names taken
	Rules  int       `json:"rules"`           // or the ranges, or the keys
	Error  string    `json:"error,omitempty"` // why the last try failed

	NoFile bool   `json:"no_file,omitempty"` // the site has no robots.txt
	Note   string `json:"note,omitempty"`    // such as "redirects to another host"
	For    string `json:"for,omitempty"`     // whose copy of the site's own file: "Googlebot", or "" for all others

	Proxied bool `json:"proxied,omitempty"` // the copy is for requests that come through a proxy
}
