package web_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api/apitest"
)

// patience is for a busy machine. No test that passes waits it out.
const patience = 90 * time.Second

// browser opens an empty tab, for the pages of one origin.
type browser func(t *testing.T, origin string) window

// window is what each browser does in its own way. A failure ends the test.
type window interface {
	visit(url string)
	reload()
	resize(width int)
	// read awaits a JavaScript expression that gives a string.
	read(expression string) string
	// press sends keys to whatever has the focus, and control one key with Ctrl.
	press(keys string)
	control(key string)
	drag(from, to point)
	upload(selector, path string)
	// downloads returns the folder to which files go from now on.
	downloads() string
	photograph(name string)
}

// point is a place in the viewport, in pixels.
type point struct{ X, Y float64 }

// tab is a user at a page of one service.
type tab struct {
	*testing.T
	window
}

func openTab(t *testing.T, open browser, s *apitest.Service, path string) tab {
	page := tab{t, open(t, s.URL)}
	page.visit(s.URL + path)
	return page
}

// until waits for a JavaScript condition, in which $ and $$ select elements.
func (p tab) until(format string, args ...any) {
	p.Helper()
	condition := fmt.Sprintf(format, args...)
	text := p.read(fmt.Sprintf(`(async ($, $$) => {
		for (const end = Date.now() + %d; !(%s); await new Promise((go) => setTimeout(go, 10))) {
			if (Date.now() > end) return "the page reads:\n" + document.body.innerText + ($("#text")?.value ?? "");
		}
		return "";
	})((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)])`, patience.Milliseconds(), condition))
	if text != "" {
		p.Fatalf("waited in vain for %s; %s", condition, text)
	}
}

func (p tab) see(selector, text string) {
	p.Helper()
	p.until(`$(%q)?.checkVisibility() && $(%[1]q).textContent.includes(%q)`, selector, text)
}

// locate scrolls to an element, and returns the point so far across it and down
// it, once that has stopped moving. The report's frame takes its height late.
func (p tab) locate(selector string, across, down float64) (at point) {
	p.Helper()
	p.see(selector, "")
	text := p.read(fmt.Sprintf(`(async (node) => {
		for (let before; ; ) {
			node.scrollIntoView({block: "center"});
			for (let frames = 3; frames--; ) await new Promise(requestAnimationFrame);
			const {left, top, width, height} = node.getBoundingClientRect();
			const at = JSON.stringify({X: Math.round(left + %v * width), Y: Math.round(top + %v * height)});
			if (at === before) return at;
			before = at;
		}
	})(document.querySelector(%q))`, across, down, selector))
	if err := json.Unmarshal([]byte(text), &at); err != nil {
		p.Fatal(err)
	}
	return at
}

func (p tab) click(selector string) {
	p.Helper()
	at := p.locate(selector, 0.5, 0.5)
	p.drag(at, at)
}

// paste replaces the text of a field.
func (p tab) paste(selector, text string) {
	p.Helper()
	p.until(`$(%q) && ($(%[1]q).focus(), $(%[1]q).select(), document.execCommand("insertText", false, %q))`, selector, text)
}

// choose picks an option of a menu.
func (p tab) choose(selector, value string) {
	p.Helper()
	p.until(`$(%q) && ($(%[1]q).value = %q, $(%[1]q).value) && $(%[1]q).dispatchEvent(new Event("change"))`, selector, value)
}

// pick gives a file input a file that holds text.
func (p tab) pick(selector, text string) {
	p.Helper()
	path := filepath.Join(p.TempDir(), "picked")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	p.upload(selector, path)
}

func (p tab) download(button, name string) string {
	p.Helper()
	folder := p.downloads()
	p.click(button)
	for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
		if data, _ := os.ReadFile(filepath.Join(folder, name)); len(data) > 0 {
			return string(data)
		}
	}
	return ""
}
