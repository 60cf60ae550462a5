//go:build unix

package main

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/pkg/table"
)

func TestTheExampleUMBridgeServerGivesItsDerivatives(t *testing.T) {
	server := exec.CommandContext(t.Context(), apitest.Program(t, "python3"), "-B", "../../examples/external/server.py", "0")
	said, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it is killed when the test ends
	var url string
	if _, err := fmt.Fscanln(said, &url); err != nil {
		t.Fatal(err)
	}

	r := localRun{t, t.TempDir()}
	cmd := exec.CommandContext(t.Context(), "gamut", "run", "-", "--out", "out", "--umbridge", url)
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(`{kind: simulate, derivatives: true, points: {csv: "damping,drive\n0.25,1"},
  parameters: [{name: damping, min: 0, max: 1}, {name: drive, min: 0, max: 5}],
  model: {external: true, outputs: [{name: amplitude}, {name: lag}]}}`)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	runs, err := table.Read(r.read("runs.csv"), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// At resonance the amplitude is 1/(2·damping·drive), and the lag a quarter turn.
	for name, want := range map[string]float64{
		"amplitude": 2, "damplitude/ddamping": -8, "damplitude/ddrive": -2,
		"lag": math.Pi / 2, "dlag/ddamping": 0, "dlag/ddrive": 4,
	} {
		column, err := runs.Find(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := runs.Numbers(column); err != nil || !(math.Abs(got[0]-want) < 1e-12) {
			t.Errorf("%s is %v, want %v (%v)", name, got, want, err)
		}
	}
}
