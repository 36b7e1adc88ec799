package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/source"
)

// stdin is the argument that stands for standard input.
const stdin = "-"

// policyFlags are the handler's options that bear on a verdict.
type policyFlags struct{ rules.Options }

func (p *policyFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&p.Block, "block", nil, "As the block option: ai, a purpose, a name, or a list's file or URL")
	flags.StringSliceVar(&p.Crawlers, "crawlers", nil, "As the crawlers option: more names to know as crawlers")
	flags.TextVar(&p.Wildcard, "wildcard", p.Wildcard, "As the wildcard option, `whom` * applies to: crawlers, bots or none")
}

// judge checks the options, and reads the lists among them.
func (p *policyFlags) judge(ctx context.Context) (*rules.Judge, error) {
	return p.Build(func(location string) (func() *rules.List, error) {
		list, err := read(ctx, location, rules.ListFormat.Parse)
		return func() *rules.List { return list }, err
	})
}

func loadPolicy(ctx context.Context, judge *rules.Judge, location string, args []string) (enforce.Policy, error) {
	if location == stdin && slices.Contains(args, stdin) {
		return enforce.Policy{}, errors.New("standard input can be read only once")
	}
	file, err := read(ctx, location, rules.FileFormat.Parse)
	return judge.Policy(file, nameOf(location)), err
}

// read parses what is at a path or URL, or on standard input.
func read[T any](ctx context.Context, location string, parse func(string) (T, error)) (value T, err error) {
	text, err := fetch(ctx, location)
	if err == nil {
		value, err = parse(text)
	}
	if _, hasName := errors.AsType[*os.PathError](err); err != nil && !hasName {
		err = fmt.Errorf("%s: %w", nameOf(location), err)
	}
	return value, err
}

func fetch(ctx context.Context, location string) (string, error) {
	if location == stdin {
		return source.ReadAll(os.Stdin)
	}
	if !source.IsURL(location) {
		return source.ReadFile(location)
	}
	url, err := source.NewURL(location)
	if err != nil {
		return "", err
	}
	return url.Fetch(ctx)
}

// nameOf returns a location as it is shown.
func nameOf(location string) string {
	if location == stdin {
		return "stdin"
	}
	return source.NameOf(location)
}
