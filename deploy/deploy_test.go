// Package deploy_test checks the deployment files with the programs that read them.
package deploy_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestPromtool(t *testing.T) {
	t.Parallel()
	output(t, command(t, "promtool", "check", "config", "prometheus/prometheus.yml"))
	output(t, command(t, "promtool", "test", "rules", "prometheus/alerts_test.yml"))
}

func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), apitest.Program(t, program), args...)
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, out, &complaints)
	}
	return out
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	return data
}

// decode reads YAML or JSON.
func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	testkit.Check(t, yaml.Unmarshal(data, &value))
	return value
}
