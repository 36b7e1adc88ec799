// Package sitefile publishes and learns the robots.txt that a site serves itself.
//
// A site may answer differently by host, port, scheme, proxy header, login or
// client, so nothing here guesses what a reader would get. A [Publisher] sends
// the reader's own request, and a [Learner] sends one by the route of the client
// that needs the rules. Both ask the server in process, and dial nothing.
//
// One client must not change what others are held to. So what is known to change
// a site's answer is either part of a copy's key, or is left out of the request.
package sitefile

import (
	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/enforce/pace"
)

// A Caller is the request on whose behalf the site is asked.
type Caller struct {
	enforce.Request
	Counters *Counters // of the site that it came to
}

func (c *Caller) network() pace.Network { return pace.NetworkOf(c.Addr()) }

// An Audience is the clients that share a copy: one search engine, by its name, or Others.
type Audience string

// Others is every client that is not a search engine.
const Others Audience = ""

// AudienceOf returns whose copy a client is judged by. An impostor must not
// fetch the copy of the search engine that it claims to be.
func AudienceOf(id *agent.Identity, isImpostor bool) Audience {
	if id.Client != nil && id.Client.Purpose == agent.Search && !isImpostor {
		return Audience(id.Client.Name)
	}
	return Others
}
