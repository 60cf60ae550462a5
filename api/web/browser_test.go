package web_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/gamut-sim/gamut/api/apitest"
)

// patience is for a busy machine. No test that passes waits it out.
const patience = 90 * time.Second

// startBrowser returns the context of a Chromium that can reach only loopback.
// chromedp turns its sandbox off for root alone.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(apitest.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WindowSize(1280, 900), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab is a user at a page of one service.
type tab struct {
	*testing.T
	ctx context.Context
}

// openTab fails the test if a script throws, the content policy is broken, or a
// request leaves the service or has a token in its URL.
func openTab(t *testing.T, browser context.Context, s *apitest.Service, path string) tab {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			details, _ := json.Marshal(e.ExceptionDetails)
			t.Errorf("a script threw %s", details)
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" && e.Entry.Level == "error" && !strings.Contains(e.Entry.Text, "sandboxed") {
				t.Error(e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			url := e.Request.URL + e.Request.URLFragment
			if !strings.HasPrefix(url, "data:") && (!strings.HasPrefix(url, s.URL+"/") || strings.Contains(url, "gamut_")) {
				t.Errorf("the page asked for %s", url)
			}
		}
	}))
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	page := tab{t, ctx}
	page.do(chromedp.Navigate(s.URL + path))
	return page
}

func run[T any](p tab, action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.Fatalf("%v; the page reads:\n%s", err, text)
	}
	return value
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	run(p, chromedp.Steps(steps...))
}

// until waits for a JavaScript condition, in which $ and $$ select elements.
func (p tab) until(format string, args ...any) {
	p.Helper()
	run(p, chromedp.Evaluate[chromedp.Void](`(async ($, $$) => {
		while (!(`+fmt.Sprintf(format, args...)+`)) await new Promise((go) => setTimeout(go, 10));
	})((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)])`, chromedp.EvalAwaitPromise))
}

func (p tab) see(selector, text string) {
	p.Helper()
	p.until(`$(%q)?.checkVisibility() && $(%[1]q).textContent.includes(%q)`, selector, text)
}

func (p tab) click(selector string) {
	p.Helper()
	p.see(selector, "")
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// press sends keys to whatever has the focus.
func (p tab) press(keys string, options ...chromedp.KeyOption) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys, options...))
}

// paste replaces the text of a field.
func (p tab) paste(selector, text string) {
	p.Helper()
	p.until(`$(%q) && ($(%[1]q).focus(), $(%[1]q).select(), document.execCommand("insertText", false, %q))`, selector, text)
}

func (p tab) read(expression string) string {
	p.Helper()
	return run(p, chromedp.Evaluate[string](expression))
}

// photograph saves the page light, dark and narrow, under go test -artifacts.
func (p tab) photograph(name string) {
	p.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	for _, look := range []struct {
		scheme string
		width  int64
	}{{"light", 390}, {"dark", 1280}, {"light", 1280}} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}
		if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media); err != nil {
			p.Fatal(err)
		}
		p.do(chromedp.EmulateViewport(look.width, 900), chromedp.Sleep(200*time.Millisecond))
		file := filepath.Join(p.ArtifactDir(), fmt.Sprintf("%s-%s-%d.png", name, look.scheme, look.width))
		if err := os.WriteFile(file, run(p, chromedp.CaptureScreenshot()), 0o644); err != nil {
			p.Fatal(err)
		}
	}
}
