package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/examples/starters"
	"github.com/caddyrobots/caddy-robots/internal/render"
)

func starterCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "starter [<name>]",
		Short: "Prints a robots.txt for a common app",
		Long: `Prints a robots.txt that disallows an app's costly URLs, and leaves its pages,
feeds and logins open. Without a name, it lists the starters.`,
		Example: "caddy robots starter mediawiki >> robots.txt",
	}, starter)
}

type starterResult struct {
	Name string `json:"name"`
	App  string `json:"app"`
	Text string `json:"text,omitempty"`
}

func starter(_ *cobra.Command, args []string, out output) (exitCode, error) {
	if len(args) > 1 {
		return 0, errors.New("expected one name, or none for the list")
	}
	var list []starterResult
	var names []string
	for _, s := range starters.All() {
		if len(args) == 1 && strings.EqualFold(args[0], s.Name) {
			return exitOK, show(out, starterResult{s.Name, s.App, s.Text}, func(w io.Writer, s starterResult) { fmt.Fprint(w, s.Text) })
		}
		list = append(list, starterResult{Name: s.Name, App: s.App})
		names = append(names, s.Name)
	}
	if len(args) == 1 {
		return 0, fmt.Errorf("there is no starter %q; expected one of: %s", args[0], strings.Join(names, ", "))
	}
	return exitOK, show(out, list, writeStarters)
}

func writeStarters(w io.Writer, list []starterResult) {
	table := render.NewTable(w, "NAME", "FOR")
	for _, s := range list {
		table.Row(s.Name, s.App)
	}
	table.Flush()
}
