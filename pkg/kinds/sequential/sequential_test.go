package sequential_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/sequential"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

const twoInputs = "parameters: [{name: x1, min: 0, max: 1}, {name: x2, min: 0, max: 1}]"

func TestSequentialDesignStopsAtItsTarget(t *testing.T) {
	b, model := kindtest.New(t), kindtest.Formula(2, "sin(5*x1)*exp(x2)")
	b.Run("fresh", "kind: simulate\npoints: {lhs: 200}\n%s", model)
	out := b.Run("design", "kind: design\nsize: 40\nderivatives: true\ntarget_error: 0.001\n%s", model)
	r := out.Result.(*sequential.Result)
	if r.Stopped != driver.Converged || r.Runs >= 40 || r.Runs != r.Size || r.Outputs[0].Derivatives != 2*r.Runs {
		t.Errorf("it stopped as %q after %d runs, with %+v", r.Stopped, r.Runs, r.Outputs[0])
	}
	if got := b.RelativeError(out, b.Tables["fresh"], "y"); got > 0.003 {
		t.Errorf("the error on fresh runs is %g", got)
	}
	refitted := b.Run("emulator", "{kind: emulate, data: {dataset: design}, %s}", twoInputs)
	if !bytes.Equal(refitted.Files[emulate.EmulatorFile], out.Files[emulate.EmulatorFile]) {
		t.Error("runs.csv gives another emulator")
	}
}

// With values known only left of 0.5, the greatest entropy lies at the far end.
func TestDataAloneGivesTheNextRuns(t *testing.T) {
	b := kindtest.New(t)
	const spec = "{kind: design, size: 1, kernel: {type: matern52}, candidates: {grid: 11}, parameters: [{name: x, min: 0, max: 1}], data: %s %s}"
	data := kindtest.Inline("x,y;0,0;0.1,0.56;0.2,0.93;0.3,0.97;0.4,0.68;0.5,0.14")
	out := b.Run("design", spec, data, "")
	r := out.Result.(*sequential.Result)
	if !slices.Equal(r.Indices, []int{10}) || r.Kept != 6 {
		t.Errorf("it chose %v beside %d runs", r.Indices, r.Kept)
	}
	nu := testkit.Must(emulator.Read(out.Files[emulate.EmulatorFile], nil)).Outputs[0].Degrees
	sd := b.Column(b.Predict(out, []byte("x\n1\n")), "y_sd")[0]
	if want := emulator.StudentEntropy(math.Log(sd*sd*(nu-2)/nu), 1, nu); math.Abs(r.Entropy-want) > 1e-3 {
		t.Errorf("the entropy is %g, want %g", r.Entropy, want)
	}
	if r := b.Run("design", spec, data, ", keep: "+kindtest.Inline("x;1")).Result.(*sequential.Result); r.Indices[0] > 8 || r.Indices[0] < 6 {
		t.Errorf("beside a kept point at the end it chose %v", r.Indices)
	}
}

// laboratory is an external model that fails where x1 > 0.7. It makes the job
// wait once for each batch, if it is slow.
type laboratory struct {
	slow, waited bool
	calls        int
	after        func()
}

func (l *laboratory) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	if l.waited = l.slow && !l.waited; l.waited {
		return nil, sim.ErrWaiting
	}
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 1), Failures: map[int]string{}, Calls: batch.Points.Rows}
	for run := range batch.Points.Rows {
		x := batch.Points.Row(run)
		if answers.Outputs.Data[run] = math.Sin(6*x[0]) + x[1]; x[0] > 0.7 {
			answers.Outputs.Data[run], answers.Failures[run] = math.NaN(), "diverged"
		}
	}
	if l.calls += answers.Calls; l.after != nil {
		l.after()
	}
	return answers, nil
}

const externalDesign = "{kind: design, size: 40, method: greedy, budget: {runs: 33}, model: {external: true, outputs: [{name: y}]}, " + twoInputs + "}"

func TestAnExternalDesignKeepsItsBudgetAvoidsFailureAndResumes(t *testing.T) {
	b, lab := kindtest.New(t), new(laboratory)
	want, err := engine.Run(t.Context(), []byte(externalDesign), engine.Inputs{}, engine.Env{External: lab})
	if err != nil {
		t.Fatal(err)
	}
	r := want.Result.(*sequential.Result)
	if lab.calls != 33 || r.Runs != 33 || r.Stopped != driver.OutOfRuns {
		t.Errorf("%d calls, %d runs, stopped as %q", lab.calls, r.Runs, r.Stopped)
	}
	later := b.Column(want.Files[job.RunsFile], "x1")[r.Stages[0].Size:]
	if failed := len(slices.DeleteFunc(later, func(x float64) bool { return x <= 0.7 })); r.FailedRuns == 0 || failed > 4 {
		t.Errorf("%d runs failed, %d of them after the first stage", r.FailedRuns, failed)
	}

	env := engine.Env{External: &laboratory{slow: true}, Checkpoints: new(kindtest.Checkpoint)}
	var got *engine.Output
	for err = sim.ErrWaiting; errors.Is(err, sim.ErrWaiting); {
		got, err = engine.Run(t.Context(), []byte(externalDesign), engine.Inputs{}, env)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range want.Files {
		if !bytes.Equal(got.Files[name], data) {
			t.Errorf("%s differs after resuming", name)
		}
	}
}

func TestACancelledDesignKeepsItsRuns(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	lab := &laboratory{after: func() { cancel(driver.ErrCancelled) }}
	out, err := engine.Run(ctx, []byte(externalDesign), engine.Inputs{}, engine.Env{External: lab})
	if err != nil {
		t.Fatal(err)
	}
	if made := kindtest.New(t).Column(out.Files[job.RunsFile], "y"); len(made) != lab.calls || out.Result.Head().Stopped != driver.Cancelled {
		t.Errorf("%d of %d runs were kept", len(made), lab.calls)
	}
}

func TestOutputsThatNeverVaryMeetNoTarget(t *testing.T) {
	r := kindtest.New(t).Run("design", "kind: design\nsize: 12\ntarget_error: 0.1\n%s", kindtest.Formula(2, "7 + 0*x1")).Result.(*sequential.Result)
	if r.Stopped != driver.Completed || r.Runs != 12 {
		t.Errorf("it stopped as %q after %d runs", r.Stopped, r.Runs)
	}
}

func TestADesignFollowsAnExploration(t *testing.T) {
	// All that happens, happens within 0.02 of x1 = 0.4, where no warp can find it.
	b := kindtest.New(t)
	const model = twoInputs + `, model: {outputs: [{name: y, value: "tanh(150*(x1 - 0.4))"}, {name: z, value: "x2"}]}`
	fresh := b.Run("explored", "{kind: explore, method: reweight, budget: {runs: 1500}, samples: 300, %s}", model).Files["samples.csv"]
	plain := b.Run("plain", "{kind: design, size: 20, method: greedy, candidates: {job: explored}}")
	x := b.Column(plain.Files[job.DesignFile], "x1")
	if far := slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return 0.38 < v && v < 0.42 }); len(far) > len(x)/2 {
		t.Errorf("the design has x1 = %v", x)
	}
	b.Run("again", "%s", plain.Files[job.SpecFile])
	explored := b.Run("design", "{kind: design, size: 20, derivatives: true, candidates: {job: explored}, %s}", model)
	box := b.Run("box", "{kind: design, size: 20, %s}", model)
	if got, rival := b.RelativeError(explored, fresh, "y"), b.RelativeError(box, fresh, "y"); got > 0.2 || got > rival/2 {
		t.Errorf("the error is %g, and %g from the box", got, rival)
	}
	b.Refuses("{kind: design, size: 5, candidates: {job: box}}", "no proposal")
	b.Refuses("{kind: design, size: 5, candidates: {job: explored}, parameters: [{name: x1, min: 0, max: 1}]}", "those of the exploration")
}

func TestSequentialDesignRefusesWhatItCannotDo(t *testing.T) {
	b, model := kindtest.New(t), kindtest.Formula(2, "x1*x2")
	for fields, want := range map[string]string{
		"size: 9\ntarget_error: 2":                             "target_error",
		"size: 9\noutputs: [z]":                                "not an output of the model",
		"size: 9\ncriterion: mutual_information":               "criterion",
		"size: 10\ncandidates: {grid: 3}":                      "only 9",
		"size: 4000\nderivatives: true":                        "at most 10000",
		"size: 9\nderivatives: true\nkernel: {type: brownian}": "not differentiable",
	} {
		b.Refuses("kind: design\n"+model+fields, want)
	}
	b.Refuses("{kind: design, size: 3, target_error: 0.1, "+twoInputs+"}", "needs a model or data")
}

func TestRunsAtTheCornersAloneMeetNoTarget(t *testing.T) {
	b, model := kindtest.New(t), kindtest.Formula(4, "x1 + x2 + x3 + x4 + 8*x1*(1 - x1)")
	corners := []string{"x1,x2,x3,x4"}
	for i := range 16 {
		corners = append(corners, fmt.Sprintf("%d,%d,%d,%d", i&1, i>>1&1, i>>2&1, i>>3))
	}
	b.Run("corners", "kind: simulate\npoints: %s\n%s", kindtest.Inline(strings.Join(corners, ";")), model)
	b.Run("fresh", "kind: simulate\npoints: {lhs: 200}\n%s", model)
	out := b.Run("design", "kind: design\nsize: 20\ntarget_error: 0.01\ndata: {dataset: corners}\n%s", model)
	if r, got := out.Result.(*sequential.Result), b.RelativeError(out, b.Tables["fresh"], "y"); r.Runs == 0 || got > 0.02 {
		t.Errorf("it stopped as %q after %d runs, with an error of %g", r.Stopped, r.Runs, got)
	}
}

func TestAnOutputOnALogScaleIsFittedOnIt(t *testing.T) {
	const spec = `{kind: design, size: 12, %s, model: {outputs: [{name: y, value: "exp(12*x1 - 9*x2)", scale: log}, {name: z, value: "9 + x1", scale: log}]} %s}`
	b := kindtest.New(t)
	out := b.Run("design", spec, twoInputs, "")
	b.Between("the smallest value", b.Column(b.Predict(out, []byte("x1,x2\n0,1\n")), "y")[0]/math.Exp(-9), 0.95, 1.05)
	if got := out.Result.(*sequential.Result).Outputs[1].Transform; got != emulator.Log {
		t.Errorf("a narrow output has the transform %q", got)
	}
	if got := b.Run("design", spec, twoInputs, ", transforms: {y: none}").Result.(*sequential.Result).Outputs[0].Transform; got != emulator.Identity {
		t.Errorf("the transform is %q, where none was named", got)
	}
}

func TestAFirstStageOnAGridIsNotAllCorners(t *testing.T) {
	b := kindtest.New(t)
	out := b.Run("first", "kind: design\nstages: [14]\ncandidates: {grid: 4}\n%s", kindtest.Formula(6, "x1*(1 - x1) + x2"))
	values := b.Column(out.Files[job.DesignFile], "x1")
	if levels := lists.Distinct(values); len(levels) < 3 {
		t.Errorf("x1 takes only %v", levels)
	}
}
