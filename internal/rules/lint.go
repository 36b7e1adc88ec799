package rules

import (
	"slices"
	"sync"

	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
	"github.com/caddyrobots/caddy-robots/robots"
)

var vocabulary = sync.OnceValue(func() robots.Vocabulary {
	v := robots.Vocabulary{IsBrowser: agent.IsBrowserName}
	for client := range agent.Clients() {
		v.Known = append(v.Known, client.Name)
		if client.Purpose == agent.AITraining {
			v.Training = append(v.Training, client.Name)
		}
	}
	return v
})

// Lint returns a file's findings, with the names of the catalogue as known.
func Lint(file *robots.File) []robots.Finding { return file.Lint(vocabulary()) }

// blockWords knows the names and purposes that the block option may be given.
var blockWords = sync.OnceValue(func() robots.Vocabulary {
	words := []string{"ai", syntax.TrainingToken}
	for client := range agent.Clients() {
		if purpose := client.Purpose.String(); !slices.Contains(words, purpose) {
			words = append(words, purpose)
		}
	}
	return robots.Vocabulary{Known: slices.Concat(vocabulary().Known, words)}
})

// NearMiss returns the catalogued name or the purpose that a word of the block
// option may be a typing error for. It reports false for a word that is itself known.
func NearMiss(word string) (known string, ok bool) { return blockWords().NearMiss(word) }
