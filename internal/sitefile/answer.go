package sitefile

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/caddyrobots/caddy-robots/internal/source"
	"github.com/caddyrobots/caddy-robots/internal/syntax"
)

// An answer is what the site says to a request for its file, after redirects.
type answer struct {
	kind      answerKind
	response  *response // the last hop's
	text      string    // of a body that is found, decoded as a crawler would
	redirects []string  // the targets on the way
	err       error     // why it has failed
	trouble   Trouble
	blocks    blocks
	leftPort  bool // the last URL has another scheme or port than the first
}

type answerKind uint8

const (
	found     answerKind = iota // a 200, whatever is in it
	missing                     // 204, 404 or 410
	refused                     // perhaps only to this client
	elsewhere                   // a redirect to another host
	tooMany                     // a 429, which may also be only for this client
	dropped                     // the site closed the connection on purpose, without a status
	failed
	moved // a redirect that is followed
)

// statusClientClosed is how reverse_proxy reports a cancelled request.
const statusClientClosed = 499

// kindOf also returns where a redirect from here leads.
func kindOf(resp *response, here *url.URL) (answerKind, *url.URL) {
	location := resp.header.Get("Location")
	next, err := here.Parse(location)
	switch {
	case resp.status/100 != 3 || location == "" || err != nil:
		return kindOfStatus(resp.status), nil
	case !strings.EqualFold(next.Hostname(), here.Hostname()) || next.Scheme != "http" && next.Scheme != "https":
		return elsewhere, next
	default:
		return moved, next
	}
}

func kindOfStatus(status int) answerKind {
	switch {
	case status == 0:
		return dropped
	case status == http.StatusOK:
		return found
	case status == http.StatusNoContent || status == http.StatusNotFound || status == http.StatusGone:
		return missing
	case status == http.StatusTooManyRequests:
		return tooMany
	case status < 300 || status >= statusClientClosed:
		return failed
	default:
		return refused
	}
}

// hasFile is false for a web page, which is how many apps say that they have no file.
func (a *answer) hasFile() bool {
	return a.text != "" && !syntax.IsHTML(a.text) && !syntax.IsForeign(a.text)
}

// rulesText returns the text with "#" for each comment and Sitemap line. Those
// often name the host and never decide, so hosts with the same rules share one
// compiled file. The other lines keep their numbers.
func (a *answer) rulesText() string {
	var kept strings.Builder
	for line := range syntax.Lines(a.text) {
		if line.Field == syntax.Blank || line.Field == syntax.Sitemap {
			line.Text = "#"
		}
		if line.Number > 1 {
			kept.WriteByte('\n')
		}
		kept.WriteString(line.Text)
	}
	return kept.String()
}

// isRefusal reports whether the answer may be meant only for the client that it was asked for.
func (a *answer) isRefusal() bool { return a.kind == refused || a.kind == tooMany || a.kind == dropped }

// mayBeRateLimit reports whether a failure is what nginx answers to one address that asks too often.
func (a *answer) mayBeRateLimit() bool {
	return a.response != nil && a.response.status == http.StatusServiceUnavailable && a.trouble == NoTrouble
}

// note says why a site that works has not given its file, or is "".
func (a *answer) note() string {
	switch a.kind {
	case elsewhere:
		return "redirects to another host"
	case dropped:
		return "it closed the connection"
	case refused, tooMany:
		return source.StatusError(a.response.status).Error()
	default:
		return ""
	}
}

// Trouble is a backend's failure, which an error route may hide behind a page.
type Trouble uint8

// The troubles.
const (
	NoTrouble Trouble = iota
	BackendFailed
	BackendUnreachable
)

// NoteTrouble tells what has gone wrong with a request that [IsOwn].
func NoteTrouble(r *http.Request, trouble Trouble) { questionOf(r).trouble = trouble }
