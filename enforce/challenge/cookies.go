package challenge

import (
	"hash/crc32"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	cookiePrefix = "robots_p"
	probeName    = cookiePrefix + "robe"
	passName     = cookiePrefix + "ass"

	// maxPasses bounds the signatures that one request can have checked. There may
	// be several, as another host of the domain can set a cookie of the same name.
	maxPasses = 3
)

// A probe is the cookie that shows whether cookies come back. It is not signed,
// as it can say no more than a marker can:
//
//	a.1x2y3z  the check was shown at the URL with this checksum, and the script will continue
//	p         the button has just been pressed
//
// The second kind leads through the redirect where the pass does not, as on
// servers that share no key.
type probe string

func probeAt(target string, by actor) probe {
	return probeAfter(by) + "." + probe(strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(target))), 36))
}

func probeAfter(by actor) probe { return probe(by) }

func (p probe) shownAt(target string) actor {
	if by := actorOf(string(p)); by != nobody && p == probeAt(target, by) {
		return by
	}
	return nobody
}

func (p probe) justPassed() actor {
	if by := actorOf(string(p)); p == probeAfter(by) {
		return by
	}
	return nobody
}

func (p probe) cookie(secure bool) string {
	if p.justPassed() != nobody {
		return setCookie(probeName, string(p), redirectTime, secure)
	}
	return setCookie(probeName, string(p), time.Hour, secure)
}

// setCookie uses SameSite=Lax so that a link from another site brings the cookie.
func setCookie(name, value string, life time.Duration, secure bool) string {
	cookie := http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode}
	return cookie.String()
}

// cookies are the check's own among those of a request.
type cookies struct {
	probe  probe
	passes []string
}

// splitCookies leaves the site's own cookies exactly as they were sent, which
// parsing them with net/http would not. It does no work if all are the site's.
func splitCookies(header http.Header) (jar cookies, others string) {
	line := strings.Join(header["Cookie"], "; ")
	if !strings.Contains(line, cookiePrefix) {
		return jar, line
	}
	var kept []string
	for pair := range strings.SplitSeq(line, ";") {
		if isOurs := jar.add(pair); !isOurs {
			kept = append(kept, pair)
		}
	}
	return jar, strings.Trim(strings.Join(kept, ";"), "; ")
}

// add reports whether the pair is one of the check's.
func (c *cookies) add(pair string) bool {
	name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
	switch {
	case name == probeName:
		c.probe = probe(value)
	case name == passName && len(c.passes) < maxPasses:
		c.passes = append(c.passes, value)
	}
	// Lynx does not know the attribute SameSite, and keeps it as a cookie.
	return name == probeName || name == passName || name == "SameSite" && value == "Lax"
}

func readCookies(header http.Header) cookies {
	jar, _ := splitCookies(header)
	return jar
}

// removeCookies reports whether one of those that it removes claims a passed check.
func removeCookies(header http.Header) (hadPass bool) {
	jar, others := splitCookies(header)
	switch {
	case jar.probe == "" && jar.passes == nil:
	case others == "":
		delete(header, "Cookie")
	default:
		header["Cookie"] = []string{others}
	}
	return jar.passes != nil || jar.probe.justPassed() != nobody
}
