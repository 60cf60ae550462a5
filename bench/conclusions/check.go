package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The runs of brute force: from the prior, and from its part that meets a rule.
const bruteRuns, ruleRuns = 100_000, 10_000

// trial is one exploration of a model, to be checked.
type trial struct {
	model
	seed   int
	plan   *engine.Plan
	out    *engine.Output
	result *explore.Result
	scores scores
}

// study explores a model under the seeds that follow first. Models that shared
// seeds would share their luck.
func (m model) study(ctx context.Context, first, seeds int, all scores) error {
	var brute rows.Matrix
	for seed := first + 1; seed <= first+seeds; seed++ {
		t, err := trial{model: m, seed: seed, scores: all}, error(nil)
		if t.plan, err = engine.Read(ctx, fmt.Appendf(nil, "kind: explore\nseed: %d\n%s", seed, m.spec), engine.Inputs{}); err != nil {
			return err
		}
		if t.out, err = t.explore(ctx); err != nil {
			return err
		}
		t.result = t.out.Result.(*explore.Result)
		if report, err := engine.Report(t.out.File); err == nil && *verbose && seed == first+1 {
			log.Printf("%s\n%s", m.name, strings.Join(report.Summary(), "\n"))
		}
		if seed == first+1 {
			if brute, err = t.runs(ctx, t.plan.Space, bruteRuns); err != nil {
				return err
			}
		}
		if err := t.checkTails(ctx); err != nil {
			return err
		}
		for _, b := range t.result.Behaviours {
			if err := t.checkBehaviour(ctx, b, brute); err != nil {
				return err
			}
		}
		for _, i := range t.result.Importance {
			if i.Parameter == unused {
				all.add("importance of an unused parameter (upper end)", i.Lower == 0, i.Upper, m.name, seed, i)
			}
		}
	}
	return nil
}

// explore runs the job. As an external model, it gets the smaller budget of one,
// and its uniform runs are also those that it first learns from.
func (t trial) explore(ctx context.Context) (*engine.Output, error) {
	if !*external {
		return t.plan.Run(ctx, engine.Env{})
	}
	hidden := &explore.Spec{Common: *t.plan.Common}
	hidden.Budget.Runs, hidden.Model = 0, &sim.Model{External: true}
	for _, o := range t.plan.Model.Outputs {
		hidden.Model.Outputs = append(hidden.Model.Outputs, sim.Output{Name: o.Name, Scale: o.Scale, Choices: o.Choices})
	}
	plan, err := engine.Prepare(ctx, hidden, engine.Inputs{})
	if err != nil {
		return nil, err
	}
	t.plan.Samples = plan.Samples
	return plan.Run(ctx, engine.Env{External: t.plan.Simulator})
}

// runs returns the outputs of n runs from a prior.
func (t trial) runs(ctx context.Context, s *space.Space, n int) (rows.Matrix, error) {
	const ownSeed = 1_000_000
	unit, err := s.Uniform(ctx, n, int64(ownSeed+t.seed))
	if err != nil {
		return rows.Matrix{}, err
	}
	answers, err := t.plan.Simulator.Run(ctx, &sim.Batch{Points: s.Points(unit), Seeds: random.RunSeeds(ownSeed, 0, n)})
	if err != nil {
		return rows.Matrix{}, err
	}
	return answers.Outputs, nil
}

// checkTails asks for the chance of passing thresholds whose true chances are known.
func (t trial) checkTails(ctx context.Context) error {
	for _, truth := range []float64{0.5, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9} {
		if t.tail == nil {
			break
		}
		where := fmt.Sprintf(t.where, t.threshold(truth))
		p, err := explore.Probability(ctx, t.out.File, job.ProbabilityRequest{Where: where})
		if err != nil {
			return err
		}
		held, width := p.Lower <= truth && truth <= p.Upper, (p.Upper-p.Lower)/2/truth
		if p.Rough {
			width = math.NaN()
		}
		t.scores.add(fmt.Sprintf("probability of %.0e (half-width over it, unless rough)", truth), held, width, t.name, t.seed, where, p)
		if plain := truth * (1 - truth) / float64(t.plan.Samples); truth >= 1e-3 {
			t.scores.add(fmt.Sprintf("squared error at %.0e over that of the uniform runs", truth), true, (p.Value-truth)*(p.Value-truth)/plain)
		}
	}
	return nil
}

// checkBehaviour tests its ranges on the job's runs and, if a condition defines
// it, all that is said of it on fresh ones.
func (t trial) checkBehaviour(ctx context.Context, b behaviour.Behaviour, brute rows.Matrix) error {
	for _, file := range []string{explore.SamplesFile, explore.UniformFile} {
		if err := t.checkStoredRanges(b, file); err != nil {
			return err
		}
	}
	if b.Where == "" && len(t.result.Behaviours) > 1 {
		return nil
	}
	shown, err := t.showing(b.Where, brute)
	if err != nil {
		return err
	}
	// Brute force tells the truth only where its own error is small beside the interval.
	if truth, p := float64(shown.Rows)/bruteRuns, b.Probability; shown.Rows > 0 && b.Where != "" && math.Sqrt(float64(shown.Rows)+1)/bruteRuns < (p.Upper-p.Lower)/8 {
		t.scores.add("probability of a behaviour", p.Lower <= truth && truth <= p.Upper, math.NaN(), t.name, t.seed, b.Name, truth, *p)
	}
	for _, r := range b.Ranges {
		if column := slices.IndexFunc(t.plan.Traits.Outputs, func(c sim.Column) bool { return c.Name == r.Output }); column >= 0 && shown.Rows >= 100 {
			t.checkRange("range, on fresh uniform runs (share inside)", b, r, shown.Column(column))
		}
	}
	if b.Rule == nil {
		return nil
	}
	within, err := space.New(t.plan.Parameters, append(slices.Clone(t.plan.Constraints), b.Rule.Text))
	if err != nil {
		return err
	}
	made, err := t.runs(ctx, within, ruleRuns)
	if err != nil {
		return err
	}
	shown, err = t.showing(b.Where, made)
	truth := float64(shown.Rows) / ruleRuns
	t.scores.add("precision of a rule (its error)", b.Rule.PrecisionLower <= truth && truth <= b.Rule.PrecisionUpper, math.Abs(truth-b.Rule.Precision), t.name, t.seed, b.Name, truth, *b.Rule)
	return err
}

func (t trial) checkStoredRanges(b behaviour.Behaviour, file string) error {
	all, err := table.Read(t.out.Files[file], table.Options{})
	if err != nil {
		return err
	}
	numbers := func(name string) []float64 {
		column, err := all.Find(name)
		if err != nil {
			return nil
		}
		values, _ := all.Numbers(column) // a label has none
		return values
	}
	ids := numbers(explore.BehaviourColumn)
	for _, r := range b.Ranges {
		var own []float64
		for row, value := range numbers(r.Output) {
			if ids[row] == float64(b.ID) {
				own = append(own, value)
			}
		}
		if own != nil {
			t.checkRange("range, on the job's own runs (share inside)", b, r, own)
		}
	}
	return nil
}

func (t trial) checkRange(sort string, b behaviour.Behaviour, r behaviour.Range, values []float64) {
	all := float64(len(values))
	inside := float64(len(slices.DeleteFunc(values, func(y float64) bool { return y < r.Low || y > r.High }))) / all
	t.scores.add(sort, inside >= 0.85, inside, t.name, t.seed, b.Name, r.Output, inside)
}

// showing returns the runs that did not fail, and meet a condition if there is one.
func (t trial) showing(where string, outputs rows.Matrix) (shown rows.Matrix, err error) {
	g, condition := autodiff.NewGraph(), autodiff.One
	scope := autodiff.NewScope(g)
	var columns []autodiff.Node
	for _, c := range t.plan.Traits.Outputs {
		columns = append(columns, scope.Declare(c.Name, t.plan.Model.Outputs[c.Output].Choices...))
	}
	if where != "" {
		if condition, err = scope.Condition(where); err != nil {
			return shown, err
		}
	}
	for i, met := range g.Compile(columns, []autodiff.Node{condition}).Eval(outputs).Data {
		if met != 0 && !math.IsNaN(outputs.At(i, 0)) {
			shown.Append(outputs.Row(i))
		}
	}
	return shown, nil
}
