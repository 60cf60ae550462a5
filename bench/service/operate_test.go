//go:build unix

package service

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/pkg/client"
)

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(text)
}

// TestAnOperatorsService starts gamut serve before its database, uses it with a
// token, and looks for secrets in all that it put out.
func TestAnOperatorsService(t *testing.T) {
	t.Parallel()
	const password = "open-sesame"
	database := pgtest.New(t)
	url := database.URL + "&password=" + password
	up := database.Down(t)
	var log strings.Builder
	var urls sync.Map
	service, err := start(context.WithoutCancel(t.Context()), binary, url, "waiting for the database", func(e entry) {
		log.WriteString(e.line)
		urls.Store(e.Msg, e.URL)
	}, "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", "--log-level", "debug")
	if err != nil {
		t.Fatal(err)
	}
	defer service.stop()
	logged := func(message string) string {
		for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(10 * time.Millisecond) {
			if url, ok := urls.Load(message); ok {
				return url.(string)
			}
		}
		t.Fatalf("%q was never logged", message)
		return ""
	}
	operations := logged("serving metrics")
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable} {
		if status, body := get(t, operations+path); status != want {
			t.Errorf("with no database, %s gives %d %s", path, status, body)
		}
	}
	up()
	address := logged("serving the API")

	urlFile := filepath.Join(t.TempDir(), "url")
	if err := os.WriteFile(urlFile, []byte(url+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	printed, err := exec.CommandContext(t.Context(), binary, "token", "create", "ann", "--database-url-file", urlFile).Output()
	if err != nil {
		t.Fatal(err)
	}
	token := strings.TrimSpace(string(printed))
	status, err := client.New(address, token).Submit(t.Context(), fmt.Appendf(nil, smallSpec, 1), client.SubmitOptions{Wait: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	for _, misplaced := range []string{"/v1/jobs?token=", "/v1/jobs/", "/"} {
		get(t, address+misplaced+token)
	}
	_, metrics := get(t, operations+"/metrics")
	if !strings.Contains(metrics, `gamut_jobs_submitted_total{kind="simulate"} 1`) {
		t.Errorf("the metrics lack the job:\n%s", metrics)
	}
	service.stop()
	if !strings.Contains(log.String(), `"job":"`+status.ID) {
		t.Errorf("the log lacks the job:\n%s", &log)
	}
	for _, secret := range []string{password, token} {
		if strings.Contains(log.String()+metrics, secret) {
			t.Errorf("%s is in the log or the metrics:\n%s", secret, &log)
		}
	}
}
