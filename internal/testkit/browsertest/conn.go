package browsertest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

// Params are the parameters of a command of the DevTools protocol.
type Params map[string]any

// A conn speaks that protocol over a pipe: JSON messages, each ended by a zero byte.
type conn struct {
	commands io.Writer
	closed   chan struct{}

	mu         sync.Mutex
	lastID     int
	waiting    map[int]chan message
	violations map[string][]string // by session
}

// A message is the answer to a command, or an event.
type message struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }

	SessionID string
	Method    string
	Params    json.RawMessage
}

// errRefused says that Chromium has answered with an error, as it does for a page that is being left.
var errRefused = errors.New("refused")

func newConn(commands io.Writer, answers io.Reader) *conn {
	c := &conn{commands: commands, closed: make(chan struct{}), waiting: map[int]chan message{}, violations: map[string][]string{}}
	go c.read(bufio.NewReader(answers))
	return c
}

func (c *conn) read(answers *bufio.Reader) {
	defer close(c.closed)
	for {
		data, err := answers.ReadBytes(0)
		var m message
		if err != nil || json.Unmarshal(data[:len(data)-1], &m) != nil {
			return
		}
		c.deliver(m)
	}
}

func (c *conn) deliver(m message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answer := c.waiting[m.ID]; answer != nil {
		answer <- m
		delete(c.waiting, m.ID)
	}
	var event struct {
		Entry struct{ Source, Level, Text string }
	}
	if m.Method != "Log.entryAdded" || json.Unmarshal(m.Params, &event) != nil {
		return
	}
	if event.Entry.Source == "security" && event.Entry.Level == "error" {
		c.violations[m.SessionID] = append(c.violations[m.SessionID], event.Entry.Text)
	}
}

func (c *conn) violationsOf(session string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.violations[session])
}

// call sends a command to a tab's session, or with none to the browser. The result may be nil.
func (c *conn) call(session, method string, params Params, result any) error {
	answer := make(chan message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()

	command, err := json.Marshal(struct {
		ID        int    `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    Params `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return err
	}
	if _, err := c.commands.Write(append(command, 0)); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}

	select {
	case m := <-answer:
		if m.Error != nil {
			return fmt.Errorf("%s: %w: %s", method, errRefused, m.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-c.closed:
		return fmt.Errorf("%s: Chromium has gone", method)
	case <-time.After(patience):
		return fmt.Errorf("%s: no answer", method)
	}
}
