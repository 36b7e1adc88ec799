package caddymodule

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/internal/guard"
)

// A position is where in the routes a handler stands.
type position struct {
	server *caddyhttp.Server
	bind   string          // the addresses that the server listens on
	name   string          // the first host of the outermost route that has one, or else the server's addresses
	hosts  map[string]bool // those of that route, in lower case; nil if there is no such route

	// isFirst says that it is on the main routes, and no handler before it can change its response.
	isFirst bool

	// isBesidePass says that it is a dry run, and a handler with deny pass may see the same requests.
	isBesidePass bool
}

// locateHandlers gives each handler its position and its site, and keeps made-up
// requests out of the health checks. The routes are complete only after
// provisioning, and HTTP may start before this app, so a client may be the first to ask.
func (a *App) locateHandlers() {
	a.located.Do(func() {
		for _, server := range a.servers {
			outside := position{server: server, bind: bindOf(server), name: strings.Join(server.Listen, " ")}
			for _, route := range server.NamedRoutes {
				locateIn(caddyhttp.RouteList{*route}, outside)
			}
			outside.isFirst = true
			locateIn(server.Routes, outside)
			wrapProxiesOf(server)
		}
		for _, h := range a.handlers {
			h.position.isBesidePass = h.DryRun && slices.ContainsFunc(a.handlers, func(other *Handler) bool {
				return other.Deny == guard.DenyPass && h.position.overlaps(other.position)
			})
		}
		a.shared.SetSites(sitesOf(a.handlers))
	})
}

// bindOf returns the addresses that a server listens on, without their ports.
func bindOf(server *caddyhttp.Server) string {
	var hosts []string
	for _, listen := range server.Listen {
		address, _ := caddy.ParseNetworkAddress(listen) // The HTTP app refuses a bad one.
		hosts = append(hosts, address.Host)
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), " ")
}

// locateIn reports whether a handler after these routes would still be the first.
func locateIn(routes caddyhttp.RouteList, outside position) (isFirst bool) {
	for _, route := range routes {
		inside := outside.within(route)
		for _, handler := range route.Handlers {
			switch handler := handler.(type) {
			case *Handler:
				handler.position = inside
			case *Report:
				handler.site = inside.name
			case *caddyhttp.Subroute:
				inside.isFirst = locateIn(handler.Routes, inside)
			case *caddyhttp.VarsMiddleware: // This is what the root directive becomes.
			default:
				inside.isFirst = false
			}
		}
		outside.isFirst = outside.isFirst && (inside.isFirst || route.Terminal)
	}
	return outside.isFirst
}

func (p position) within(route caddyhttp.Route) position {
	for _, set := range route.MatcherSets {
		for _, matcher := range set {
			hosts, ok := matcher.(*caddyhttp.MatchHost)
			if !ok || len(*hosts) == 0 || p.hosts != nil {
				continue
			}
			p.name, p.hosts = (*hosts)[0], map[string]bool{}
			for _, host := range *hosts {
				p.hosts[strings.ToLower(host)] = true
			}
		}
	}
	return p
}

// overlaps reports whether two positions are on one server and have a host in common.
// One that has no hosts, as in a named route, shares every host.
func (p position) overlaps(other position) bool {
	for host := range p.hosts {
		if other.hosts[host] {
			return p.server == other.server
		}
	}
	return p.server == other.server && (p.hosts == nil || other.hosts == nil)
}

// sitesOf groups the handlers by the name of their position.
func sitesOf(handlers []*Handler) []*guard.Site {
	type spot struct {
		server *caddyhttp.Server
		name   string
	}
	sites, isHidden := map[string]*guard.Site{}, map[spot]bool{}
	for _, h := range handlers {
		name := cmp.Or(h.position.name, "other")
		if sites[name] == nil {
			sites[name] = &guard.Site{Name: name}
		}
		site := sites[name]
		site.Hosts = append(site.Hosts, slices.Sorted(maps.Keys(h.position.hosts))...)
		site.Guards = append(site.Guards, h.guard)

		here := spot{h.position.server, name}
		if isHidden[here] && h.guard.Publishes() {
			h.logger.Warn("several robots directives enforce rules on one site, but only the first is published; join them", zap.String("site", name))
		}
		isHidden[here] = isHidden[here] || h.guard.HidesOthers()
	}
	return slices.Collect(maps.Values(sites))
}
