package caddymodule

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce/throttle"
	"github.com/caddyrobots/caddy-robots/internal/guard"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

var errTwoSources = errors.New("there is already a source of rules; expected at most one of file, url and text")

// check finds what is wrong with the options. JSON and the Caddyfile share it;
// the latter calls it after each line, to say which line is wrong.
func (h *Handler) check() error {
	if len(slices.DeleteFunc([]string{h.File, h.URL, h.Text}, func(s string) bool { return s == "" })) > 1 {
		return errTwoSources
	}
	if source.IsURL(h.File) {
		return errors.New("the file is a URL; expected a path, or the url option")
	}
	if h.URL != "" && !hasPlaceholder(h.URL) {
		if _, err := source.NewURL(h.URL); err != nil {
			return err
		}
	}
	if h.Refresh < 0 {
		return errors.New("refresh is negative; expected a duration such as 10m")
	}
	if h.ServeOff && len(h.Block) > 0 {
		return errors.New("block cannot go with serve off, as crawlers could not read the rules that they are held to; expected only one of them")
	}
	if h.Throttle != nil && (*h.Throttle < 1 || *h.Throttle > throttle.MaxPlaces) {
		return badThrottle(strconv.Itoa(*h.Throttle))
	}
	options := h.rulesOptions()
	options.Block = slices.DeleteFunc(slices.Clone(h.Block), hasPlaceholder)
	if _, err := options.Build(func(string) (func() *rules.List, error) { return nil, nil }); err != nil {
		return err
	}
	for _, location := range h.locations() {
		if err := checkLocation(*location); err != nil {
			return err
		}
	}
	_, err := h.Verify.config()
	return errors.Join(err, h.CrawlDelay.check(), h.Challenge.check())
}

func badThrottle(got string) error {
	return fmt.Errorf("got %q as the throttle's places; expected a whole number from 1 to %d. "+
		"Choose a quarter to a half of what the app can work on at once: with pm.max_children = 8 in php-fpm, write throttle 2", got, throttle.MaxPlaces)
}

func (h *Handler) rulesOptions() rules.Options {
	return rules.Options{Block: h.Block, Crawlers: h.Crawlers, Wildcard: h.Wildcard}
}

// config turns the options into the guard's, and loads the modules among them.
func (h *Handler) config(ctx caddy.Context) (guard.Config, error) {
	config := guard.Config{
		Options: h.rulesOptions(), Location: cmp.Or(h.File, h.URL), Text: h.Text,
		Refresh: time.Duration(h.Refresh), ServeOff: h.ServeOff, DryRun: h.DryRun, Noindex: h.Noindex, Deny: h.Deny,
	}
	if h.Throttle != nil {
		config.Throttle = *h.Throttle
	}
	var errs [4]error
	config.Except, errs[0] = h.loadExcept(ctx)
	config.Challenge, errs[1] = h.Challenge.config()
	config.Pace, errs[2] = h.CrawlDelay.config(ctx, h.app)
	config.Verify, errs[3] = h.Verify.config()
	return config, errors.Join(errs[:]...)
}

func (h *Handler) loadExcept(ctx caddy.Context) (func(*http.Request) bool, error) {
	if len(h.ExceptRaw) == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(h.ExceptRaw, func(set caddy.ModuleMap) bool { return len(set) == 0 }) {
		return nil, errors.New("except has an empty matcher set, which matches every request; expected a matcher such as path")
	}
	loaded, err := ctx.LoadModule(h, "ExceptRaw")
	if err != nil {
		return nil, fmt.Errorf("loading except: %w", err)
	}
	var sets caddyhttp.MatcherSets
	if err := sets.FromInterface(loaded); err != nil {
		return nil, fmt.Errorf("loading except: %w", err)
	}
	logger := ctx.Logger()
	return func(r *http.Request) bool {
		// A matcher that fails must not fail the request, or hide the other sets.
		return slices.ContainsFunc(sets, func(set caddyhttp.MatcherSet) bool {
			matches, err := set.MatchWithError(r)
			if err != nil {
				logger.Debug("an except matcher failed", zap.Error(err))
			}
			return matches
		})
	}, nil
}

func checkLocation(location string) error {
	if strings.Contains(location, "{http.") {
		return fmt.Errorf("%q depends on the request; expected a fixed path or URL. With no source, each host's own /robots.txt is enforced", location)
	}
	if hasPlaceholder(location) {
		return nil // It is checked once it is expanded.
	}
	_, err := source.At(location)
	return err
}

func hasPlaceholder(s string) bool { return strings.Contains(s, "{") }

// locations returns the options that may be a path or URL.
func (h *Handler) locations() []*string {
	locations := []*string{&h.File, &h.URL}
	for i := range h.Block {
		locations = append(locations, &h.Block[i])
	}
	if h.Verify != nil {
		for _, ranges := range h.Verify.Ranges {
			for i := range ranges {
				locations = append(locations, &ranges[i])
			}
		}
		for i := range h.Verify.Keys {
			locations = append(locations, &h.Verify.Keys[i].Directory)
		}
	}
	if h.Challenge != nil {
		locations = append(locations, &h.Challenge.Page)
	}
	return locations
}

// expandPlaceholders fills in the global ones, such as {env.SITE}.
func (h *Handler) expandPlaceholders() error {
	repl := caddy.NewReplacer()
	for _, location := range h.locations() {
		expanded, err := repl.ReplaceOrErr(*location, true, true)
		if err != nil {
			return fmt.Errorf("%w; expected a fixed path or URL", err)
		}
		*location = expanded
	}
	return nil
}
