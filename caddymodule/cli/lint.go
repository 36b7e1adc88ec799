package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/robots"
)

func lintCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "lint <file|url>",
		Short: "Finds mistakes in a robots.txt",
		Long: `Prints each finding with its line, what crawlers will do with it, and the fix.
A - reads the file from standard input.

Exits with 0 if there is at most advice, 1 if there are mistakes, and 2 if the
file cannot be read.`,
		Example: "caddy robots lint https://example.com/robots.txt",
	}, lint)
}

type lintResult struct {
	File     string           `json:"file"`
	Findings []robots.Finding `json:"findings"`
}

func lint(cmd *cobra.Command, args []string, out output) (exitCode, error) {
	if len(args) != 1 {
		return 0, errors.New("expected one file or URL, or - for standard input")
	}
	file, err := read(cmd.Context(), args[0], robots.Parse)
	if err != nil {
		return 0, err
	}
	code, result := exitOK, lintResult{nameOf(args[0]), append([]robots.Finding{}, rules.Lint(file)...)}
	if slices.ContainsFunc(result.Findings, func(f robots.Finding) bool { return f.Severity == robots.Mistake }) {
		code = exitFound
	}
	return code, show(out, result, func(w io.Writer, result lintResult) {
		for _, f := range result.Findings {
			fmt.Fprintf(w, "%s:%d: %s: %s\n", safetext.Printable(result.File), f.Line, f.Severity, f.Message)
		}
	})
}
