package agent

import (
	"cmp"
	"slices"
)

// identity returns who sent the header, once all of it has been parsed.
func (p *parser) identity() (id Identity) {
	p.endPhrase()
	if p.isPerson() {
		return Identity{IsProgram: p.isProgram()}
	}

	names := slices.DeleteFunc(p.candidates[:p.count], p.isAppNamedLikeCrawler)
	id.Client = clientOf(names)
	id.Kind = p.kind(id.Client)

	// A client that gives its own name is known by that, and not by the libraries
	// and devices that it also lists.
	introduced := p.seen.has(engine) || id.Client != nil || slices.ContainsFunc(names, candidate.isDeclared)
	for i, c := range names {
		text := p.text[c.start:c.end]
		leads := i == 0 && !p.seen.has(engine) && !c.client.is(Tool)
		isAside := !leads && !c.declared && (c.client == nil || c.client.is(Tool) && c.client != id.Client)
		// Mastodon ends its header with "Bot", which is not its name.
		isGeneric := id.Client != nil && c.client == nil && traitsOf(text).has(generic)
		if introduced && isAside || isGeneric {
			continue
		}
		id.add(c.client.spelling(text))
		id.add(c.client.spelling(c.word))
		id.addClient(c.client)
	}
	switch {
	case id.count == 0 && catalogue().contacts[p.host] != nil:
		id.Client = catalogue().contacts[p.host]
		id.Kind = id.Client.Purpose.Kind()
		id.addClient(id.Client)
	case id.Kind == Crawler && id.Client == nil:
		id.Client = clientByPrefix(id.names[0])
		id.addClient(id.Client)
	}
	return id
}

// isPerson reports whether the header has a browser's shape and too little
// evidence of being anything else.
func (p *parser) isPerson() bool {
	switch {
	case p.seen.has(desktopApp) && !p.contact && !p.seen.has(distinct|listed):
		return true
	case p.evidence == strong, p.evidence == weak && !p.seen.has(handset|toolbars):
		return false
	case p.seen.has(engine):
		return true
	case !p.seen.has(mozilla):
		return false
	case p.seen.has(platform | handset):
		// Consoles and the oldest browsers name no engine.
		return !slices.ContainsFunc(p.candidates[:p.count], func(c candidate) bool { return c.declared || c.client != nil })
	}
	return p.count == 0
}

// isProgram reports whether a person's header comes from something that shows no pages.
func (p *parser) isProgram() bool {
	switch {
	case !p.seen.has(engine), p.seen.has(program):
		return true
	case !p.seen.has(mozilla), p.seen.has(handset | webView | desktopApp | toolbars):
		return false // Text browsers list their libraries, and phones, apps and add-ons are called anything.
	}
	return p.seen.has(serves) || slices.ContainsFunc(p.candidates[:p.count], candidate.isToolOrService)
}

// isApp reports whether the header is that of an app on a person's device.
// Apps are called anything: Spider Solitaire, ChatBot, Yandex.
func (p *parser) isApp() bool {
	onDevice := p.seen.has(appLibrary|appName) || p.seen.has(handset) && p.evidence < strong
	return onDevice && !p.contact && !p.seen.has(distinct)
}

func (p *parser) isAppNamedLikeCrawler(c candidate) bool {
	return c.client.is(Crawler) && !c.traits.has(listed) && p.isApp()
}

// clientOf returns the first catalogued crawler or service among names. Other
// clients are built on tools, so a tool is the client only if no bot claims to be.
func clientOf(names []candidate) *Client {
	var shared, botLibrary *Client
	for _, c := range names {
		switch {
		case c.client == nil:
		case c.client.shared:
			shared = c.client
		case !c.client.is(Tool):
			return c.client
		case c.traits.has(calledBot):
			botLibrary = c.client
		}
	}
	if client := cmp.Or(shared, botLibrary); client != nil {
		return client
	}
	if len(names) > 0 && !slices.ContainsFunc(names[1:], candidate.isCalledBot) {
		return names[0].client
	}
	return nil
}

func (p *parser) kind(client *Client) Kind {
	switch {
	case p.seen.has(listed):
		return Crawler
	case client != nil:
		return client.Purpose.Kind()
	case p.isApp():
		return Tool
	case p.seen.has(serves):
		return Service
	case p.seen.has(crawls), p.seen.has(collects) && p.contact:
		return Crawler
	}
	return Tool
}

func (c candidate) isToolOrService() bool { return c.client.is(Tool) || c.client.is(Service) }

func (c candidate) isDeclared() bool  { return c.declared }
func (c candidate) isCalledBot() bool { return c.traits.has(calledBot) }
