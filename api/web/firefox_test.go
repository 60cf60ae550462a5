package web_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"github.com/gamut-sim/gamut/internal/testkit"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/gamut-sim/gamut/api/apitest"
)

type object = map[string]any

// firefox is a session of geckodriver, which speaks the W3C's WebDriver.
type firefox struct {
	url, folder string
	// home is a tab that stays open, and front the one that takes commands.
	home, front string
}

// startFirefox starts a Firefox that looks up no name.
func startFirefox(t *testing.T) browser {
	testkit.Study(t) // the same cases run in Chromium
	driver := exec.CommandContext(context.WithoutCancel(t.Context()), apitest.Program(t, "geckodriver"), "--port", "0", "--websocket-port", "0")
	output, err := driver.StdoutPipe()
	if err == nil {
		err = driver.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
	greeting, _ := bufio.NewReader(output).ReadString('\n')
	_, address, found := strings.Cut(strings.TrimSpace(greeting), "Listening on ")
	if !found {
		t.Fatalf("geckodriver said %q", greeting)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()

	f := &firefox{url: "http://" + address + "/session", folder: t.TempDir()}
	session := call[struct{ SessionID string }](t, f, http.MethodPost, "", object{"capabilities": object{"alwaysMatch": object{
		"timeouts": object{"script": 2 * patience.Milliseconds()},
		"moz:firefoxOptions": object{"args": []string{"-headless", "-width", "1280", "-height", "900"}, "prefs": object{
			"network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5, "dom.ipc.processPrelaunch.enabled": false,
			"browser.download.folderList": 2, "browser.download.dir": f.folder, "browser.download.alwaysOpenPanel": false,
		}},
	}}})
	f.url += "/" + session.SessionID
	t.Cleanup(func() { call[any](t, f, http.MethodDelete, "", nil) })
	f.home = call[string](t, f, http.MethodGet, "/window", nil)
	return f.open
}

func call[T any](t *testing.T, f *firefox, method, path string, body object) T {
	t.Helper()
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(context.WithoutCancel(t.Context()), method, f.url+path, bytes.NewReader(payload))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct{ Value T }
	if text, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK || json.Unmarshal(text, &reply) != nil {
		t.Fatalf("%s %s: %.600s", path, payload, text)
	}
	return reply.Value
}

type firefoxTab struct {
	*testing.T
	session *firefox
	handle  string
}

func (f *firefox) open(t *testing.T, _ string) window {
	p := firefoxTab{t, f, firefoxTab{t, f, f.home}.command[struct{ Handle string }]("/window/new", object{"type": "tab"}).Handle}
	t.Cleanup(func() {
		p.raise()
		call[any](t, f, http.MethodDelete, "/window", nil)
	})
	p.resize(1280)
	return p
}

func (p firefoxTab) raise() {
	if p.session.front != p.handle {
		call[any](p.T, p.session, http.MethodPost, "/window", object{"handle": p.handle})
		p.session.front = p.handle
	}
}

func (p firefoxTab) command[T any](path string, body object) T {
	p.Helper()
	p.raise()
	return call[T](p.T, p.session, http.MethodPost, path, body)
}

func (p firefoxTab) visit(url string) { p.command[any]("/url", object{"url": url}) }

func (p firefoxTab) reload() { p.command[any]("/refresh", object{}) }

func (p firefoxTab) resize(width int) {
	p.command[any]("/window/rect", object{"width": width, "height": 900})
}

func (p firefoxTab) read(expression string) string {
	p.Helper()
	return p.command[string]("/execute/sync", object{"script": "return " + expression, "args": []any{}})
}

func (p firefoxTab) act(device string, actions ...object) {
	p.command[any]("/actions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func strokes(keys string) (actions []object) {
	for _, key := range strings.NewReplacer(kb.Enter, "\uE006", kb.Tab, "\uE004", kb.End, "\uE010").Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return actions
}

func (p firefoxTab) press(keys string) { p.act("key", strokes(keys)...) }

func (p firefoxTab) control(key string) {
	ctrl, other := strokes("\uE009"), strokes(key)
	p.act("key", ctrl[0], other[0], other[1], ctrl[1])
}

func (p firefoxTab) drag(from, to point) {
	move := func(at point) object { return object{"type": "pointerMove", "x": at.X, "y": at.Y} }
	p.act("pointer", move(from), object{"type": "pointerDown", "button": 0}, move(to), object{"type": "pointerUp", "button": 0})
}

func (p firefoxTab) upload(selector, path string) {
	for _, id := range p.command[map[string]string]("/element", object{"using": "css selector", "value": selector}) {
		p.command[any]("/element/"+id+"/value", object{"text": path})
	}
}

func (p firefoxTab) downloads() string { return p.session.folder }

// photograph leaves the pictures to Chromium.
func (firefoxTab) photograph(string) {}
