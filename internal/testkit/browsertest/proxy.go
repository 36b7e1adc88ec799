package browsertest

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"
)

// startProxy runs a SOCKS5 proxy (RFC 1928) that connects hosts under .test to
// 127.0.0.1, and refuses all others. Unlike an HTTP proxy, it changes no request.
func startProxy(tb testing.TB) (addr string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	tb.Cleanup(func() { l.Close() })
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			go relay(client)
		}
	}()
	return l.Addr().String()
}

// relay leaves errors to the browser, which shows them when the connection closes.
func relay(client net.Conn) {
	defer client.Close()
	const version, noLogin, succeeded, byIPv4, byName = 5, 0, 0, 1, 3
	in := bufio.NewReader(client)
	next := func(n byte) []byte {
		data := make([]byte, n)
		_, _ = io.ReadFull(in, data)
		return data
	}

	methods := next(2)[1]
	next(methods)
	_, _ = client.Write([]byte{version, noLogin})
	if addressType := next(4)[3]; addressType != byName {
		return
	}
	host := string(next(next(1)[0]))
	port := binary.BigEndian.Uint16(next(2))
	if !strings.HasSuffix(host, ".test") {
		return
	}

	server, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return
	}
	_, _ = client.Write([]byte{version, succeeded, 0, byIPv4, 0, 0, 0, 0, 0, 0})
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, in)
	}()
	_, _ = io.Copy(client, server)
}
