package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/worker"
)

// TestMain puts gamut on the PATH, so that tests run it as a user does.
func TestMain(m *testing.M) { testscript.Main(withPostgres{m}, map[string]func(){"gamut": main}) }

type withPostgres struct{ *testing.M }

func (m withPostgres) Run() int { return pgtest.Run(m.M) }

// TestScripts runs the sessions in testdata. Beside testscript's own commands:
//
//	exits CODE COMMAND...   runs a command, which must end with that code
//	keep NAME               sets a variable to the last command's output
//	service                 starts an API with no worker, and sets GAMUT_URL
//	worker                  gives it a worker
//	token NAME              makes it a token, and sets a variable to that
func TestScripts(t *testing.T) {
	// Until a script starts a service, its address is one that never answers.
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(down.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GAMUT_URL", down.URL)
			env.Values[sessionKey{}] = &session{TB: env.T().(testing.TB)}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			"service": func(ts *testscript.TestScript, _ bool, _ []string) {
				s := sessionOf(ts)
				s.service = apitest.StartAPI(s, func(*api.Config) {})
				ts.Setenv("GAMUT_URL", s.service.URL)
			},
			"worker": func(ts *testscript.TestScript, _ bool, _ []string) {
				s := sessionOf(ts)
				s.service.StartWorker(s, worker.Defaults())
			},
			"token": func(ts *testscript.TestScript, _ bool, args []string) {
				s := sessionOf(ts)
				ts.Setenv(args[0], s.service.Token(s, "ada"))
			},
		},
	})
}

type sessionKey struct{}

// session is what one script's commands share.
type session struct {
	testing.TB
	service *apitest.Service
}

func sessionOf(ts *testscript.TestScript) *session { return ts.Value(sessionKey{}).(*session) }

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestDocsNameEveryCommand(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range rootCommand().Commands() {
		if !strings.Contains(string(page), "gamut "+cmd.Name()) {
			t.Errorf("docs/cli.md leaves out gamut %s", cmd.Name())
		}
	}
}
