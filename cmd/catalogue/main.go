// Catalogue compares the catalogue of known clients with a public list, for
// those who maintain it. It reads a robots.txt from standard input, and prints
// each name that has no line yet. It exits with 1 if there is one.
//
//	curl -fsS https://raw.githubusercontent.com/ai-robots-txt/ai.robots.txt/main/robots.txt | go run ./cmd/catalogue
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/ascii"
	"github.com/caddyrobots/caddy-robots/internal/rules"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

func main() {
	missing, err := missingFrom(os.Stdin)
	if err != nil {
		fmt.Fprintln(os.Stderr, "catalogue:", err)
		os.Exit(2)
	}
	for _, name := range missing {
		fmt.Printf("%-34q %s\n", name, treatment(name))
	}
	if len(missing) > 0 {
		os.Exit(1)
	}
}

// missingFrom returns the names of a list that could have a line, and have none.
func missingFrom(input io.Reader) (missing []string, err error) {
	text, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	list, err := rules.Parse(string(text))
	if err != nil {
		return nil, err
	}
	if list.NumGroups() == 0 {
		return nil, errors.New("expected a robots.txt with User-agent lines on standard input")
	}
	known := ascii.Map[bool]{robots.Wildcard: true, syntax.TrainingToken: true}
	for client := range agent.Clients() {
		known.Set(client.Name, true)
		for _, name := range client.Fallback {
			known.Set(name, true)
		}
	}
	for group := range list.Groups() {
		// A reader refuses the names that people's browsers and apps send.
		if _, err := agent.NewReader(group.Name()); err == nil && !known.Get(group.Name()) {
			missing = append(missing, group.Name())
		}
	}
	return missing, nil
}

// treatment says what the module takes a name for today. A variant may well have
// another purpose than its family, as Diffbot-User has beside Diffbot.
func treatment(name string) string {
	id := agent.Reader{}.Identify(name)
	if id.Client != nil {
		return fmt.Sprintf("taken for %s, %s", id.Client.Name, id.Client.Purpose)
	}
	return "taken for an unknown " + id.Kind.String()
}
