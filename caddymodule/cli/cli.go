// Package cli adds the caddy robots commands.
package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/internal/safetext"
)

func init() {
	caddycmd.RegisterCommand(caddycmd.Command{
		Name:  "robots",
		Short: "Commands for working with robots.txt",
		Long: `
Tests URLs against a robots.txt file, finds mistakes in one, replays access
logs against one, prints one to start from, and shows what a running Caddy enforces.`,
		CobraFunc: func(cmd *cobra.Command) {
			cmd.AddCommand(checkCommand(), lintCommand(), auditCommand(), starterCommand(), statusCommand())
			// Caddy would exit with 1, which here means "denied".
			cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
				fail(fmt.Errorf("%w; see %s --help", err, cmd.CommandPath()))
				return nil
			})
			cmd.Run = func(cmd *cobra.Command, args []string) {
				if len(args) > 0 {
					fail(fmt.Errorf("unknown command %q; expected check, lint, audit, starter or status", args[0]))
				}
				_ = cmd.Help()
			}
		},
	})
}

type exitCode int

const (
	exitOK    exitCode = 0
	exitFound exitCode = 1 // a URL is denied, or the file has mistakes
	exitError exitCode = 2
)

// An action is the work of a command.
type action func(cmd *cobra.Command, args []string, out output) (exitCode, error)

// command gives cmd its action and the --json flag. It exits by itself, as
// Caddy has no way to exit with 1 and no message.
func command(cmd *cobra.Command, run action) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "Print JSON")
	cmd.Run = func(cmd *cobra.Command, args []string) {
		stdout := bufio.NewWriter(os.Stdout)
		code, err := run(cmd, args, output{stdout, *asJSON})
		if err == nil {
			err = stdout.Flush()
		}
		if err != nil {
			fail(err)
		}
		os.Exit(int(code))
	}
	return cmd
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "Error:", safetext.Printable(err.Error()))
	os.Exit(int(exitError))
}

type output struct {
	io.Writer
	asJSON bool
}

// show writes result as JSON if that was asked for, and else calls text.
func show[T any](out output, result T, text func(w io.Writer, result T)) error {
	if !out.asJSON {
		text(out, result)
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
