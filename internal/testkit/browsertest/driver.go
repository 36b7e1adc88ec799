package browsertest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"
)

// Params are the parameters of a command.
type Params map[string]any

// A command is one of WebDriver's: its method and path over HTTP, and its name in
// Marionette. The timeout is for HTTP.
type command struct {
	method, path, name string
	timeout            time.Duration
}

var (
	newSession      = command{"POST", "", "NewSession", patience}
	deleteSession   = command{"DELETE", "", "DeleteSession", patience}
	newWindow       = command{"POST", "/window/new", "NewWindow", patience}
	getWindowHandle = command{"GET", "/window", "GetWindowHandle", patience}
	switchToWindow  = command{"POST", "/window", "SwitchToWindow", patience}
	closeWindow     = command{"DELETE", "/window", "CloseWindow", patience}
	listWindows     = command{"GET", "/window/handles", "GetWindowHandles", patience}
	navigate        = command{"POST", "/url", "Navigate", patience}
	back            = command{"POST", "/back", "Back", patience}
	executeScript   = command{"POST", "/execute/sync", "ExecuteScript", patience}
	performActions  = command{"POST", "/actions", "PerformActions", patience}

	// pollScript is given up soon, as WebKit never answers a script that comes as the page changes.
	pollScript = command{"POST", "/execute/sync", "ExecuteScript", time.Second}

	// Only Chromium has these.
	callDevTools = command{"POST", "/goog/cdp/execute", "", patience}
	getLog       = command{"POST", "/se/log", "", patience}
)

// A driver takes commands to one browser. The result may be nil.
type driver interface {
	call(c command, params Params, result any) error
}

// A webDriver is the URL of a session at a WebDriver server.
type webDriver string

// openSession has the WebDriver server at a port run a browser until the test ends.
func openSession(tb testing.TB, port string, capabilities Params) webDriver {
	tb.Helper()
	dial(tb, port).Close()
	sessions := "http://127.0.0.1:" + port + "/session"
	var made struct{ SessionID string }
	check(tb, webDriver(sessions).call(newSession, Params{"capabilities": Params{"alwaysMatch": capabilities}}, &made))
	session := webDriver(sessions + "/" + made.SessionID)
	tb.Cleanup(func() { check(tb, session.call(deleteSession, nil, nil)) })
	return session
}

func (d webDriver) call(c command, params Params, result any) error {
	var body bytes.Buffer
	if c.method == http.MethodPost {
		if err := json.NewEncoder(&body).Encode(params); err != nil {
			return err
		}
	}
	req, err := http.NewRequest(c.method, string(d)+c.path, &body)
	if err != nil {
		return err
	}
	resp, err := (&http.Client{Timeout: c.timeout}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %.300s", c.method, c.path, answer)
	}
	return json.Unmarshal(answer, &struct{ Value any }{result})
}

// A marionette takes the same commands to Firefox itself, for which Debian has
// no WebDriver server. Each message is its length, a colon and JSON.
type marionette struct {
	conn net.Conn
	in   *bufio.Reader
}

func openMarionette(tb testing.TB, port string, capabilities Params) marionette {
	tb.Helper()
	conn := dial(tb, port)
	tb.Cleanup(func() { conn.Close() })
	m := marionette{conn, bufio.NewReader(conn)}
	var greeting struct{}
	check(tb, conn.SetDeadline(time.Now().Add(patience)))
	check(tb, m.receive(&greeting))
	check(tb, m.call(newSession, capabilities, nil))
	return m
}

func (m marionette) call(c command, params Params, result any) error {
	const request, id = 0, 1 // Only one command is open at a time.
	text, err := json.Marshal([]any{request, id, "WebDriver:" + c.name, params})
	if err != nil {
		return err
	}
	if err := m.conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(m.conn, "%d:%s", len(text), text); err != nil {
		return err
	}
	var failure *struct{ Message string }
	var answer json.RawMessage
	if err := m.receive(&[]any{nil, nil, &failure, &answer}); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	if failure != nil {
		return fmt.Errorf("%s: %s", c.name, failure.Message)
	}
	switch {
	case result == nil:
		return nil
	case c == newWindow || c == listWindows: // Marionette wraps only results that are no list or object.
		return json.Unmarshal(answer, result)
	}
	return json.Unmarshal(answer, &struct{ Value any }{result})
}

func (m marionette) receive(message any) error {
	var length int
	if _, err := fmt.Fscanf(m.in, "%d:", &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(m.in, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}
