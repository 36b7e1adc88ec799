package audit

import (
	"net/http"
	"path"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/enforce/challenge"
	"github.com/caddyrobots/caddy-robots/internal/accesslog"
	"github.com/caddyrobots/caddy-robots/internal/stats"
)

// pageEvidence says whether a browser asked for a page, which alone the challenge checks.
type pageEvidence uint8

const (
	noPage pageEvidence = iota
	surePage
	guessedPage // the line has no headers

	// pageIfMetadataArrives lacks headers that its browser sends. That shows a
	// disguise only if earlier lines show that they reach this host.
	pageIfMetadataArrives
)

var noRoutes challenge.Routes

func withoutProxy(header http.Header) http.Header {
	for name := enforce.ForwardingOf(header).String(); name != ""; name = enforce.ForwardingOf(header).String() {
		delete(header, name)
	}
	return header
}

func evidenceOfPage(entry *accesslog.Entry) pageEvidence {
	switch header := entry.Header(); {
	case header == nil && looksLikePage(entry):
		return guessedPage
	case header == nil:
		return noPage
	case noRoutes.IsPage(&challenge.Visit{Origin: enforce.Origin{HTTPS: entry.HTTPS}, Header: header}):
		return surePage
	case noRoutes.IsPage(&challenge.Visit{Origin: enforce.Origin{HTTPS: entry.HTTPS}, Header: withoutProxy(header)}):
		return pageIfMetadataArrives
	default:
		return noPage
	}
}

// looksLikePage is true unless the URL or the status shows a part of a page, or a download.
func looksLikePage(entry *accesslog.Entry) bool {
	if entry.Status == http.StatusSwitchingProtocols || entry.Status == http.StatusPartialContent {
		return false
	}
	sent := enforce.PathOf(entry.Target)
	switch path.Ext(sent) {
	case ".json", ".xml", ".txt", ".webmanifest", ".zip", ".gz":
		return false
	}
	switch path.Base(sent) {
	case "api.php", "load.php", "graphql":
		return false
	}
	return !stats.IsAsset(sent) && !strings.Contains(sent, "/api/") && !strings.Contains(sent, "/wp-json/") && !strings.Contains(entry.Target, "ajax")
}
