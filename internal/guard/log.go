package guard

import (
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/safetext"
)

// A flood must not fill the disk, so both the lines and their fields are bounded.
const (
	linesPerSecond = 100
	linesAtOnce    = 1000

	maxName = 256
	maxText = 1024
)

// denialLog bounds the denials that all sites together log at INFO.
type denialLog struct {
	lines   *rate.Limiter
	leftOut atomic.Int64
}

func newDenialLog() *denialLog {
	return &denialLog{lines: rate.NewLimiter(linesPerSecond, linesAtOnce)}
}

// admits reports whether there is room for a line. If not, it makes sure that
// the log soon says how many were left out.
func (l *denialLog) admits(logger *zap.Logger, now time.Time) bool {
	// Once a line is left out, so is the rest of that second, which spares a flood the limiter's lock.
	hasRoom := l.leftOut.Load() == 0 && l.lines.AllowN(now, 1)
	if hasRoom {
		return true
	}
	leftOut := l.leftOut.Add(1)
	if leftOut == 1 {
		time.AfterFunc(time.Second, func() {
			logger.Info("too many denials to log; the debug level has them all", zap.Int64("left_out", l.leftOut.Swap(0)))
		})
	}
	return false
}

// logDenial uses constant messages, which is what Caddy's sampling goes by.
func (g *Guard) logDenial(r *enforce.Request, result *Result) {
	var message string
	switch isChallenge := result.Verdict == enforce.Challenge; {
	case isChallenge && g.config.DryRun:
		message = "would challenge"
	case isChallenge:
		message = "challenged"
	case g.config.DryRun:
		message = "would deny"
	default:
		message = "denied"
	}
	level := zap.DebugLevel
	if g.shared.process.denials.admits(g.logger, r.Time) {
		level = zap.InfoLevel
	}
	entry := g.logger.Check(level, message)
	if entry == nil {
		return
	}

	rule, line := result.Reason()
	source, identity := zap.Skip(), zap.Skip()
	if result.Source != "" {
		source = zap.String("source", clip(result.Source, maxText))
	}
	if g.verifier != nil {
		identity = zap.String("identity", result.Authenticity.String())
	}
	entry.Write(
		zap.String("verdict", result.Verdict.String()),
		zap.Bool("dry_run", g.config.DryRun),
		zap.String("bot", clip(result.Bot, maxName)),
		identity,
		zap.String("group", clip(result.Group, maxName)),
		zap.String("rule", clip(rule, maxName)),
		zap.Int("line", line),
		source,
		zap.String("host", clip(r.HTTP.Host, maxName)),
		zap.String("method", clip(r.Method, maxName/8)),
		zap.String("uri", clip(r.Target, maxText)),
		zap.String("client_ip", r.ClientIP),
		zap.String("user_agent", clip(strings.TrimSpace(strings.Join(r.HTTP.Header["User-Agent"], " ")), maxText/2)),
	)
}

// clip escapes control and direction characters, and keeps about limit bytes.
func clip(text string, limit int) string {
	// The first cut bounds the work, and the second what the escapes add.
	text = safetext.Printable(text[:min(len(text), limit+1)])
	if len(text) <= limit {
		return text
	}
	return safetext.Clip(text, limit)
}
