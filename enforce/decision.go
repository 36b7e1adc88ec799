package enforce

import (
	"strconv"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/enum"
	"github.com/caddyrobots/caddy-robots/robots"
)

// A Decision is a verdict and all that explains it. The zero Decision allows a
// person.
type Decision struct {
	Verdict Verdict
	Cause   Cause
	Kind    agent.Kind
	Choice  Choice      // why that group, or why none
	Bot     string      // the client's name; it is the client's own text if no one knows it
	Group   string      // the name of the group that applies to the client, if one does
	Rule    robots.Rule // the Allow or Disallow that decided, if one did
	Source  string      // where that is written: Policy.Source or BlockSource
	Delay   Delay       // the pace that the client is to keep
}

// BlockSource is the source of a decision that the block option made.
const BlockSource = "block"

// A Delay is a Crawl-delay line. The zero Delay is none.
type Delay struct {
	Interval time.Duration
	Line     int
}

// Reason returns the rule behind the verdict, or words that stand in for one,
// and its line in the file, or 0. The rule is "" if none matched.
func (d *Decision) Reason() (rule string, line int) {
	switch {
	case d.Cause == Throttle:
		return "throttle", 0
	case d.Verdict == Limit:
		return "Crawl-delay: " + strconv.FormatFloat(d.Delay.Interval.Seconds(), 'f', -1, 64), d.Delay.Line
	case d.Cause == Rules:
		return d.Rule.String(), d.Rule.Line
	default:
		return [...]string{Exempt: "exempt path", ExemptPath: "exempt path", Malformed: "malformed target", Impostor: "impostor"}[d.Cause], 0
	}
}

// A Verdict is what becomes of a request.
type Verdict uint8

// The verdicts. Limit needs a clock, so it never comes from a [Policy]: it is
// set by a caller who finds the client ahead of its [Delay].
const (
	Allow Verdict = iota
	Deny
	Limit
	Challenge
)

var verdicts = []string{Allow: "allow", Deny: "deny", Limit: "limit", Challenge: "challenge"}

// String returns "allow", "deny", "limit" or "challenge".
func (v Verdict) String() string { return verdicts[v] }

// MarshalText implements encoding.TextMarshaler.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Verdict) UnmarshalText(text []byte) error { return enum.Parse(v, verdicts, text) }

// A Cause is what a verdict rests on.
type Cause uint8

// The causes.
const (
	Rules      Cause = iota // the rule that matched, or that none did
	Exempt                  // /robots.txt and certificate checks always pass
	ExemptPath              // the path passes, but not the query, by which an app may serve any page
	Malformed               // the target is no path, so no rule can be checked
	Impostor                // Policy.DenyImpostors
	Throttle                // the site had no place for it; set by the caller, as Limit is
)
