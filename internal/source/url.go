package source

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	userAgent    = "caddy-robots"
	fetchTimeout = 10 * time.Second

	// tokenHeader lets a site know a fetch of its own robots.txt by its own URL source.
	tokenHeader = "Caddy-Robots-Fetch"
)

// A URL is a source on a web server.
type URL struct {
	url     *url.URL
	token   string
	timeout time.Duration
	client  *http.Client

	etag, modified string // of the text last returned
}

// NewURL returns the source at an http or https URL.
func NewURL(location string) (*URL, error) {
	u, err := url.Parse(location)
	if err != nil {
		return nil, fmt.Errorf("%w; expected an http:// or https:// URL", withoutURL(err))
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("cannot fetch %q; expected an http:// or https:// URL", u.Redacted())
	}
	return &URL{url: u, token: rand.Text(), timeout: fetchTimeout, client: http.DefaultClient}, nil
}

// RefuseRedirects makes a redirect a failure, for a text that only this URL may give.
func (u *URL) RefuseRedirects() {
	u.client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Forget implements Source.
func (u *URL) Forget() { u.etag, u.modified = "", "" }

// String leaves out the user and the query, which may be secrets.
func (u *URL) String() string { return u.url.Scheme + "://" + u.url.Host + u.url.EscapedPath() }

// Sent reports whether r is a fetch by u. If the URL leads back to the site
// that enforces it, answering from the enforced copy would freeze that copy.
func (u *URL) Sent(r *http.Request) bool { return r.Header.Get(tokenHeader) == u.token }

// Fetch implements Source.
func (u *URL) Fetch(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.url.String(), nil)
	if err != nil {
		return "", withoutURL(err)
	}
	req.Close = true // The next fetch is far off.
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Referer", u.String()) // After a redirect, Go would send the query too.
	req.Header.Set(tokenHeader, u.token)
	if u.etag != "" {
		req.Header.Set("If-None-Match", u.etag)
	} else if u.modified != "" {
		req.Header.Set("If-Modified-Since", u.modified)
	}

	resp, err := u.client.Do(req)
	if err != nil {
		return "", withoutURL(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotModified && u.etag+u.modified != "" {
		return "", errUnchanged
	}
	if resp.StatusCode != http.StatusOK {
		return "", StatusError(resp.StatusCode)
	}
	text, err := ReadAll(resp.Body)
	if err != nil {
		return "", fmt.Errorf("reading the body: %w", err)
	}
	u.etag, u.modified = resp.Header.Get("ETag"), resp.Header.Get("Last-Modified")
	return text, nil
}

// StatusError is the error for an answer that has no text to give.
func StatusError(status int) error {
	return fmt.Errorf("the answer was %d %s", status, http.StatusText(status))
}

// withoutURL keeps a URL's secrets out of an error.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
