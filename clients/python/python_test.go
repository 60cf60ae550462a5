// Package python_test runs the Python client's tests on the program and a
// private service. It skips if python3 lacks pytest or pandas.
package python_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/bench/service"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestClient(t *testing.T) {
	python := apitest.Library(t, "python3", "-c", "import pandas, pytest")
	// Reading these folders makes the test cache see a change in them.
	for _, folder := range []string{".", "src/gamut", "tests", "../..", "../../docs", "../../cmd/gamut", "../../pkg/sim/external"} {
		testkit.Must(os.ReadDir(folder))
	}
	program, url := testkit.Must(service.Build(t.Context(), t.TempDir())), apitest.Start(t).URL
	cmd := exec.CommandContext(t.Context(), python, "-B", "-m", "pytest", "--quiet", "--tb=short", "-p", "no:cacheprovider")
	cmd.Env = append(os.Environ(), "GAMUT_PROGRAM="+program, "GAMUT_TEST_SERVICE="+url, "GAMUT_URL="+url, "GAMUT_TOKEN=")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
