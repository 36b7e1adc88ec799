package stats

import (
	"net/netip"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
)

// A Report is what happened to the requests of some time.
type Report struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	Sums

	// Sampled says that some requests came too fast to look at each. Costs,
	// advice, and the lists of URLs, networks and headers are then estimates.
	Sampled bool `json:"sampled"`

	// Approximate says that there were too many rows to keep, so counts in the lists may be low.
	Approximate bool `json:"approximate"`

	Advice   []Advice  `json:"advice"`
	Bots     []Bot     `json:"bots"`     // those with the most requests to deny first, then the busiest
	Unnamed  []Bot     `json:"unnamed"`  // the busiest crawlers that no group names
	Patterns []Pattern `json:"patterns"` // the most backend time first, then the busiest
	Networks []Network `json:"networks"` // the busiest first
	Headers  []Header  `json:"headers"`  // the busiest first
	Timeline Timeline  `json:"timeline"`
}

// Sums are the figures of all requests together.
type Sums struct {
	Usage
	ByBots   Usage `json:"by_bots"`       // the part of Usage that is not from browsers
	Browsers int64 `json:"people"`        // the requests with a browser's header
	NoHeader int64 `json:"no_user_agent"` // the requests without a User-Agent
	Checks
}

func (s *Sums) add(more *Sums) {
	s.Usage.add(&more.Usage)
	s.ByBots.add(&more.ByBots)
	s.Browsers += more.Browsers
	s.NoHeader += more.NoHeader
	s.Checks.add(&more.Checks)
}

// Usage is how much was asked for, and what became of it.
type Usage struct {
	Requests int64 `json:"requests"`

	// These count verdicts, and of those the requests that were served all the same.
	ToDeny     int64 `json:"denied"`
	ToLimit    int64 `json:"limited"` // for a Crawl-delay
	WouldDeny  int64 `json:"would_deny"`
	WouldLimit int64 `json:"would_limit"`

	Throttled int64 `json:"throttled"`     // bots that the throttle refused, and browsers that it checked
	Refused   int64 `json:"really_denied"` // bots' requests that got a refusal, for any reason

	// These are the costs of the requests that the site answered.
	Bytes            int64         `json:"bytes"`
	Timed            int64         `json:"timed"` // the requests whose backend time is known
	Backend          time.Duration `json:"backend_ns"`
	WouldDenyBytes   int64         `json:"denied_bytes"`
	WouldDenyBackend time.Duration `json:"denied_backend_ns"`
}

// Denied returns the number of requests that really were denied.
func (u Usage) Denied() int64 { return u.ToDeny - u.WouldDeny }

// Limited returns the number of requests that really were refused for a Crawl-delay.
func (u Usage) Limited() int64 { return u.ToLimit - u.WouldLimit }

// WouldRefuse returns the number of requests that were served against the rules.
func (u Usage) WouldRefuse() int64 { return u.WouldDeny + u.WouldLimit }

func (u *Usage) add(more *Usage) {
	u.Requests += more.Requests
	u.ToDeny += more.ToDeny
	u.ToLimit += more.ToLimit
	u.WouldDeny += more.WouldDeny
	u.WouldLimit += more.WouldLimit
	u.Throttled += more.Throttled
	u.Refused += more.Refused
	u.Bytes += more.Bytes
	u.Timed += more.Timed
	u.Backend += more.Backend
	u.WouldDenyBytes += more.WouldDenyBytes
	u.WouldDenyBackend += more.WouldDenyBackend
}

// Checks counts requests with a browser's header for pages that * disallows.
type Checks struct {
	WouldChallenge int64 `json:"would_challenge"` // not checked, as the challenge is off or in a dry run
	Shown          int64 `json:"challenge_shown"`
	Passed         int64 `json:"challenge_passed"`
	Admitted       int64 `json:"challenge_admitted"` // they had a pass already
}

// Checkable returns the number of all those requests.
func (c Checks) Checkable() int64 { return c.WouldChallenge + c.Shown + c.Passed + c.Admitted }

func (c *Checks) add(more *Checks) {
	c.WouldChallenge += more.WouldChallenge
	c.Shown += more.Shown
	c.Passed += more.Passed
	c.Admitted += more.Admitted
}

// A Bot is a client that is not a browser.
type Bot struct {
	Name     string     `json:"name"`
	Kind     agent.Kind `json:"kind"`
	Operator string     `json:"operator,omitempty"`
	Purpose  string     `json:"purpose,omitempty"`
	Group    string     `json:"group,omitempty"`
	Usage
	Verified      int64     `json:"verified"` // requests that were proved to be its own
	Impostors     int64     `json:"impostors"`
	LastSeen      time.Time `json:"last_seen,omitzero"`
	FetchedRobots bool      `json:"fetched_robots_txt"`

	// Each has the busiest first.
	Paths    []Item `json:"top_paths,omitzero"` // only in an audit
	Patterns []Item `json:"top_patterns"`
	Rules    []Item `json:"top_rules"` // that deny or limit it
}

// An Item is a path, a pattern or a rule of one bot.
type Item struct {
	Text string `json:"text"`
	Line int    `json:"line,omitempty"` // of a rule that has one
	Hits
}

// Hits is the part of [Usage] that an [Item] has.
type Hits struct {
	Requests int64 `json:"requests"`
	ToDeny   int64 `json:"denied"`
	Refused  int64 `json:"really_denied"`
}

func (h Hits) weight() int64 { return h.Requests }

func (h *Hits) add(more *Hits) {
	h.Requests += more.Requests
	h.ToDeny += more.ToDeny
	h.Refused += more.Refused
}

// A Pattern stands for URLs that are alike.
type Pattern struct {
	Text string `json:"pattern"`
	Usage
	Browsers int64 `json:"browsers"`
}

// weight counts a millisecond of backend time as much as one request.
func (p Pattern) weight() int64 { return p.Requests + p.Backend.Milliseconds() }

func (p *Pattern) add(more *Pattern) {
	p.Usage.add(&more.Usage)
	p.Browsers += more.Browsers
}

// A Network is an IPv4 /24 or an IPv6 /48 that requests came from.
type Network struct {
	Prefix netip.Prefix `json:"network"`
	Traffic
}

// A Header is a User-Agent that browsers sent. One is often a whole fleet.
type Header struct {
	Text string `json:"user_agent"`
	Traffic
}

// Traffic is the requests from one network, or with one header.
type Traffic struct {
	Requests int64         `json:"requests"`
	Browsers int64         `json:"browsers"`
	Backend  time.Duration `json:"backend_ns"`
	Checks
}

func (t Traffic) weight() int64 { return t.Requests }

func (t *Traffic) add(more *Traffic) {
	t.Requests += more.Requests
	t.Browsers += more.Browsers
	t.Backend += more.Backend
	t.Checks.add(&more.Checks)
}
