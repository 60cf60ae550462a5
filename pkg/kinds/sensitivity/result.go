package sensitivity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sensitivity"
	"github.com/gamut-sim/gamut/pkg/simulate"
	"github.com/gamut-sim/gamut/pkg/table"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

var levels = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

// mostFailing is the share of failed runs above which their predicted values
// would decide the indices.
const mostFailing = 0.1

func (p *planner) analyse(ctx context.Context, study *sensitivity.Study, stop driver.Stop, calls int) (*kind.Output, error) {
	failures, independent := study.Failures(), study.Independent()
	r := &Result{Stopped: stop, Runs: calls, FailedRuns: failures.Total, Failures: failures.Commonest(), Radial: study.Layout().Radial}
	made := study.Made()
	told := len(made)
	if err := failures.AllFailed(told); err != nil {
		return nil, err
	} else if told-failures.Total < sensitivity.FewestRuns/4 || len(independent) == 0 {
		return nil, fmt.Errorf("only %s gave outputs, which is too few to analyse", report.Count(told-failures.Total, "run"))
	}
	found, err := study.Finish(ctx, false)
	if errors.Is(context.Cause(ctx), driver.ErrCancelled) {
		r.Stopped = driver.Cancelled
		found, err = study.Finish(context.WithoutCancel(ctx), true)
	}
	if err != nil {
		return nil, err
	}
	if skipped := study.Values().Rows - told; skipped > 0 {
		r.Note("The job stopped without %s that came before others which finished. If slow runs differ from the rest, the estimates lean towards the fast ones.", report.Count(skipped, "run"))
	}
	failing := float64(failures.Total) / float64(told)
	if failing > mostFailing {
		r.Note("So many runs failed that there are no indices, which would rest on guesses of their outputs. The distributions are those of the other runs. An explore job shows where runs fail.")
	} else if failing > 0 {
		r.Note("The distributions and chances are those of the runs that did not fail. In the indices, a failed run counts as what the others predict for it, and no interval allows for its being otherwise.")
	}
	for _, o := range p.numbers {
		if o.Log {
			r.Note("The indices of %s are those of its values, although it has scale: log. For those of its logarithm, make that an output.", o.Name)
		}
	}
	var (
		indices indexTable
		draws   = study.Values().Pick(independent)
		last    = -1
	)
	for i, f := range found {
		last += len(f.Columns)
		o, names := p.describe(i, f, report.WithoutNaN(draws.Column(last)), failing)
		if failing <= mostFailing {
			o.Inputs = p.inputs(f.Inputs)
			for column, name := range names {
				indices.add(name, p.inputs(f.Columns[column].Inputs))
			}
		}
		r.Outputs = append(r.Outputs, o)
	}
	all := p.table(study, made)
	return &kind.Output{Result: r, Files: map[string][]byte{
		job.RunsFile: all.Sheet(p.Space).CSV(), DrawsFile: p.table(study, independent).Sheet(p.Space).CSV(), IndicesFile: indices.sheet().CSV(),
	}}, nil
}

// describe gives the distribution of the output at a position, and the names of its columns.
func (p *planner) describe(i int, f sensitivity.Output, draws []float64, failing float64) (o Output, columns []string) {
	last := f.Columns[len(f.Columns)-1]
	o = Output{Mean: last.Mean.Value, MeanInterval: [2]float64{last.Mean.Lower, last.Mean.Upper}, SD: last.SD, Chance: f.Chance, Unexplained: f.Unexplained, Inputs: []Input{}}
	if i >= len(p.numbers) {
		// A count holds where the condition is rare, and the normal interval would not.
		c, chance := p.conditions[i-len(p.numbers)], weighted.Probability(slices.Repeat([]float64{1}, len(draws)), func(run int) bool { return draws[run] == 1 })
		o.Name, o.Where, o.Mean, o.MeanInterval = c.Name, c.Where, chance.Value, [2]float64{chance.Lower, chance.Upper}
		return o, []string{c.Name}
	}
	if o.Name, columns = p.numbers[i].Name, p.numbers[i].Columns; len(columns) > 1 {
		o.Length = len(columns)
	}
	if failing > 0 && len(draws) > 1 {
		o.Mean, o.SD = stat.MeanStdDev(draws, nil)
		margin := 2 * o.SD / math.Sqrt(float64(len(draws)))
		o.MeanInterval = [2]float64{o.Mean - margin, o.Mean + margin}
	}
	for k, q := range simulate.QuantilesOf(draws, levels) {
		if len(draws) > 0 {
			o.Quantiles = append(o.Quantiles, Quantile{levels[k], q.Values[0], ifKnown(q.Lower[0]), ifKnown(q.Upper[0])})
		}
	}
	return o, columns
}

func ifKnown(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}

func (p *planner) inputs(indices []sensitivity.Indices) []Input {
	inputs := make([]Input, len(indices))
	for j, in := range indices {
		inputs[j] = Input{p.Space.Names()[p.Space.Free()[j]], in.First, in.Total}
	}
	return inputs
}

// table returns the listed runs.
func (p *planner) table(study *sensitivity.Study, listed []int) *runs.Table {
	points, outputs, reasons := study.Runs()
	return &runs.Table{
		Points: points.Pick(listed), Outputs: p.RunOutputs(outputs.Pick(listed)),
		Seeds: lists.Pick(random.RunSeeds(*p.Seed, 0, points.Rows), listed), Failures: lists.Pick(reasons, listed),
	}
}

// indexTable gathers the rows of [IndicesFile].
type indexTable struct {
	outputs, inputs []string
	numbers         rows.Matrix
}

func (t *indexTable) add(output string, inputs []Input) {
	for _, in := range inputs {
		t.outputs, t.inputs = append(t.outputs, output), append(t.inputs, in.Name)
		t.numbers.Append([]float64{in.First.Value, in.First.Lower, in.First.Upper, in.Total.Value, in.Total.Lower, in.Total.Upper})
	}
}

func (t *indexTable) sheet() table.Sheet {
	sheet := table.Sheet{{Name: "output", Text: t.outputs}, {Name: "input", Text: t.inputs}}
	for j, name := range []string{"first", "first_lower", "first_upper", "total", "total_lower", "total_upper"} {
		sheet = append(sheet, table.Column{Name: name, Numbers: t.numbers.Column(j)})
	}
	return sheet
}
