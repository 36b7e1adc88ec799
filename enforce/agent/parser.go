package agent

// A parser collects, word by word, what a header says. From
//
//	Mozilla/5.0 (Linux; Android 14; Power Bot) Chrome/140.0 Quartz PageBot/2.0 (like Googlebot)
//
// it learns that this is a phone's browser. "Power Bot" is weak evidence of a
// bot, which means nothing on a phone. "Quartz PageBot" is strong evidence, and
// a candidate for the name. Googlebot is only mentioned, so it does not count.
type parser struct {
	scanner

	seen     traits   // of all words and addresses, except those only mentioned
	browser  traits   // of the words since the latest browser's header began
	evidence evidence // the strongest so far
	contact  bool     // an address was given, or a name after "compatible"
	host     string   // of the last address that the client gave as its own

	pending      traits    // compatible or mention, until the words that they govern end
	pendingDepth int       // the depth of the word that set pending
	phrase       candidate // the words being read, or those just before an address

	count      int
	candidates [8]candidate
}

// evidence is how surely a word shows that no person sent the header.
type evidence uint8

const (
	none   evidence = iota
	weak            // enough, unless a device's maker or a toolbar may have written it
	strong          // enough in any header
)

// A candidate is a run of words that may be the client's name.
type candidate struct {
	start, end int
	word       string // a word in it that is a name by itself: Slurp, of Yahoo! Slurp
	client     *Client
	traits     traits
	product    bool // it stands where names do, not in a comment's prose
	declared   bool // the header marks it as the client's own
}

// addWord takes in the scanner's word, given what is known of it.
func (p *parser) addWord(t traits, client *Client) {
	pending := p.takePending()
	switch {
	case t.has(compatible | mention):
		p.endPhrase()
		p.pending, p.pendingDepth = t&(compatible|mention), p.depth
		return
	case t.has(filler|platform|handset) && p.continuesPhrase():
		p.phrase.end = p.end // "Acme Mobile Crawler" is one name.
	case t.has(browserWord | appLibrary):
		p.endPhrase()
	case pending.has(mention):
		p.pending = mention
		return
	case p.isValue() && client == nil:
		p.endPhrase()
	default:
		p.addName(t, client, pending.has(compatible))
	}
	if t.has(mozilla) && p.depth == 0 {
		p.browser = 0 // A proxy may join two copies of a browser's header.
	}
	if p.inModel() {
		t &^= program // A phone may be called Excel.
	}
	p.seen |= t
	p.browser |= t
}

// takePending returns what an earlier word says of the scanner's word, and clears it.
func (p *parser) takePending() traits {
	pending := p.pending
	p.pending = 0
	if p.gap == clause {
		pending &^= mention
	}
	if p.depth > p.pendingDepth {
		pending &^= compatible // Televisions send "Compatible (maker, model)".
	}
	return pending
}

func (p *parser) continuesPhrase() bool { return p.phrase.end > 0 && p.gap == space }

// addName takes in a word that may be, or be part of, the client's name.
func (p *parser) addName(t traits, client *Client, afterCompatible bool) {
	byItself := t.has(distinct|listed) || t.has(calledBot) && !t.has(generic)
	c := &p.phrase
	if !p.continuesPhrase() || byItself && c.word != "" {
		p.endPhrase()
		c.start, c.declared = p.start, afterCompatible
		c.product = p.depth == 0 || p.count == 0 && !p.seen.has(platform|handset)
	}
	// A catalogued word that is also an ordinary one counts only at the start.
	if byItself || client != nil && c.start == p.start {
		c.word, c.client = p.token(), client
	}
	c.end = p.end
	c.traits |= t
	introduced := p.contact || p.followsLabel() && !p.inModel()
	c.product = c.product || p.versioned() || introduced && client.is(Crawler)

	weight := p.weigh(t, afterCompatible)
	c.declared = c.declared || weight > none && (byItself || c.product)
	p.evidence = max(p.evidence, weight)
	p.contact = p.contact || afterCompatible
	if afterCompatible && p.isLabel() {
		p.pending = compatible // The name is still to come in "compatible; agent: Acme".
	}
}

// weigh returns how surely the scanner's word shows that the sender is not the
// browser that the rest of the header may describe.
func (p *parser) weigh(t traits, afterCompatible bool) evidence {
	switch {
	case t.has(distinct), afterCompatible && (p.browser.has(engine) || t.has(calledBot|listed)):
		return strong
	case t.has(calledBot | listed):
		// Any two of these signs show a product, and not a phone model such as Power Bot.
		coined, versioned, trailing := !t.has(generic), p.versioned(), p.depth == 0 && p.browser.has(engine)
		if !p.inModel() && (coined && (versioned || trailing) || versioned && trailing) {
			return strong
		}
		return weak
	case afterCompatible && p.versioned():
		return weak
	}
	return none
}

// inModel reports whether the scanner is in the comment that names a phone or another device.
func (p *parser) inModel() bool { return p.depth > 0 && p.browser&(handset|engine) == handset }

// addAddress takes in the scanner's URL or e-mail address. An address is never
// a name, but it marks the words before it as one.
func (p *parser) addAddress() {
	// Much software gives the host that it is installed on, which may be called
	// anything. So only a path or a mailbox can say that a client crawls.
	host, rest := splitAddress(p.token())
	t := stemsIn(host)&(engine|serves) | stemsIn(rest)
	p.pending = 0
	switch {
	case t.has(engine):
		// A browser may give its own home page.
	case p.isPageAddress(t):
		p.phrase = candidate{}
	default:
		p.addContact(t)
		p.host = host
	}
	p.endPhrase()
}

// isPageAddress reports whether a browser's add-on may have appended the
// scanner's address, as in "Initiator: https://a.example/".
func (p *parser) isPageAddress(t traits) bool {
	if !p.seen.has(engine) || p.evidence > none || p.contact || p.isMarkedAsContact() {
		return false
	}
	standsAlone := p.phrase.end == 0 && p.count == 0 && !t.has(crawls)
	return standsAlone || p.followsLabel() && p.phrase.client == nil
}

// addContact takes in an address that the client gives as its own.
func (p *parser) addContact(t traits) {
	weight := weak
	afterProduct := p.phrase.product && p.seen&(engine|toolbars) == engine && !p.isValue()
	if !p.inModel() && (afterProduct || p.hasPlus() || t.has(crawls)) {
		weight = strong
	}
	if p.isBareAddress() && !t.has(calledBot) {
		weight = none // Devices and apps write such paths too: com.acme.app/release.
	}
	p.evidence = max(p.evidence, weight)
	p.seen |= t & (crawls | serves)
	p.phrase.declared = p.phrase.declared || !p.contact && (p.phrase.product || p.gap == space)
	p.contact = true
}

// endPhrase keeps the current phrase if it may be a name.
func (p *parser) endPhrase() {
	if p.phrase.end == 0 {
		return
	}
	room := len(p.candidates)
	if !p.phrase.declared {
		room /= 2 // Other words must not crowd out a name.
	}
	if (p.phrase.product || p.phrase.declared) && p.count < room {
		p.candidates[p.count] = p.phrase
		p.count++
	}
	p.phrase = candidate{}
}
