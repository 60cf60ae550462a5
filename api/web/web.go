// Package web is what the service shows a browser: the page of jobs, which is
// a client of the API like any other, and the API's docs. Every file is
// embedded as it was written, and none needs a token or an outside request.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

//go:embed static
var static embed.FS

const (
	// Trusted Types, with no policy allowed, makes the browser refuse to parse any
	// string as markup. form-action keeps a token out of URLs even if scripts fail.
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	// A report needs inline styles, so the page pours it into an empty document
	// with a policy of its own. That takes the same origin, but runs no script.
	framePolicy = report.ContentSecurityPolicy + "; frame-ancestors 'self'; sandbox allow-same-origin"
)

// mediaTypes does not depend on the machine's own table, as mime's would.
var mediaTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

// Handler answers a GET request, or returns an error having written nothing.
type Handler func(http.ResponseWriter, *http.Request) error

// Handlers returns a handler for each path. describe gives the OpenAPI document.
func Handlers(describe func() ([]byte, error)) map[string]Handler {
	handlers := map[string]Handler{
		"/":          serve(".html", pagePolicy, index),
		"/docs":      serve(".html", pagePolicy, func() ([]byte, error) { return renderDocs(describe) }),
		"/web/frame": serve(".html", framePolicy, func() ([]byte, error) { return []byte("<!doctype html>"), nil }),
	}
	names, _ := fs.Glob(static, "static/*") // the pattern is well formed
	for _, name := range names {
		if extension := path.Ext(name); extension != ".html" {
			handlers["/web/"+path.Base(name)] = serve(extension, pagePolicy, embedded(name))
		}
	}
	return handlers
}

// index is the page, with an option for each kind of job.
func index() ([]byte, error) {
	var options []byte
	for _, name := range kinds.All.Names() {
		options = fmt.Appendf(options, "<option>%s</option>", name)
	}
	page, err := static.ReadFile("static/index.html")
	return bytes.Replace(page, []byte("<!-- kinds -->"), options, 1), err
}

func embedded(name string) func() ([]byte, error) {
	return func() ([]byte, error) { return static.ReadFile(name) }
}

// serve has browsers ask each time whether a file has changed, so that an
// upgrade never mixes old scripts with new.
func serve(extension, policy string, load func() ([]byte, error)) Handler {
	load = sync.OnceValues(load)
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := load()
		if err != nil {
			return err
		}
		header := w.Header()
		header.Set("Content-Type", mediaTypes[extension]+"; charset=utf-8")
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(body)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
		return nil
	}
}
