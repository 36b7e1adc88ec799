package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/caddyrobots/caddy-robots/internal/accesslog"
	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/internal/render"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

type auditFlags struct {
	policyFlags
	robots []string
	hosts  []string
	html   string

	since, until string
}

func auditCommand() *cobra.Command {
	a := new(auditFlags)
	cmd := command(&cobra.Command{
		Use:   "audit [--robots [<host>=]<file|url>]... [--since <time>] [--html <out>] <log>...",
		Short: "Shows who is in an access log, what that costs, and what would help",
		Long: `Replays access logs against a robots.txt. It reports who came, which URLs cost
most, who would be denied by which line, and what to paste into your Caddyfile.
Without --robots, it takes the site to have no robots.txt. A - reads standard input.

It reads ` + strings.ReplaceAll(accesslog.Formats, "; ", ";\n") + `.
Run journalctl with --all, or it leaves out long lines.`,
		Example: "caddy robots audit --robots robots.txt --block ai --html report.html /var/log/caddy/access*",
	}, a.run)
	a.addTo(cmd)
	cmd.Flags().StringArrayVar(&a.robots, "robots", nil, "The robots.txt: a `file` or URL, or - for standard input; HOST=FILE is for one host, and may repeat")
	cmd.Flags().StringSliceVar(&a.hosts, "host", nil, "Count only the requests for these hosts")
	cmd.Flags().StringVar(&a.since, "since", "", "Count only the requests from this `time` on: "+timeForms)
	cmd.Flags().StringVar(&a.until, "until", "", "Count only the requests before this `time`")
	cmd.Flags().StringVar(&a.html, "html", "", "Also write the report as a page to this `file`, or only the page if it is -")
	return cmd
}

func (a *auditFlags) run(cmd *cobra.Command, logs []string, out output) (exitCode, error) {
	if err := a.checkPagePath(); err != nil {
		return 0, err
	}
	if len(logs) == 0 {
		return 0, errors.New("expected at least one access log, or - for standard input")
	}
	replay, err := a.newAudit(cmd.Context(), logs)
	if err != nil {
		return 0, err
	}
	if err := readLogs(replay, logs); err != nil {
		return 0, err
	}
	report, err := replay.Report()
	if err != nil {
		return 0, err
	}

	if a.html == stdin {
		return exitOK, render.AuditPage(out, report)
	}
	if a.html != "" {
		var page bytes.Buffer
		if err := render.AuditPage(&page, report); err != nil {
			return 0, err
		}
		if err := os.WriteFile(a.html, page.Bytes(), 0o666); err != nil {
			return 0, err
		}
	}
	return exitOK, show(out, report, render.Audit)
}

// newAudit loads the file of each --robots.
func (a *auditFlags) newAudit(ctx context.Context, logs []string) (*audit.Audit, error) {
	since, err := parseTime("--since", a.since)
	if err != nil {
		return nil, err
	}
	until, err := parseTime("--until", a.until)
	if err != nil {
		return nil, err
	}
	judge, err := a.judge(ctx)
	if err != nil {
		return nil, err
	}
	replay := &audit.Audit{
		Policies: audit.Policies{}, Reader: judge.Reader, Setup: stats.Setup{Block: a.Block, Crawlers: a.Crawlers},
		Hosts: a.hosts, Since: since, Until: until,
	}
	if len(a.robots) == 0 {
		replay.Policies.Add("", judge.Policy(nil, ""))
	}
	inputs := slices.Clone(logs)
	for _, value := range a.robots {
		host, location := splitHost(value)
		policy, err := loadPolicy(ctx, judge, location, inputs)
		if err != nil {
			return nil, fmt.Errorf("%w; if the site has no robots.txt, leave out --robots", err)
		}
		if !replay.Policies.Add(host, policy) {
			return nil, fmt.Errorf("--robots %s is a second file for the same hosts; expected --robots HOST=FILE once for each host", value)
		}
		inputs = append(inputs, location)
	}
	return replay, nil
}

const timeForms = `so long ago, as in 12h or 7d, or a date with an optional time, as in "2026-03-01 22:00", which is in UTC unless a zone follows`

// parseTime returns the zero Time for no text.
func parseTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := caddy.ParseDuration(strings.TrimPrefix(text, "-")); err == nil {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02 15:04Z07:00", time.DateTime, time.DateTime + "Z07:00"} {
		if t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s %q is no time; expected %s", flag, text, timeForms)
}

// splitHost reads HOST=FILE. A URL or a file's name may have "=" in it too.
func splitHost(value string) (host, location string) {
	host, location, found := strings.Cut(value, "=")
	_, err := os.Stat(value)
	if !found || strings.ContainsAny(host, `/\`) || err == nil {
		return "", value
	}
	return host, location
}

// checkPagePath refuses to overwrite a file that audit did not write, such as
// the first log in "--html logs/*".
func (a *auditFlags) checkPagePath() error {
	info, err := os.Stat(a.html)
	if a.html == stdin || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	old, err := os.Open(a.html)
	if err != nil {
		return err
	}
	defer old.Close()
	if !render.IsAuditPage(old) {
		return fmt.Errorf("--html would replace %s, which audit did not write; expected a new name such as report.html", a.html)
	}
	return nil
}

func readLogs(replay *audit.Audit, logs []string) error {
	progress := &render.Progress{Terminal: io.Discard}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		progress.Terminal = os.Stderr
	}
	defer progress.Clear()
	for _, log := range logs {
		if log == stdin {
			continue
		}
		info, err := os.Stat(log) // This also finds a missing file before the long part.
		if err != nil {
			return err
		}
		progress.Total += info.Size()
	}
	for _, log := range logs {
		if err := readLog(replay, log, progress); err != nil {
			return err
		}
	}
	return nil
}

func readLog(replay *audit.Audit, log string, progress io.Writer) error {
	if log == stdin {
		return replay.Read(nameOf(log), io.TeeReader(os.Stdin, progress))
	}
	file, err := os.Open(log)
	if err != nil {
		return err
	}
	defer file.Close()
	return replay.Read(nameOf(log), io.TeeReader(file, progress))
}
