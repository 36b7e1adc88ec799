// Package csp helps the module's own pages to write their Content-Security-Policy.
package csp

import (
	"crypto/sha256"
	"encoding/base64"
)

// Hash returns the source expression that allows one inline script or style.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
