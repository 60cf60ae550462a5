package explore_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	learning "github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// inverseRadius has a greatest entropy of 2.660, and 1.035 under uniform inputs.
var inverseRadius = kindtest.UnitCube(2, "1/sqrt(x1^2 + x2^2 + 0.01)", "atan2(x2, x1)")

func TestTheEpidemic(t *testing.T) {
	b := kindtest.New(t)
	e := explored(b, "sir", "model: {builtin: sir}\nbudget: {runs: 10000}\nsamples: 10000")
	b.Between("the reach", math.Exp(e.Entropy.Learned+0.678), 0.95, 1.05)
	b.Between("the uniform entropy", e.Entropy.Uniform, -9.2, -8.8)
	if e.Runs != 10_000 || !slices.Equal(e.Measured.Determined, []string{"R"}) {
		t.Errorf("%d runs, measured %+v; want 10,000, with R determined", e.Runs, e.Measured)
	}

	at := slices.IndexFunc(e.Behaviours, func(b behaviour.Behaviour) bool { return b.Missed })
	if at < 0 || !strings.Contains(e.Behaviours[at].Where, "S > 0") || !strings.Contains(e.Behaviours[at].Where, "I > 0") {
		t.Fatalf("the slow epidemic is not among the missed behaviours: %+v", e.Behaviours)
	}
	typical := e.Behaviours[at].Typical
	replay := b.Run("", "kind: simulate\nmodel: {builtin: sir}\npoints: %s", kindtest.Inline(fmt.Sprintf("I0,beta,gamma,seed;%v,%v,%v,%d",
		typical.Parameters["I0"], typical.Parameters["beta"], typical.Parameters["gamma"], typical.Seed)))
	if got := b.Column(replay.Files[job.RunsFile], "I")[0]; got != typical.Outputs["I"] {
		t.Errorf("the typical run replays with I = %v, want %v", got, typical.Outputs["I"])
	}

	b.Between("its probability", e.probability("S > 0.3 && I > 0.3").Value, 0.85*9.6e-8, 1.15*9.6e-8)

	sample, err := explore.Sample(t.Context(), e.out.File, job.SampleRequest{N: 1000, Where: "S > 0.3 && I > 0.3"})
	if err != nil {
		t.Fatal(err)
	}
	b.Tables["aimed"] = sample.Points.CSV()
	fresh := b.Run("", "kind: simulate\nmodel: {builtin: sir}\npoints: {dataset: aimed}").Files[job.RunsFile]
	hits, infected := 0.0, b.Column(fresh, "I")
	for i, susceptible := range b.Column(fresh, "S") {
		if susceptible > 0.3 && infected[i] > 0.3 {
			hits++
		}
	}
	b.Between("the share of fresh runs that hit", hits/1000, 0.8, 1)
	b.Between("the error of the stated hit rate", sample.HitRate.Rate-hits/1000, -0.06, 0.06)

	if _, err = explore.Sample(t.Context(), e.out.File, job.SampleRequest{N: 1, Where: "S + I > 1.5"}); err == nil || !strings.Contains(err.Error(), "runs met this condition") {
		t.Errorf("an outcome that no run had gives %v", err)
	}
}

func TestPathwiseFindsTheSlowEpidemicThroughASurrogate(t *testing.T) {
	e := explored(kindtest.New(t), "", `
method: pathwise
budget: {runs: 8000}
model: {builtin: sir, steps: 100, agents: {network: {small_world: {nodes: 40, neighbours: 6, rewire: 0.1}}}}`)
	slow := func(file string) (n float64) {
		infected := e.Column(e.out.Files[file], "I")
		for i, susceptible := range e.Column(e.out.Files[file], "S") {
			if susceptible > 0.3 && infected[i] > 0.3 {
				n++
			}
		}
		return n / float64(len(infected))
	}
	e.Between("its uniform share", slow(explore.UniformFile), 0, 0.001)
	e.Between("its learned share", slow(explore.SamplesFile), 0.02, 1)
}

func TestTheEpidemicOnARealContactNetwork(t *testing.T) {
	b := kindtest.New(t)
	b.Tables["contacts"] = testkit.Data(t, "workplace_contacts.csv")
	e := explored(b, "", "model: {builtin: sir, agents: {network: {edges: {dataset: contacts}}}}\nbudget: {runs: 5000}")
	b.Between("the share of the triangle reached", 2*math.Exp(e.Entropy.Learned), 0.85, 1.1)
}

func TestEachMethodNearsAKnownCeiling(t *testing.T) {
	b := kindtest.New(t)
	for method, spec := range map[learning.Method]string{
		learning.Reweight: "budget: {runs: 2000}",
		learning.Pathwise: "budget: {runs: 20000}\nmethod: pathwise",
	} {
		e := explored(b, "", inverseRadius+spec)
		b.Between("the uniform entropy", e.Entropy.Uniform, 0.95, 1.15)
		b.Between(string(method)+"'s reach", math.Exp(e.Entropy.Learned-2.660), 0.9, 1.1)
		if e.Method != method {
			t.Errorf("the method is %s, want %s", e.Method, method)
		}
	}
}

func TestAutoTriesPathwiseOnlyWhereTheModelIsSmooth(t *testing.T) {
	testkit.Study(t)
	b := kindtest.New(t)
	for value, want := range map[string]bool{"x1^3": true, "poisson(100*x1^3)": false} {
		e := explored(b, "", kindtest.UnitCube(1, value)+"budget: {runs: 25000}\nflow: {layers: 1}")
		if tried := slices.ContainsFunc(e.Curve, func(s learning.Step) bool { return s.Method == learning.Pathwise }); tried != want {
			t.Errorf("on %s, whether pathwise was tried is %v", value, tried)
		}
	}
}

func TestAFinishedExplorationGoesOnFromItsRuns(t *testing.T) {
	b := kindtest.New(t)
	first := explored(b, "first", inverseRadius+"budget: {runs: 100}")
	second := explored(b, "", "from: {job: first}\nbudget: {runs: 2000}")
	if second.Runs != 2000 || !bytes.HasPrefix(second.out.Files[job.RunsFile], first.out.Files[job.RunsFile]) {
		t.Errorf("the second job has %d runs, want 2,000 that begin with the first's", second.Runs)
	}
	seeds := b.Column(second.out.Files[job.RunsFile], "seed")
	if slices.Sort(seeds); len(slices.Compact(seeds)) != 2000 {
		t.Error("runs share a seed")
	}
	b.Between("the reach", math.Exp(second.Entropy.Learned-2.660), 0.92, 1.1)
	if _, err := engine.Read(t.Context(), []byte("kind: explore\nfrom: {job: first}\n"+kindtest.UnitCube(2, "x1")), b.Inputs()); err == nil || !strings.Contains(err.Error(), "another model") {
		t.Errorf("going on with another model gives %v", err)
	}
}

// blackBox is the inverse radius as an external model that counts its calls.
type blackBox struct{ calls int }

func (m *blackBox) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 2), Calls: batch.Points.Rows}
	for i := range batch.Points.Rows {
		x := batch.Points.Row(i)
		copy(answers.Outputs.Row(i), []float64{1 / math.Sqrt(x[0]*x[0]+x[1]*x[1]+0.01), math.Atan2(x[1], x[0])})
	}
	m.calls += answers.Calls
	return answers, nil
}

func TestAnExternalModelIsCalledNoMoreThanItsBudget(t *testing.T) {
	for _, budget := range []int{60, 200, 501} {
		plan, err := engine.Read(t.Context(), fmt.Appendf(nil, `{kind: explore, budget: {runs: %d},
  parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}], model: {external: true, outputs: [{name: u}, {name: v}]}}`, budget), engine.Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		model := new(blackBox)
		out, err := plan.Run(t.Context(), engine.Env{External: model})
		if err != nil {
			t.Fatal(err)
		}
		result := out.Result.(*explore.Result)
		if kept := bytes.Count(out.Files[job.RunsFile], []byte("\n")) - 1; model.calls != budget || plan.Runs != budget || result.Runs != budget || kept != budget {
			t.Errorf("a budget of %d: %d planned, %d calls, %d counted, %d kept", budget, plan.Runs, model.calls, result.Runs, kept)
		}
	}
}

func TestAnExplorationDependsNeitherOnCoresNorOnResumes(t *testing.T) {
	for _, spec := range []string{
		"model: {builtin: sir}\nbudget: {runs: 4000}",
		inverseRadius + "method: pathwise\nbudget: {runs: 600}",
		kindtest.UnitCube(2, "1/x1 + x2*normal()") + "replicates: 3\nbudget: {runs: 900}\nconstraints: [x1 < x2]",
	} {
		text := []byte("kind: explore\nsamples: 200\n" + spec)
		whole, err := engine.Run(t.Context(), text, engine.Inputs{}, engine.Env{})
		if err != nil {
			t.Fatal(err)
		}
		cores := runtime.GOMAXPROCS(3)
		var (
			store   kindtest.Checkpoint
			resumed *engine.Output
			stops   int
		)
		for ; resumed == nil; stops++ {
			ctx, stop := context.WithCancel(t.Context())
			var seen []int
			resumed, err = engine.Run(ctx, text, engine.Inputs{}, engine.Env{Checkpoints: &store, Report: func(p driver.Progress) {
				// A new batch has been drawn when the same count is reported twice.
				if len(seen) > 0 && p.Runs > seen[0] && slices.Contains(seen, p.Runs) {
					stop()
				}
				seen = append(seen, p.Runs)
			}})
			if stop(); err != nil && !errors.Is(err, context.Canceled) || stops > 500 {
				t.Fatalf("after %d stops: %v", stops, err)
			}
		}
		runtime.GOMAXPROCS(cores)
		if stops < 3 || !maps.EqualFunc(whole.Files, resumed.Files, bytes.Equal) {
			t.Errorf("after %d stops, the files differ from an unbroken job's: %s", stops, spec)
		}
	}
}

func TestACancelledExplorationKeepsItsProposal(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	out, err := engine.Run(ctx, []byte("kind: explore\n"+inverseRadius), engine.Inputs{}, engine.Env{Report: func(p driver.Progress) {
		if p.Runs > 3000 {
			cancel(driver.ErrCancelled)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if r := out.Result.(*explore.Result); r.Stopped != driver.Cancelled || r.Runs > 5000 || !r.Entropy.Improved {
		t.Errorf("stopped as %s after %d runs with %+v", r.Stopped, r.Runs, r.Entropy)
	}
}
