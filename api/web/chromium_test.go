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

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gamut-sim/gamut/api/apitest"
)

// startChromium starts a Chromium that can reach only loopback.
// chromedp turns its sandbox off for root alone.
func startChromium(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(apitest.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WindowSize(1280, 900), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	root, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(root); err != nil {
		t.Fatal(err)
	}
	return func(t *testing.T, origin string) window { return openInChromium(t, root, origin) }
}

type chromiumTab struct {
	*testing.T
	ctx context.Context
}

// openInChromium fails the test if a script throws, the content policy is broken,
// or a request leaves the service or has a token in its URL.
func openInChromium(t *testing.T, root context.Context, origin string) window {
	ctx, closeTab := chromedp.NewContext(root, chromedp.WithListener(func(event any) {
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
			if !strings.HasPrefix(url, "data:") && (!strings.HasPrefix(url, origin+"/") || strings.Contains(url, "gamut_")) {
				t.Errorf("the page asked for %s", url)
			}
		}
	}))
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return chromiumTab{t, ctx}
}

func (p chromiumTab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.run(chromedp.Steps(steps...))
}

func (p chromiumTab) run[T any](action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, 2*patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		p.Fatal(err)
	}
	return value
}

func (p chromiumTab) visit(url string) { p.do(chromedp.Navigate(url)) }

func (p chromiumTab) reload() { p.do(chromedp.Reload()) }

func (p chromiumTab) resize(width int) { p.do(chromedp.EmulateViewport(int64(width), 900)) }

func (p chromiumTab) read(expression string) string {
	p.Helper()
	return p.run(chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (p chromiumTab) press(keys string) { p.do(chromedp.KeyEvent(keys)) }

func (p chromiumTab) control(key string) {
	p.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

func (p chromiumTab) drag(from, to point) {
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mousePressed", X: from.X, Y: from.Y, ClickCount: 1}, {Type: "mouseMoved", X: to.X, Y: to.Y}, {Type: "mouseReleased", X: to.X, Y: to.Y, ClickCount: 1},
	} {
		event.Button = "left"
		if _, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event); err != nil {
			p.Fatal(err)
		}
	}
}

func (p chromiumTab) upload(selector, path string) {
	p.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

func (p chromiumTab) downloads() string {
	folder := p.TempDir()
	if _, err := chromedp.CallBrowser(p.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}); err != nil {
		p.Fatal(err)
	}
	return folder
}

// photograph saves the page light, dark and narrow, under go test -artifacts.
func (p chromiumTab) photograph(name string) {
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
		if err := os.WriteFile(file, p.run(chromedp.CaptureScreenshot()), 0o644); err != nil {
			p.Fatal(err)
		}
	}
}
