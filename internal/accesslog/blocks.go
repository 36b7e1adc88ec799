package accesslog

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/caddyrobots/caddy-robots/internal/decompress"
)

const (
	// blockSize is also the longest line. Caddy's limit on headers is far below.
	blockSize = 256 << 10

	maxWindow = 128 << 20 // what the zstd tool accepts
)

// Blocks yields the text of a log in blocks of whole lines, which can be parsed
// side by side. Of a line that is too long only the start is kept. An error ends it.
func Blocks(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		stored := bufio.NewReader(r)
		plain, err := decompress.Reader(stored, encodingOf(stored), maxWindow)
		if err != nil {
			yield("", err)
			return
		}
		defer plain.Close()
		text := transform.NewReader(plain, unicode.BOMOverride(transform.Nop))

		buf, kept := make([]byte, blockSize), 0
		var long string // the start of a line whose end is being looked for
		for err == nil {
			var n int
			n, err = fill(text, buf[kept:])
			data := buf[:kept+n]
			end := len(data)
			if err == nil {
				end = wholeLines(data)
			}
			if end == 0 && err == nil {
				long, kept = cmp.Or(long, string(data[:100])+"..."), 0
				continue
			}
			start := 0
			if long != "" {
				start = end - len(bytes.TrimLeftFunc(data[:end], func(r rune) bool { return r != '\n' && r != '\r' }))
			}
			if !yield(long+string(data[start:end]), nil) {
				return
			}
			long, kept = "", copy(buf, data[end:])
		}
		if !errors.Is(err, io.EOF) {
			yield("", err)
		}
	}
}

// fill is like io.ReadFull, but tells the end of a log from an archive that is cut off.
func fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}

// wholeLines returns how much of data is whole lines. It never parts CR from LF.
func wholeLines(data []byte) int {
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		return end + 1
	}
	return bytes.LastIndexByte(data[:len(data)-1], '\r') + 1
}

// Lines yields the lines of a block, without their LF, CRLF or CR.
func Lines(block string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for chunk := range strings.Lines(block) {
			for line := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSuffix(chunk, "\n"), "\r"), "\r") {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// encodingOf tells the compression from the first bytes, as standard input has no name.
func encodingOf(r *bufio.Reader) decompress.Encoding {
	magic, _ := r.Peek(4) // The next read reports any error.
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return decompress.Gzip
	case bytes.Equal(magic, []byte("\x28\xb5\x2f\xfd")):
		return decompress.Zstd
	}
	return decompress.Identity
}
