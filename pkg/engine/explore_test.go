package engine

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

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// inverseRadius has a greatest entropy of 2.660, and 1.035 under uniform inputs.
var inverseRadius = unitCube(2, "1/sqrt(x1^2 + x2^2 + 0.01)", "atan2(x2, x1)")

func TestTheEpidemic(t *testing.T) {
	b := newBench(t)
	e := b.explore("sir", "model: {builtin: sir}\nbudget: {runs: 10000}\nsamples: 10000")
	b.between("the reach", math.Exp(e.Entropy.Learned+0.678), 0.95, 1.05)
	b.between("the uniform entropy", e.Entropy.Uniform, -9.2, -8.8)
	if e.Runs != 10_000 || !slices.Equal(e.Measured.Determined, []string{"R"}) {
		t.Errorf("%d runs, measured %+v; want 10,000, with R determined", e.Runs, e.Measured)
	}

	at := slices.IndexFunc(e.Behaviours, func(b behaviour.Behaviour) bool { return b.Name == "moderate S, moderate I, low R" })
	if at < 0 || !e.Behaviours[at].Missed || e.Behaviours[at].Rule == nil {
		t.Fatalf("the slow epidemic is not among the missed behaviours, with a rule: %+v", e.Behaviours)
	}
	typical := e.Behaviours[at].Typical
	replay := b.run("", "kind: simulate\nmodel: {builtin: sir}\npoints: %s", inline(fmt.Sprintf("I0,beta,gamma,seed;%v,%v,%v,%d",
		typical.Parameters["I0"], typical.Parameters["beta"], typical.Parameters["gamma"], typical.Seed)))
	if got := b.column(replay.Files[job.RunsFile], "I")[0]; got != typical.Outputs["I"] {
		t.Errorf("the typical run replays with I = %v, want %v", got, typical.Outputs["I"])
	}

	sample, err := Sample(t.Context(), e.out.File, job.SampleRequest{N: 1000, Where: "S > 0.3 && I > 0.3"})
	if err != nil {
		t.Fatal(err)
	}
	b.tables["aimed"] = sample.Points.CSV()
	fresh := b.run("", "kind: simulate\nmodel: {builtin: sir}\npoints: {dataset: aimed}").Files[job.RunsFile]
	hits, infected := 0.0, b.column(fresh, "I")
	for i, susceptible := range b.column(fresh, "S") {
		if susceptible > 0.3 && infected[i] > 0.3 {
			hits++
		}
	}
	b.between("the share of fresh runs that hit", hits/1000, 0.8, 1)
	b.between("the error of the stated hit rate", sample.HitRate.Rate-hits/1000, -0.06, 0.06)

	if _, err = Sample(t.Context(), e.out.File, job.SampleRequest{N: 1, Where: "S + I > 1.5"}); err == nil || !strings.Contains(err.Error(), "runs met this condition") {
		t.Errorf("an outcome that no run had gives %v", err)
	}
}

func TestPathwiseFindsTheSlowEpidemicThroughASurrogate(t *testing.T) {
	e := newBench(t).explore("", `
method: pathwise
budget: {runs: 8000}
model: {builtin: sir, steps: 100, agents: {network: {small_world: {nodes: 40, neighbours: 6, rewire: 0.1}}}}`)
	slow := func(file string) (n float64) {
		infected := e.column(e.out.Files[file], "I")
		for i, susceptible := range e.column(e.out.Files[file], "S") {
			if susceptible > 0.3 && infected[i] > 0.3 {
				n++
			}
		}
		return n / float64(len(infected))
	}
	e.between("its uniform share", slow(job.UniformFile), 0, 0.001)
	e.between("its learned share", slow(job.SamplesFile), 0.02, 1)
}

func TestTheEpidemicOnARealContactNetwork(t *testing.T) {
	b := newBench(t)
	b.tables["contacts"] = testkit.Data(t, "workplace_contacts.csv")
	e := b.explore("", "model: {builtin: sir, agents: {network: {edges: {dataset: contacts}}}}\nbudget: {runs: 5000}")
	b.between("the share of the triangle reached", 2*math.Exp(e.Entropy.Learned), 0.85, 1.1)
}

func TestEachMethodNearsAKnownCeiling(t *testing.T) {
	b := newBench(t)
	for method, spec := range map[explore.Method]string{
		explore.Reweight: "budget: {runs: 2000}",
		explore.Pathwise: "budget: {runs: 20000}\nmethod: pathwise",
	} {
		e := b.explore("", inverseRadius+spec)
		b.between("the uniform entropy", e.Entropy.Uniform, 0.95, 1.15)
		b.between(string(method)+"'s reach", math.Exp(e.Entropy.Learned-2.660), 0.9, 1.1)
		if e.Method != method {
			t.Errorf("the method is %s, want %s", e.Method, method)
		}
	}
}

func TestAutoTriesPathwiseOnlyWhereTheModelIsSmooth(t *testing.T) {
	b := newBench(t)
	for value, want := range map[string]bool{"x1^3": true, "poisson(100*x1^3)": false} {
		e := b.explore("", unitCube(1, value)+"budget: {runs: 25000}\nflow: {layers: 1}")
		if tried := slices.ContainsFunc(e.Curve, func(s explore.Step) bool { return s.Method == explore.Pathwise }); tried != want {
			t.Errorf("on %s, whether pathwise was tried is %v", value, tried)
		}
	}
}

func TestAFinishedExplorationGoesOnFromItsRuns(t *testing.T) {
	b := newBench(t)
	first := b.explore("first", inverseRadius+"budget: {runs: 100}")
	second := b.explore("", "from: {job: first}\nbudget: {runs: 2000}")
	if second.Runs != 2000 || !bytes.HasPrefix(second.out.Files[job.RunsFile], first.out.Files[job.RunsFile]) {
		t.Errorf("the second job has %d runs, want 2,000 that begin with the first's", second.Runs)
	}
	seeds := b.column(second.out.Files[job.RunsFile], "seed")
	if slices.Sort(seeds); len(slices.Compact(seeds)) != 2000 {
		t.Error("runs share a seed")
	}
	b.between("the reach", math.Exp(second.Entropy.Learned-2.660), 0.92, 1.1)
	if _, err := Read(t.Context(), []byte("kind: explore\nfrom: {job: first}\n"+unitCube(2, "x1")), b.inputs()); err == nil || !strings.Contains(err.Error(), "another model") {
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
		plan, err := Read(t.Context(), fmt.Appendf(nil, `{kind: explore, budget: {runs: %d},
  parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}], model: {external: true, outputs: [{name: u}, {name: v}]}}`, budget), Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		model := new(blackBox)
		out, err := plan.Run(t.Context(), Env{External: model})
		if err != nil {
			t.Fatal(err)
		}
		result := out.Result.(*job.ExploreResult)
		if kept := bytes.Count(out.Files[job.RunsFile], []byte("\n")) - 1; model.calls != budget || plan.Runs != budget || result.Runs != budget || kept != budget {
			t.Errorf("a budget of %d: %d planned, %d calls, %d counted, %d kept", budget, plan.Runs, model.calls, result.Runs, kept)
		}
	}
}

func TestAnExplorationDependsNeitherOnCoresNorOnResumes(t *testing.T) {
	for _, spec := range []string{
		"model: {builtin: sir}\nbudget: {runs: 4000}",
		inverseRadius + "method: pathwise\nbudget: {runs: 600}",
		unitCube(2, "1/x1 + x2*normal()") + "replicates: 3\nbudget: {runs: 900}\nconstraints: [x1 < x2]",
	} {
		text := []byte("kind: explore\nsamples: 200\n" + spec)
		whole, err := Run(t.Context(), text, Inputs{}, Env{})
		if err != nil {
			t.Fatal(err)
		}
		cores := runtime.GOMAXPROCS(3)
		var (
			store   checkpoint
			resumed *Output
			stops   int
		)
		for ; resumed == nil; stops++ {
			ctx, stop := context.WithCancel(t.Context())
			var seen []int
			resumed, err = Run(ctx, text, Inputs{}, Env{Checkpoints: &store, Report: func(p driver.Progress) {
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
	out, err := Run(ctx, []byte("kind: explore\n"+inverseRadius), Inputs{}, Env{Report: func(p driver.Progress) {
		if p.Runs > 3000 {
			cancel(driver.ErrCancelled)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if r := out.Result.(*job.ExploreResult); r.Stopped != driver.Cancelled || r.Runs > 5000 || !r.Entropy.Improved {
		t.Errorf("stopped as %s after %d runs with %+v", r.Stopped, r.Runs, r.Entropy)
	}
}
