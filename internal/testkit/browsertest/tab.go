package browsertest

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

// A Tab is one tab. Its methods end the test if they fail.
type Tab struct {
	tb      testing.TB
	conn    *conn
	session string
}

// NewTab opens an empty tab. The test fails if a page in it breaks its Content-Security-Policy.
func (w *Window) NewTab() *Tab {
	w.tb.Helper()
	var made struct{ TargetID, SessionID string }
	check(w.tb, w.conn.call("", "Target.createTarget", Params{"url": "about:blank", "browserContextId": w.id}, &made))
	check(w.tb, w.conn.call("", "Target.attachToTarget", Params{"targetId": made.TargetID, "flatten": true}, &made))
	t := &Tab{w.tb, w.conn, made.SessionID}
	t.Call("Log.enable", nil, nil)
	t.Call("Emulation.setFocusEmulationEnabled", Params{"enabled": true}, nil) // Each tab is as if in front.
	w.tb.Cleanup(func() {
		for _, text := range w.conn.violationsOf(t.session) {
			w.tb.Errorf("Chromium says: %s", text)
		}
	})
	return t
}

// Call sends a command of the DevTools protocol. The result may be nil.
func (t *Tab) Call(method string, params Params, result any) {
	t.tb.Helper()
	check(t.tb, t.conn.call(t.session, method, params, result))
}

// Open goes to an address as if it were typed. It does not wait for the page to load.
func (t *Tab) Open(url string) {
	t.tb.Helper()
	t.Call("Page.navigate", Params{"url": url, "transitionType": "typed"}, nil)
}

// Eval returns the value of a JavaScript expression as a string, and waits for
// it if it is a promise. It also works where the page's own scripts are blocked.
func (t *Tab) Eval(expression string) string {
	t.tb.Helper()
	value, err := t.eval(expression)
	check(t.tb, err)
	return value
}

func (t *Tab) eval(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := t.conn.call(t.session, "Runtime.evaluate", Params{"expression": expression, "returnByValue": true, "awaitPromise": true}, &answer)
	if err != nil {
		return "", err
	}
	if answer.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", expression, answer.ExceptionDetails.Exception.Description)
	}
	return fmt.Sprint(answer.Result.Value), nil
}

// Await waits for a loaded page in which a JavaScript condition holds.
func (t *Tab) Await(condition string) {
	t.tb.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		holds, err := t.eval(`document.readyState == "complete" && Boolean(` + condition + `)`)
		if !errors.Is(err, errRefused) {
			check(t.tb, err)
		}
		if holds == "true" {
			return
		}
	}
	t.tb.Fatalf("never happened: %s\n%s", condition, t.Eval(`location.href + "\n" + document.body?.innerText`))
}

// Click presses the mouse's button on the first element that a selector finds.
func (t *Tab) Click(selector string) {
	t.tb.Helper()
	var x, y float64
	_, err := fmt.Sscan(t.Eval(fmt.Sprintf(`{
		const box = document.querySelector(%q).getBoundingClientRect();
		(box.x + box.width/2) + " " + (box.y + box.height/2)
	}`, selector)), &x, &y)
	check(t.tb, err)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		t.Call("Input.dispatchMouseEvent", Params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

// A Key is a key on the keyboard.
type Key struct {
	name, text string
	code       int
}

// The keys.
var (
	TabKey   = Key{"Tab", "", 9}
	EnterKey = Key{"Enter", "\r", 13}
)

// Press presses keys, one after another.
func (t *Tab) Press(keys ...Key) {
	t.tb.Helper()
	for _, key := range keys {
		t.Call("Input.dispatchKeyEvent", Params{"type": "keyDown", "key": key.name, "text": key.text, "windowsVirtualKeyCode": key.code}, nil)
		t.Call("Input.dispatchKeyEvent", Params{"type": "keyUp", "key": key.name, "windowsVirtualKeyCode": key.code}, nil)
	}
}

// History returns the addresses that the Back and Forward buttons go through, without the empty page.
func (t *Tab) History() (urls []string) {
	t.tb.Helper()
	var history struct{ Entries []struct{ URL string } }
	t.Call("Page.getNavigationHistory", nil, &history)
	for _, entry := range history.Entries {
		if entry.URL != "about:blank" {
			urls = append(urls, entry.URL)
		}
	}
	return urls
}
