package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The jobs below have a zero in every optional field that allows one.
const (
	zeroBounds = `
seed: 0
parameters: [{name: a, min: -1, max: 0}, {name: b, min: 0, max: 1}, {name: c, value: 0}]
`
	zeroModel = `
model:
  outputs: [{name: y, value: "a + 0.2 + c", min: 0}, {name: z, value: "b^3 - 0.8", max: 0}]
`
	zeroExploration = "kind: explore\nsamples: 20\noptimiser: {weight_decay: 0, anneal: false}" + zeroBounds
	zeroFlow        = "flow: {layers: 0, blocks: 0, bins: 0}\n"
	zeroCalibration = "kind: calibrate\nsamples: 20\nobserved: {csv: \"y\\n0\\n0.1\"}" + zeroBounds
	zeroDesign      = "kind: design\nkernel: {type: exponential, theta: 1, nugget: 0}" + zeroBounds
)

var resumedJobs = map[string]string{
	"reweight":    zeroExploration + zeroModel + zeroFlow + "method: reweight\nbudget: {runs: 150}",
	"pathwise":    zeroExploration + zeroModel + "flow: {layers: 1, hidden: 4, blocks: 0, bins: 0}\nmethod: pathwise\npathwise: {patience: 3}\nbudget: {runs: 150}",
	"auto":        zeroExploration + zeroModel + zeroFlow + "budget: {runs: 25000}",
	"climb":       "kind: explore\nsamples: 10\nbudget: {runs: 450}\n" + kindtest.UnitCube(10, "x1*x2*x3*x4*x5*x6*x7*x8*x9*x10"),
	"replicates":  zeroExploration + `model: {outputs: [{name: y, value: "a + b*normal()", min: 0}]}` + "\nreplicates: 3\naggregate: [mean, q0]\nbudget: {runs: 150}",
	"external":    zeroExploration + zeroFlow + "model: {external: true, outputs: [{name: y, min: 0}]}\nbudget: {runs: 150}",
	"agents":      "{kind: explore, seed: 0, method: pathwise, model: {builtin: sir, steps: 10}, flow: {layers: 1, hidden: 4}, budget: {runs: 70}, samples: 10}",
	"sensitivity": "kind: sensitivity\nbudget: {runs: 40}" + zeroBounds + `model: {outputs: [{name: y, value: "normal()"}]}`,
	"probability": "kind: probability\nwhere: y > 1\nbudget: {runs: 100}" + zeroBounds + `model: {outputs: [{name: y, value: "a + normal()"}]}`,
	"rare-few":    "kind: probability\nwhere: y > 0.5\nbudget: {runs: 40}" + zeroBounds + `model: {outputs: [{name: y, value: "a - b*b"}]}`,
	"goal":        "kind: design\nsize: 9\ngoal: {boundary: 'y > 0'}" + zeroBounds + `model: {outputs: [{name: y, value: "a - b*b"}]}`,
	"simulate":    "kind: simulate\npoints: {sobol: 60}\nreplicates: 3\nkeep_runs: true\ncommon_seeds: true\nderivatives: true" + zeroBounds + `model: {outputs: [{name: y, value: "a*b*normal()"}, {name: z, value: "a*c"}]}`,
	"greedy":      zeroDesign + "method: greedy\nstages: [2, 2]\ncandidates: {grid: 4}",
	"exchange":    zeroDesign + "method: exchange\nsize: 4\ncandidates: {grid: 5}",
	"exact":       zeroDesign + "method: exact\nsize: 5\ncandidates: {grid: 5}",
	"free":        "kind: design\ncriterion: entropy\nsize: 5" + zeroBounds,
	"variance":    "kind: design\ncriterion: variance\nstages: [3, 2]" + zeroBounds,
	"replace":     zeroDesign + "criterion: variance\nsize: 4\ncandidates: {grid: 4}",
	"sequential":  "kind: design\nstages: [6, 2, 2]\nwarp: false" + zeroBounds + zeroModel,
	"emulate":     `{kind: emulate, seed: 0, warp: false, kernel: {nugget: 0}, inputs: [x], data: {csv: "x,y,z,v,w\n0,0,0,1,2\n0.2,0.1,0,2,0\n0.4,0.3,1,0,1\n0.6,0.4,3,1,3\n0.8,0.3,2,2,4\n1,0,0,4,4"}}`,
	"likelihood":  zeroCalibration + zeroModel + "noise: {y: {normal: {sd: 0.1}}}\nbudget: {runs: 600}",
	"emulator":    zeroCalibration + zeroModel + "budget: {runs: 20}",
	"simulation":  zeroCalibration + `model: {outputs: [{name: y, value: "a + b*normal()"}]}` + "\nbudget: {runs: 160}",
	"probed":      zeroCalibration + "model: {external: true, outputs: [{name: y}]}\nbudget: {runs: 600}",
}

// program answers an external model: its output is the sum of the parameters.
type program struct{}

func (program) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	outputs := rows.New(batch.Points.Rows, 1)
	for i := range outputs.Data {
		outputs.Data[i] = floats.Sum(batch.Points.Row(i))
	}
	return &sim.Answers{Outputs: outputs}, ctx.Err()
}

// lastCheckpoint is a store that counts its saves.
type lastCheckpoint struct {
	data  []byte
	saves int
}

func (c *lastCheckpoint) Load(context.Context) ([]byte, error) { return c.data, nil }

func (c *lastCheckpoint) Save(_ context.Context, data []byte) error {
	c.data, c.saves = bytes.Clone(data), c.saves+1
	return nil
}

func TestAJobInterruptedAtEveryStepWritesTheSameFiles(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // more cores would take a small job in one piece
	for name, spec := range resumedJobs {
		t.Run(name, func(t *testing.T) {
			plan, err := engine.Read(t.Context(), []byte(spec), engine.Inputs{})
			if err != nil {
				t.Fatal(err)
			}
			// A search reports after a step. A job with runs reports before them too,
			// and after each of a growing series of pieces.
			reports := 1
			if plan.Runs > 10_000 {
				reports = 4
			} else if plan.Runs > 0 {
				reports = 2
			}
			want := testkit.Must(plan.Run(t.Context(), engine.Env{External: program{}}))
			got, resumes := runInterrupted(t, spec, reports)
			if resumes == 0 || len(got.Files) != len(want.Files) {
				t.Errorf("after %d resumes, the files are %v", resumes, slices.Sorted(maps.Keys(got.Files)))
			}
			for file, data := range want.Files {
				if !bytes.Equal(got.Files[file], data) {
					t.Errorf("after %d resumes, %s is\n%.600s\nwant\n%.600s", resumes, file, got.Files[file], data)
				}
			}
		})
	}
}

func TestHamiltonianChainsResumeInTheMiddleOfATrajectory(t *testing.T) {
	var parameters, terms []string
	for i := range 4 {
		parameters = append(parameters, fmt.Sprintf("{name: a%d, min: -3, max: 3}, {name: b%[1]d, min: -3, max: 3}", i))
		terms = append(terms, fmt.Sprintf("-(b%d - a%[1]d^2/4)^2/0.001", i))
	}
	spec := fmt.Sprintf("{kind: calibrate, parameters: [%s], model: {outputs: [{name: l, value: %q}]}, log_likelihood: l, samples: 100, budget: {runs: 32000}}",
		strings.Join(parameters, ", "), strings.Join(terms, ""))
	want := testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{}))
	if !bytes.Contains(want.Files["result.json"], []byte("Markov chains")) {
		t.Fatalf("no chains were run: %s", want.Files["result.json"])
	}
	got, resumes := runInterrupted(t, spec, testkit.Size(201, 7))
	if resumes < 8 || !maps.EqualFunc(got.Files, want.Files, bytes.Equal) {
		t.Errorf("after %d resumes, the result is\n%.600s\nwant\n%.600s", resumes, got.Files["result.json"], want.Files["result.json"])
	}
}

// runInterrupted stops each attempt at a job after so many reports of progress,
// or as few more as it takes to leave a new checkpoint.
func runInterrupted(t *testing.T, spec string, reports int) (out *engine.Output, resumes int) {
	store := new(lastCheckpoint)
	for allowed := reports; ; allowed++ {
		ctx, stop := context.WithCancel(t.Context())
		left, saves := allowed, store.saves
		out, err := engine.Run(ctx, []byte(spec), engine.Inputs{}, engine.Env{External: program{}, Checkpoints: store, Report: func(driver.Progress) {
			if left--; left == 0 {
				stop()
			}
		}})
		stop()
		if err == nil {
			return out, resumes
		} else if !errors.Is(err, context.Canceled) || resumes > 5000 {
			t.Fatalf("after %d resumes: %v", resumes, err)
		}
		if store.saves > saves {
			allowed, resumes = reports-1, resumes+1
		}
	}
}

// The checkpoint is from this job's first batch, and holds no trace of the bound.
func TestAVersion1CheckpointGetsItsZeroBoundFromTheSpec(t *testing.T) {
	const spec = "{kind: explore, parameters: [{name: u, min: -9, max: 1}], model: {outputs: [{name: v, value: u, min: 0}]}, budget: {runs: 1000}, samples: 500}"
	store := &lastCheckpoint{data: testkit.Must(os.ReadFile("testdata/zero_bound_v1.checkpoint"))}
	out := testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{Checkpoints: store}))
	samples := testkit.Must(table.Read(out.Files["samples.csv"], table.Options{}))
	inside := slices.DeleteFunc(testkit.Must(samples.Numbers(0)), func(u float64) bool { return u < 0 })
	testkit.Near(t, "the share in the range of interest", float64(len(inside))/500, 0.95, 0.05)
}
