package browsertest

import (
	"errors"
	"fmt"
	"testing"
)

// A Tab is one tab. Its methods end the test if they fail.
type Tab struct {
	tb      testing.TB
	browser *Browser
	handle  string
}

// FirstTab returns the tab that the browser has started with, which is quicker
// than a new one. When the test ends, it is emptied and all others are closed.
func (b *Browser) FirstTab(tb testing.TB) *Tab {
	t := &Tab{tb, b, b.first}
	tb.Cleanup(func() {
		for _, other := range t.Others() {
			other.call(closeWindow, nil, nil)
		}
		t.Open("about:blank")
		t.Await(`location.href == "about:blank"`)
	})
	return t
}

// NewTab opens an empty tab.
func (b *Browser) NewTab(tb testing.TB) *Tab {
	tb.Helper()
	var made struct{ Handle string }
	// WebKit takes no clicks in a tab that shares its window.
	check(tb, b.callIn(b.first, newWindow, Params{"type": "window"}, &made))
	return &Tab{tb, b, made.Handle}
}

// Others returns the browser's other tabs, popups among them.
func (t *Tab) Others() (others []*Tab) {
	t.tb.Helper()
	var handles []string
	t.call(listWindows, nil, &handles)
	for _, handle := range handles {
		if handle != t.handle {
			others = append(others, &Tab{t.tb, t.browser, handle})
		}
	}
	return others
}

func (b *Browser) callIn(handle string, c command, params Params, result any) error {
	if b.current != handle {
		if err := b.driver.call(switchToWindow, Params{"handle": handle}, nil); err != nil {
			return err
		}
		b.current = handle
	}
	return b.driver.call(c, params, result)
}

func (t *Tab) call(c command, params Params, result any) {
	t.tb.Helper()
	check(t.tb, t.browser.callIn(t.handle, c, params, result))
}

// Open goes to an address as if it were typed. It does not wait for the page to load.
func (t *Tab) Open(url string) {
	t.tb.Helper()
	t.call(navigate, Params{"url": url}, nil)
}

// Back presses the Back button. It does not wait for the page to load.
func (t *Tab) Back() {
	t.tb.Helper()
	t.call(back, Params{}, nil)
}

// Eval returns the value of a JavaScript expression as a string, and waits for
// it if it is a promise. It also works where the page's own scripts are off.
func (t *Tab) Eval(expression string) string {
	t.tb.Helper()
	value, err := t.eval(executeScript, expression)
	check(t.tb, err)
	return value
}

func (t *Tab) eval(c command, expression string) (string, error) {
	var value any
	err := t.browser.callIn(t.handle, c, Params{"script": "return (" + expression + ")", "args": []any{}}, &value)
	return fmt.Sprint(value), err
}

// Await waits for a loaded page in which a JavaScript condition holds.
func (t *Tab) Await(condition string) {
	t.tb.Helper()
	err := retry(func() error {
		holds, err := t.eval(pollScript, `document.readyState == "complete" && Boolean(`+condition+`)`)
		if err == nil && holds != "true" {
			return errors.New("it is false")
		}
		return err // A page that is being left gives an error.
	})
	if err != nil {
		t.tb.Fatalf("never happened: %s: %v\n%s", condition, err, t.Eval(`location.href + "\n" + document.body?.innerText`))
	}
}

// Click clicks the first element that a selector finds.
func (t *Tab) Click(selector string) {
	t.tb.Helper()
	t.act("pointer", t.moveTo(selector), buttonDown, buttonUp)
}

// DoubleClick clicks twice, as fast as a person does.
func (t *Tab) DoubleClick(selector string) {
	t.tb.Helper()
	t.act("pointer", t.moveTo(selector), buttonDown, buttonUp, Params{"type": "pause", "duration": 150}, buttonDown, buttonUp)
}

var buttonDown, buttonUp = Params{"type": "pointerDown", "button": 0}, Params{"type": "pointerUp", "button": 0}

func (t *Tab) moveTo(selector string) Params {
	t.tb.Helper()
	var x, y int
	_, err := fmt.Sscan(t.Eval(fmt.Sprintf(`(element => {
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		return Math.round(box.x + box.width/2) + " " + Math.round(box.y + box.height/2);
	})(document.querySelector(%q))`, selector)), &x, &y)
	check(t.tb, err)
	return Params{"type": "pointerMove", "x": x, "y": y, "duration": 0}
}

// A Key is a key on the keyboard.
type Key string

// The keys.
const (
	TabKey   Key = "\ue004"
	EnterKey Key = "\ue006"
)

// Press presses keys, one after another.
func (t *Tab) Press(keys ...Key) {
	t.tb.Helper()
	for _, key := range keys {
		t.act("key", Params{"type": "keyDown", "value": key}, Params{"type": "keyUp", "value": key})
	}
}

func (t *Tab) act(device string, actions ...Params) {
	t.tb.Helper()
	t.call(performActions, Params{"actions": []Params{{"type": device, "id": device, "actions": actions}}}, nil)
}

// Call sends a command of the DevTools protocol, in Chromium only. The result may be nil.
func (t *Tab) Call(method string, params Params, result any) {
	t.tb.Helper()
	if params == nil {
		params = Params{}
	}
	t.call(callDevTools, Params{"cmd": method, "params": params}, result)
}

// Violations returns what a Content-Security-Policy has blocked since the last call, in Chromium only.
func (t *Tab) Violations() (messages []string) {
	t.tb.Helper()
	var entries []struct{ Source, Level, Message string }
	t.call(getLog, Params{"type": "browser"}, &entries)
	for _, entry := range entries {
		if entry.Source == "security" && entry.Level == "SEVERE" {
			messages = append(messages, entry.Message)
		}
	}
	return messages
}
