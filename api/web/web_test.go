package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/web"
)

func get(t *testing.T, handler web.Handler, etag string) (http.Header, int, string) {
	t.Helper()
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("If-None-Match", etag)
	if err := handler(w, r); err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(w.Body)
	return w.Header(), w.Code, string(body)
}

func TestEveryFileHasAPolicyAndIsSentOnce(t *testing.T) {
	for path, handler := range web.Handlers(api.OpenAPI) {
		header, _, _ := get(t, handler, "")
		policy := header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") && !strings.HasSuffix(policy, "sandbox allow-same-origin") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		if kind := header.Get("Content-Type"); !strings.Contains(kind, "/") {
			t.Errorf("%s has the type %q", path, kind)
		}
		if _, code, _ := get(t, handler, header.Get("ETag")); code != http.StatusNotModified {
			t.Errorf("%s again gave %d", path, code)
		}
	}
}

func TestDocsShowTheWholeDescription(t *testing.T) {
	description, err := api.OpenAPI()
	if err != nil {
		t.Fatal(err)
	}
	_, _, page := get(t, web.Handlers(api.OpenAPI)["/docs"], "")
	for pattern, text := range map[string]string{`operationId: (\w+)`: string(description), `href="#([^"]+)"`: page} {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if len(matches) < 20 {
			t.Errorf("only %d matches of %s", len(matches), pattern)
		}
		for _, match := range matches {
			if !strings.Contains(page, `id="`+match[1]+`"`) {
				t.Errorf("the docs have no section %s", match[1])
			}
		}
	}
	for _, want := range []string{"integer from 1 to 1000, 50 by default", "mapping to ", "<code>high</code> | <code>normal</code>", "a &#43; b &lt;= 1"} {
		if !strings.Contains(page, want) {
			t.Errorf("the docs lack %q", want)
		}
	}
}
