package caddymodule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
)

func init() {
	httpcaddyfile.RegisterDirective("robots", parseDirective)
	// In a later place, a site's deferred Cache-Control could be added to a denial.
	httpcaddyfile.RegisterDirectiveOrder("robots", httpcaddyfile.Before, "header")
}

// parseDirective finds the matcher. Caddy would take any lone argument that
// starts with a slash for one, and then enforce nothing.
func parseDirective(h httpcaddyfile.Helper) ([]httpcaddyfile.ConfigValue, error) {
	h.Next()
	args := h.RemainingArgs()
	h.Reset()

	var matchers caddy.ModuleMap
	if len(args) > 1 || len(args) == 1 && (args[0] == "*" || strings.HasPrefix(args[0], "@")) {
		h.Next()
		var err error
		matchers, err = h.ExtractMatcherSet()
		if err != nil {
			return nil, h.WrapErr(err)
		}
	}
	handler := new(Handler)
	if err := handler.UnmarshalCaddyfile(h.Dispenser); err != nil {
		return nil, err
	}
	return h.NewRoute(matchers, handler), nil
}

// UnmarshalCaddyfile sets up the handler from Caddyfile tokens. Syntax:
//
//	robots [<matcher>] [<file>] {
//		file <path>
//		url <url>
//		text <heredoc>
//		refresh <duration>
//		block <ai|seo|purpose|name|list>...
//		serve off
//		dry_run
//		except <matcher>
//		wildcard crawlers|bots|none
//		crawlers <name>...
//		deny respond|error|pass
//		noindex
//		challenge {
//			automatic <n>
//			page <file>
//		}
//		throttle <n>
//		crawl_delay {
//			burst <n>
//			per_ip
//			store <module> ...
//		}
//		verify {
//			builtin off
//			ranges <name> <cidr|url|file>...
//			rdns <name> <domain>...
//			keys <name> <origin> [<file|url>]
//			resolver <address>
//			impostors deny
//			proxy none
//		}
//	}
func (h *Handler) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next() // consume directive name
	switch args := d.RemainingArgs(); {
	case len(args) > 1:
		return d.Err("too many arguments; expected: robots [<matcher>] [<file>]")
	case len(args) == 1 && strings.Contains(args[0], "*"):
		return d.Errf("%q would be read as the file; for a path matcher, expected a named one: @name path %[1]s, then robots @name", args[0])
	case len(args) == 1:
		if _, isOption := h.options(d).find(args[0]); isOption {
			return d.Errf("%q would be read as the file; expected options in a block: robots { ... }", args[0])
		}
		err := h.setSource(&h.File)(args[0])
		if err := errors.Join(err, h.check()); err != nil {
			return d.WrapErr(err)
		}
	}
	return h.options(d).parse(d, h.check)
}

func (h *Handler) options(d *caddyfile.Dispenser) grammar {
	return grammar{
		{"file <path>", one(h.setSource(&h.File))},
		{"url <url>", one(h.setSource(&h.URL))},
		{"text <heredoc>", one(h.setSource(&h.Text))},
		{"refresh <duration>", one(func(arg string) error {
			every, err := caddy.ParseDuration(arg)
			if err != nil || every <= 0 {
				return fmt.Errorf("got %q; expected a duration such as 10m", arg)
			}
			h.Refresh = caddy.Duration(every)
			return nil
		})},
		{"block <ai|seo|purpose|name|list>...", list(&h.Block)},
		{"serve off", flag(&h.ServeOff, "off")},
		{"dry_run", flag(&h.DryRun)},
		{"except <matcher>", func(args []string) error { return h.addExcept(d, args) }},
		{"wildcard crawlers|bots|none", word(&h.Wildcard)},
		{"crawlers <name>...", list(&h.Crawlers)},
		{"deny respond|error|pass", word(&h.Deny)},
		{"noindex", flag(&h.Noindex)},
		{"challenge [{ ... }]", block(d, h.check, func() grammar { return ensure(&h.Challenge).options() })},
		{"throttle <n>", func(args []string) error {
			given := strings.Join(args, " ")
			places, err := strconv.Atoi(given)
			if err != nil {
				return badThrottle(given)
			}
			h.Throttle = &places
			return nil
		}},
		{"crawl_delay [{ ... }]", block(d, h.check, func() grammar { return ensure(&h.CrawlDelay).options(d) })},
		{"verify [{ ... }]", block(d, h.check, func() grammar { return ensure(&h.Verify).options() })},
	}
}

func (h *Handler) setSource(field *string) func(string) error {
	return func(arg string) error {
		if *field != "" {
			return errTwoSources
		}
		if arg == "" {
			return errUsage // Leaving it out would enforce the site's own file instead.
		}
		*field = arg
		return nil
	}
}

// addExcept reads matchers as Caddy's not matcher does: on the line, or in a block.
func (h *Handler) addExcept(d *caddyfile.Dispenser, args []string) error {
	if len(args) > 0 && strings.ContainsAny(args[0][:min(len(args[0]), 1)], "@/*") {
		return fmt.Errorf("got %q; expected a matcher with its name, such as: except path /feed/*", args[0])
	}
	unread(d, args)
	tokens := d.NewFromNextSegment()
	tokens.Next()
	set, err := caddyhttp.ParseCaddyfileNestedMatcherSet(tokens)
	if err != nil {
		return located{err}
	}
	if len(set) == 0 {
		return errUsage
	}
	h.ExceptRaw = append(h.ExceptRaw, set)
	return nil
}

// unread steps back over arguments that another module is to read.
func unread(d *caddyfile.Dispenser, args []string) {
	for range args {
		d.Prev()
	}
}

func (c *Challenge) options() grammar {
	return grammar{
		{"automatic <n>", one(func(arg string) error {
			n, err := strconv.Atoi(arg)
			if err != nil {
				return badAutomatic(arg)
			}
			c.Automatic = &n
			return nil
		})},
		{"page <file>", one(text(&c.Page))},
	}
}

func (c *CrawlDelay) options(d *caddyfile.Dispenser) grammar {
	return grammar{
		{"burst <n>", one(func(arg string) (err error) {
			c.Burst, err = strconv.Atoi(arg)
			if err != nil || c.Burst == 0 {
				return badBurst(arg)
			}
			return nil
		})},
		{"per_ip", flag(&c.PerIP)},
		{"store redis <url>", func(args []string) error {
			if len(args) == 0 {
				return errUsage
			}
			id := storeNamespace + "." + args[0]
			if _, err := caddy.GetModule(id); err != nil {
				// The word is not quoted, as it may be a URL with a password.
				return errors.New("this Caddy has no such store; expected store redis <url>, in a Caddy built with caddymodule/redisstore")
			}
			unread(d, args[1:])
			store, err := caddyfile.UnmarshalModule(d, id)
			if err != nil {
				return located{err}
			}
			c.StoreRaw = caddyconfig.JSONModuleObject(store, "module", args[0], nil)
			return nil
		}},
	}
}

func (v *Verify) options() grammar {
	return grammar{
		{"builtin off", flag(&v.BuiltinOff, "off")},
		{"ranges <name> <cidr|url|file>...", listByName(&v.Ranges)},
		{"rdns <name> <domain>...", listByName(&v.RDNS)},
		{"keys <name> <origin> [<file|url>]", func(args []string) error {
			if len(args) < 2 || len(args) > 3 {
				return errUsage
			}
			v.Keys = append(v.Keys, Signer{Name: args[0], Origin: args[1], Directory: strings.Join(args[2:], "")})
			return nil
		}},
		{"resolver <address>", one(text(&v.Resolver))},
		{"impostors deny", flag(&v.DenyImpostors, "deny")},
		{"proxy none", flag(&v.NoProxy, "none")},
	}
}

func ensure[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

// Interface guard
var _ caddyfile.Unmarshaler = (*Handler)(nil)
