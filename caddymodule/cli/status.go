package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/internal/render"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

type statusFlags struct {
	address, config, adapter string
	site                     string
}

func statusCommand() *cobra.Command {
	s := new(statusFlags)
	cmd := command(&cobra.Command{
		Use:   "status [--site <name>] [--address <interface>] [--config <path> [--adapter <name>]]",
		Short: "Shows what a running Caddy enforces",
		Long: `Prints for each site what it enforces, the health of its sources, the decisions
since Caddy started, and the last hour with advice. It asks the admin API.
Of many sites, only the busiest have details, unless one is named with --site.`,
	}, s.run)
	cmd.Flags().StringVar(&s.site, "site", "", "Show only the site that has this `name` or host")
	cmd.Flags().StringVar(&s.address, "address", "", "Address of the admin API, if not the default")
	cmd.Flags().StringVarP(&s.config, "config", "c", "", "Configuration file to take that address from")
	cmd.Flags().StringVarP(&s.adapter, "adapter", "a", "", "Name of the config adapter to apply")
	return cmd
}

func (s *statusFlags) run(_ *cobra.Command, args []string, out output) (exitCode, error) {
	if len(args) > 0 {
		return 0, errors.New("expected no arguments")
	}
	address, err := caddycmd.DetermineAdminAPIAddress(s.address, nil, s.config, s.adapter)
	if err != nil {
		return 0, err
	}
	resp, err := caddycmd.AdminAPIRequest(address, http.MethodGet, stats.StatusPath+"?site="+url.QueryEscape(s.site), nil, nil)
	if err != nil {
		return 0, fmt.Errorf("asking Caddy at %s: %w", address, err)
	}
	defer resp.Body.Close()
	var status stats.Status
	if err := json.NewDecoder(resp.Body).Decode(&status); err != nil {
		return 0, fmt.Errorf("reading Caddy's answer: %w", err)
	}
	return exitOK, show(out, status, render.Status)
}
