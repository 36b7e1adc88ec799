// Package decompress reads compressed logs and answers.
package decompress

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// An Encoding is a value of the Content-Encoding header, in lower case.
type Encoding string

// The encodings that can be read.
const (
	Identity Encoding = "identity"
	Gzip     Encoding = "gzip"
	Deflate  Encoding = "deflate"
	Zstd     Encoding = "zstd"
)

// ErrUnknown refuses any other encoding.
var ErrUnknown = errors.New("unknown encoding")

// Reader returns the plain bytes of r. maxWindow is the most memory that zstd data may ask for.
func Reader(r io.Reader, encoding Encoding, maxWindow uint64) (io.ReadCloser, error) {
	switch encoding {
	case "", Identity:
		return io.NopCloser(r), nil
	case Gzip, "x-gzip":
		return gzip.NewReader(r)
	case Deflate:
		return zlib.NewReader(r)
	case Zstd:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, fmt.Errorf("%w %.20q", ErrUnknown, encoding)
}
