package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/kinds/probability"
	"github.com/gamut-sim/gamut/pkg/kinds/sensitivity"
	"github.com/gamut-sim/gamut/pkg/kinds/sequential"
	"github.com/gamut-sim/gamut/pkg/kinds/simulate"
)

// A released format's samples are never written again: they stand for what users have.
var keepSamples = flag.String("keep-samples", "", "write samples of today's formats to this new `folder` of testdata/stored")

// storedJobs has a job for each kind of state that a checkpoint can hold. Each
// emulator's output is 0.75 at the centre.
var storedJobs = map[string]string{
	"reweight":    "{kind: explore, model: {builtin: sir}, budget: {runs: 200}, samples: 20, flow: {layers: 1, hidden: 4}}",
	"pathwise":    "kind: explore\nmethod: pathwise\nbudget: {runs: 200}\nsamples: 20\nflow: {layers: 1, hidden: 4}\n" + kindtest.UnitCube(2, "x1^3", "x1*x2"),
	"simulate":    "{kind: simulate, model: {builtin: sir}, points: {sobol: 4}, replicates: 50}",
	"exchange":    "{kind: design, criterion: entropy, method: exchange, size: 4, candidates: {grid: 9}, parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]}",
	"exact":       "{kind: design, method: exact, size: 6, candidates: {grid: 7}, kernel: {type: exponential, theta: 1}, parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]}",
	"sensitivity": "kind: sensitivity\nbudget: {runs: 100}\n" + kindtest.UnitCube(2, "x1^2 + x2"),
	"probability": "kind: probability\nwhere: y1 > 1.9\nbudget: {runs: 700}\n" + kindtest.UnitCube(2, "x1^2 + x2"),
	"calibrate":   "kind: calibrate\nobserved: {csv: \"y1\\n0.5\"}\nnoise: {y1: {normal: {sd: 0.1}}}\nbudget: {runs: 1000}\nsamples: 100\n" + kindtest.UnitCube(2, "x1^2 + x2"),
	"variance":    "{kind: design, stages: [3, 2], parameters: [{name: a, prior: {normal: {mean: 0, sd: 1}}}, {name: b, min: 0, max: 1}]}",
	"sequential":  "kind: design\nstages: [6, 2, 2]\n" + kindtest.UnitCube(2, "x1^2 + x2"),
	"emulate":     `{kind: emulate, inputs: [x1], data: {csv: "x1,y1,y2,y3,y4\n0,0.5,0,1,2\n0.2,0.54,1,3,2\n0.4,0.66,3,4,1\n0.6,0.86,4,3,0\n0.8,1.14,4,1,0\n1,1.5,2,0,1"}}`,
}

func TestWhatWasStoredOpensWhole(t *testing.T) {
	if *keepSamples != "" {
		for name, spec := range storedJobs {
			writeSample(t, filepath.Join("testdata/stored", *keepSamples, name), spec)
		}
	}
	folders, _ := filepath.Glob("testdata/stored/*/*")
	if len(folders) < len(storedJobs) {
		t.Fatalf("the samples are %v", folders)
	}
	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			b := kindtest.New(t)
			files := job.Files(func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) })
			spec, specErr := files(job.SpecFile)
			stored, resultErr := kinds.All.Result(files)
			saved, savedErr := files("checkpoint")
			text, _ := files(job.ResultFile)
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.DisallowUnknownFields()
			if err := errors.Join(specErr, resultErr, savedErr, decoder.Decode(stored)); err != nil {
				t.Fatal(err)
			}
			plan, err := engine.Restore(t.Context(), spec, engine.Inputs{})
			if err != nil {
				t.Fatal(err)
			}
			resumed, err := plan.Run(t.Context(), engine.Env{Checkpoints: &kindtest.Checkpoint{Data: saved}})
			if err != nil {
				t.Fatal(err)
			}
			b.Between("the change in the headline figure", headline(resumed.Result)-headline(stored), -1e-6, 1e-6)

			if _, err := files(emulate.EmulatorFile); !errors.Is(err, fs.ErrNotExist) {
				predicted, err := emulate.Predict(t.Context(), files, []byte("x1,x2\n0.5,0.5\n"), false)
				if err != nil {
					t.Fatal(err)
				}
				b.Between("the prediction", b.Column(predicted.CSV(), "y1")[0], 0.74, 0.76)
			}
		})
	}
}

// headline is a figure that a checkpoint read only in part would change, and
// that better methods would not.
func headline(result job.Result) float64 {
	switch r := result.(type) {
	case *explore.Result:
		return float64(r.Runs + r.ReportRuns)
	case *simulate.Result:
		return float64(r.Runs)
	case *sensitivity.Result:
		return float64(r.Runs)
	case *probability.Result:
		return float64(r.Runs)
	case *calibrate.Result:
		return float64(r.Samples)
	case *emulate.Result:
		return float64(r.Runs)
	case *job.DesignResult:
		return r.LogDet
	case *sequential.Result:
		return float64(r.Runs)
	}
	return 0
}

// writeSample keeps a job's JSON files, and a checkpoint from about its middle.
func writeSample(t *testing.T, folder, spec string) {
	steps := 0
	out, err := engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{Report: func(driver.Progress) { steps++ }})
	if err != nil {
		t.Fatal(err)
	}
	var saved kindtest.Checkpoint
	for last := steps/2 + 1; saved.Data == nil && last > 0; last-- {
		ctx, stop := context.WithCancel(t.Context())
		step := 0
		_, _ = engine.Run(ctx, []byte(spec), engine.Inputs{}, engine.Env{Checkpoints: &saved, Report: func(driver.Progress) {
			if step++; step == last {
				stop()
			}
		}})
		stop()
	}
	err = errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, "checkpoint"), saved.Data, 0o644))
	for name, data := range out.Files {
		if filepath.Ext(name) == ".json" {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o644))
		}
	}
	if err != nil || saved.Data == nil {
		t.Fatalf("%s has a checkpoint of %d bytes: %v", folder, len(saved.Data), err)
	}
}

func TestAJobThatWasAcceptedIsNotRefusedByALaterCheck(t *testing.T) {
	const spec = `{"kind": "simulate", "parameters": [{"name": "a", "min": 0, "max": 1}], "points": {"sobol": 2},
		"model": {"duration": 1, "states": [{"name": "x", "initial": "0", "rate": "a + (t == 0.5)"}], "outputs": [{"name": "y", "value": "x"}]}}`
	b := kindtest.New(t)
	b.Refuses(spec, "compares the time")
	b.Refuses(strings.Replace(spec, `"duration"`, `"-": true, "duration"`, 1), "model.-")
	plan := testkit.Must(engine.Restore(t.Context(), []byte(spec), engine.Inputs{}))
	if r := testkit.Must(plan.Run(t.Context(), engine.Env{})).Result.(*simulate.Result); r.Runs != 2 || r.FailedRuns > 0 {
		t.Errorf("got %+v", r)
	}
}
