package caddymodule

import (
	"fmt"

	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/internal/guard"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

// Challenge configures the check of clients that have a browser's header, at
// the pages that the `*` group disallows. The most that a person meets is one button.
type Challenge struct {
	// How many of the site's disallowed pages a minute need no press. With 0 the
	// button is always shown. The most is 1,000,000. Default: 60
	Automatic *int `json:"automatic,omitempty"`

	// The path of an HTML template to show in place of the built-in page. It
	// must have `{{.Form "Continue"}}` once. It is read when the configuration loads.
	Page string `json:"page,omitempty"`
}

func (c *Challenge) check() error {
	if c != nil && c.Automatic != nil && (*c.Automatic < 0 || *c.Automatic > challenge.MaxAutomatic) {
		return badAutomatic(fmt.Sprint(*c.Automatic))
	}
	return nil
}

func badAutomatic(got string) error {
	return fmt.Errorf("automatic is %q; expected a whole number from 0 to %d", got, challenge.MaxAutomatic)
}

func (c *Challenge) config() (*guard.ChallengeConfig, error) {
	if c == nil {
		return nil, nil
	}
	config := &guard.ChallengeConfig{Automatic: challenge.DefaultAutomatic, Page: challenge.DefaultPage()}
	if c.Automatic != nil {
		config.Automatic = *c.Automatic
	}
	if c.Page == "" {
		return config, nil
	}
	text, err := source.ReadFile(c.Page)
	if err == nil {
		config.Page, err = challenge.ParsePage(text)
	}
	if err != nil {
		return nil, fmt.Errorf("the challenge's page %s: %w", c.Page, err)
	}
	return config, nil
}
