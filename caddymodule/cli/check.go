package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/agent"
	"github.com/caddyrobots/caddy-robots/internal/render"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
	"github.com/caddyrobots/caddy-robots/robots"
)

type check struct {
	policyFlags
	robots, name, header, signatureAgent, method string
	challenge                                    bool
}

func checkCommand() *cobra.Command {
	c := new(check)
	cmd := command(&cobra.Command{
		Use:   "check --robots <file|url> (--name <name> | --user-agent <header>) <url|path>...",
		Short: "Tells whether a client may fetch some URLs, and why",
		Long: `Prints the verdict on each URL, with the group and the rule that decide it.
A - in place of the URLs reads them from standard input, one a line.

Exits with 0 if all are allowed, 1 if any is denied or challenged, and 2 on an error.`,
		Example: "caddy robots check --robots robots.txt --name GPTBot / /private/",
	}, c.run)
	c.addTo(cmd)
	cmd.Flags().StringVar(&c.robots, "robots", "", "The robots.txt: a `file` or URL, or - for standard input (required)")
	cmd.Flags().StringVar(&c.name, "name", "", "Ask as a crawler with exactly this name")
	cmd.Flags().StringVar(&c.header, "user-agent", "", "Decide as the server would for this `header`")
	cmd.Flags().StringVar(&c.signatureAgent, "signature-agent", "", "With --user-agent, the Signature-Agent `header`, or the URL in it")
	cmd.Flags().BoolVar(&c.challenge, "challenge", false, "As the challenge option: a browser's verdict may then be challenge")
	cmd.Flags().StringVar(&c.method, "method", http.MethodGet, "The method of the requests")
	return cmd
}

type checkResult struct {
	Kind     agent.Kind `json:"kind"`
	Bot      string     `json:"bot,omitempty"`
	Operator string     `json:"operator,omitempty"`
	Purpose  string     `json:"purpose,omitempty"`
	URLs     []checked  `json:"urls"`
}

type checked struct {
	URL     string          `json:"url"`
	Verdict enforce.Verdict `json:"verdict"`
	Group   string          `json:"group"`
	Why     string          `json:"why"` // why that group applies, or why none does
	Rule    string          `json:"rule"`
	Line    int             `json:"line"`
	// WouldChallenge says that the challenge option checks a browser there.
	WouldChallenge bool `json:"would_challenge,omitempty"`
	Blocked        bool `json:"blocked,omitempty"` // the rule comes from --block
}

func (c *check) run(cmd *cobra.Command, args []string, out output) (exitCode, error) {
	if cmd.Flags().Changed("user-agent") == (c.name != "") {
		return 0, errors.New("expected either --name or --user-agent")
	}
	if c.robots == "" {
		return 0, errors.New("--robots is required: a file, a URL, or - for standard input")
	}
	judge, err := c.judge(cmd.Context())
	if err != nil {
		return 0, err
	}
	policy, err := loadPolicy(cmd.Context(), judge, c.robots, args)
	if err != nil {
		return 0, err
	}
	urls, err := expandStdin(args)
	if err != nil {
		return 0, err
	}

	request := enforce.Attempt{Identity: judge.Reader.IdentifyHeaders([]string{c.header}, []string{asHeader(c.signatureAgent)}), Method: strings.ToUpper(c.method)}
	if c.name != "" {
		request.Identity = agent.Named(robots.Name(c.name))
	}
	code, result := exitOK, checkResult{Kind: request.Identity.Kind}
	if client := request.Identity.Client; client != nil {
		result.Operator, result.Purpose = client.Operator, client.Purpose.String()
	}
	for _, url := range urls {
		request.Target, err = targetOf(url)
		if err != nil {
			return 0, err
		}
		d := policy.Decide(&request)
		var wouldChallenge bool
		if d.Kind == agent.Person {
			checked := policy.DecideBrowser(&request)
			wouldChallenge = checked.Verdict == enforce.Challenge
			if c.challenge || request.Identity.IsProgram {
				d = checked
			}
		}
		rule, line := d.Reason()
		result.Bot = d.Bot
		result.URLs = append(result.URLs, checked{url, d.Verdict, d.Group, d.Choice.String(), rule, line, wouldChallenge, d.Source == enforce.BlockSource})
		if d.Verdict != enforce.Allow {
			code = exitFound
		}
	}
	return code, show(out, result, printCheck)
}

// asHeader lets a signer be typed without the quotes that a shell would take off.
func asHeader(signatureAgent string) string {
	if strings.HasPrefix(signatureAgent, "https://") || strings.HasPrefix(signatureAgent, "http://") {
		return strconv.Quote(signatureAgent)
	}
	return signatureAgent
}

func expandStdin(args []string) ([]string, error) {
	i := slices.Index(args, stdin)
	if i >= 0 {
		var urls []string
		lines := bufio.NewScanner(os.Stdin)
		for lines.Scan() {
			if url := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); url != "" {
				urls = append(urls, url)
			}
		}
		if err := lines.Err(); err != nil {
			return nil, fmt.Errorf("reading URLs: %w", err)
		}
		args = slices.Concat(args[:i], urls, args[i+1:])
	}
	if len(args) == 0 {
		return nil, errors.New("expected at least one URL or path")
	}
	return args, nil
}

// targetOf returns what a client would send for a URL. A path is sent as it is,
// so that odd spellings can be tried.
func targetOf(url string) (string, error) {
	scheme, rest, hasScheme := strings.Cut(url, ":")
	switch {
	case strings.HasPrefix(url, "/") || url == "*":
		return url, nil
	case hasScheme && (strings.HasPrefix(rest, "/") || scheme == "http" || scheme == "https"):
		url, _, _ = strings.Cut(url, "#")
		return url, nil
	}
	return "", fmt.Errorf("cannot check %q; expected a URL, or a path that starts with /", url)
}

func printCheck(w io.Writer, result checkResult) {
	about := slices.DeleteFunc([]string{result.Bot, result.Operator, result.Purpose}, func(s string) bool { return s == "" })
	fmt.Fprintln(w, "Client:", safetext.Printable(strings.Join(append([]string{result.Kind.String()}, slices.Compact(about)...), ", ")))
	var explained []string
	for _, url := range result.URLs {
		if why := fmt.Sprintf("%s (%s)", cmp.Or(url.Group, "none"), url.Why); !slices.Contains(explained, why) {
			explained = append(explained, why)
			fmt.Fprintln(w, "Group: ", safetext.Printable(why))
		}
	}

	fmt.Fprintln(w)
	table := render.NewTable(w, "VERDICT", "URL", "GROUP", "RULE", "LINE")
	for _, url := range result.URLs {
		var line string
		if url.Blocked {
			line = "--block"
		} else if url.Line > 0 {
			line = strconv.Itoa(url.Line)
		}
		table.Row(url.Verdict.String(), url.URL, url.Group, url.Rule, line)
	}
	table.Flush()

	var notes []string
	for _, url := range result.URLs {
		if url.WouldChallenge && url.Verdict == enforce.Allow {
			notes = append(notes, "  "+safetext.Printable(url.URL))
		}
	}
	if notes != nil {
		fmt.Fprintf(w, "\nWith the challenge option, a browser would be checked at:\n%s\n", strings.Join(notes, "\n"))
	}
}
