package challenge

import (
	"path"
	"slices"
	"strings"

	"github.com/caddyrobots/caddy-robots/enforce"
)

var (
	// documentEndings are those of archives and documents.
	documentEndings = strings.Fields(`.7z .bundle .bz2 .gz .rar .tar .tgz .xz .zip .zst
		.csv .doc .docx .epub .ics .odp .ods .odt .pdf .ppt .pptx .xls .xlsx`)

	// fileEndings count only on allowed pages, as the blame or history of such a file ends the same way.
	fileEndings = strings.Fields(`.avif .gif .jpeg .jpg .png .svg .webp .flac .m4a .mp3 .mp4 .ogg .wav .webm
		.apk .deb .dmg .exe .iso .msi .rpm .json .txt .xml`)
)

// mayBeDownload reports whether the request may come from <a download>, which
// cannot show the check. Chromium marks such a request, but Firefox and WebKit do not.
func mayBeDownload(r *enforce.Request, why Reason) bool {
	ending := strings.ToLower(path.Ext(enforce.PathOf(r.Target)))
	isFile := slices.Contains(documentEndings, ending) || why == Busy && slices.Contains(fileEndings, ending)
	if !isFile || isFromOutside(r) || r.Header("Sec-Fetch-Site") == "none" {
		return false
	}
	return !strings.Contains(r.Header("User-Agent"), "Chrome/")
}
