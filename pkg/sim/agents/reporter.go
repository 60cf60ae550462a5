package agents

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// reporter computes a run's outputs from its path, and perhaps their
// derivatives. It works on duals: rows that hold a value, then its derivative by
// each moving parameter.
type reporter struct {
	model                    *model
	outputs, subjects, times evaluator
	// width is that of a dual, and 1 if there are no derivatives.
	width int
	// paths has, for each subject, a dual for each entry of the trace.
	paths     []rows.Matrix
	summaries rows.Matrix
	// duals has one for each output.
	duals rows.Matrix
}

// shareTangents gives the derivatives of a state's share at time t, or nil.
type shareTangents func(t, s int) []float64

func stillShares(int, int) []float64 { return nil }

func newReporter(m *model, withPartials bool) *reporter {
	width := 1 + m.inputs.moving*bit(withPartials)
	return &reporter{
		model: m, outputs: m.report.outputs.evaluator(withPartials), subjects: m.report.subjects.evaluator(withPartials),
		times: m.report.times.evaluator(false), width: width, paths: make([]rows.Matrix, m.report.subjectCount),
		summaries: rows.New(len(m.report.summaries), width), duals: rows.New(len(m.report.columns), width),
	}
}

// report fills in r.duals. The trace is read only if there are summaries.
func (r *reporter) report(parameters []float64, final []int32, tr *trace, shares shareTangents) error {
	m, in := r.model, r.model.inputs
	if len(m.report.summaries) > 0 {
		r.follow(parameters, tr, shares)
		r.times.load(parameters, 1)
		r.times.Run(1)
	}
	for i, s := range m.report.summaries {
		r.summarise(r.summaries.Row(i), s, r.times.Output(i)[0], tr)
		r.outputs.Input(in.summary(i))[0] = r.summaries.At(i, 0)
	}
	r.outputs.load(parameters, 1)
	r.describe(r.outputs, 0, m.steps, final)
	r.outputs.Run(1)
	tangent := func(input int) []float64 {
		if input >= in.summary(0) {
			return r.summaries.Row(input - in.summary(0))[1:]
		}
		return shares(m.steps, input-in.share(0))
	}
	for o, column := range m.report.columns {
		dual := r.duals.Row(o)
		r.collect(dual, r.outputs, o, 0, tangent)
		if !numeric.Finite(dual[0]) {
			return fmt.Errorf("the output %s is %v", column.Name, dual[0])
		}
	}
	return nil
}

// follow evaluates the subjects along the trace, an entry in each lane.
func (r *reporter) follow(parameters []float64, tr *trace, shares shareTangents) {
	for i := range r.paths {
		r.paths[i] = resize(r.paths[i], len(tr.times), r.width)
	}
	r.subjects.load(parameters, autodiff.Lanes)
	for lo := 0; lo < len(tr.times); lo += autodiff.Lanes {
		times := tr.times[lo:min(lo+autodiff.Lanes, len(tr.times))]
		for lane, t := range times {
			r.describe(r.subjects, lane, t, tr.entry(lo+lane))
		}
		r.subjects.Run(len(times))
		for lane, t := range times {
			tangent := func(input int) []float64 { return shares(t, input-r.model.inputs.share(0)) }
			for i, path := range r.paths {
				r.collect(path.Row(lo+lane), r.subjects, i, lane, tangent)
			}
		}
	}
}

func (r *reporter) describe(e evaluator, lane, t int, counts []int32) {
	e.Input(r.model.inputs.time())[lane] = float64(t)
	for s, count := range counts {
		e.Input(r.model.inputs.share(s))[lane] = float64(count) / float64(r.model.network.Nodes)
	}
}

func (r *reporter) collect(dual []float64, e evaluator, formula, lane int, tangent func(int) []float64) {
	dual[0] = e.Output(formula)[lane]
	if len(dual) > 1 {
		e.differentiate(dual[1:], formula, lane, tangent)
	}
}

func (r *reporter) summarise(dual []float64, s summary, t float64, tr *trace) {
	clear(dual)
	if s.kind != "at" {
		summarisers[s.kind](dual, r.paths[s.subject], tr)
	} else if t >= 0 && t <= float64(r.model.steps) {
		copy(dual, r.paths[s.subject].Row(tr.find(int(math.Round(t)))))
	} else {
		dual[0] = math.NaN()
	}
}

// summarisers set a dual of zeros to a summary of a subject's path.
var summarisers = map[string]func(dual []float64, path rows.Matrix, tr *trace){
	"peak":   func(dual []float64, path rows.Matrix, _ *trace) { copy(dual, path.Row(extreme(path, 1))) },
	"trough": func(dual []float64, path rows.Matrix, _ *trace) { copy(dual, path.Row(extreme(path, -1))) },
	"peak_time": func(dual []float64, path rows.Matrix, tr *trace) {
		i := extreme(path, 1)
		dual[0] = float64(tr.times[i]) + 0*path.At(i, 0) // keeps a NaN
	},
	"mean": mean,
	"sd": func(dual []float64, path rows.Matrix, tr *trace) {
		mean(dual[:1], path, tr)
		centre, variance := dual[0], 0.0
		for i := range path.Rows {
			gap := path.At(i, 0) - centre
			variance += tr.weight(i) * gap * gap
		}
		dual[0] = math.Sqrt(variance)
		for i := 0; i < path.Rows && variance > 0; i++ {
			addScaled(dual[1:], tr.weight(i)*(path.At(i, 0)-centre)/dual[0], path.Row(i)[1:])
		}
	},
}

// mean sums departures from the first entry, so that a constant path has
// exactly its value as its mean, and no spread.
func mean(dual []float64, path rows.Matrix, tr *trace) {
	for j := range dual {
		for i := range path.Rows {
			dual[j] += tr.weight(i) * (path.At(i, j) - path.At(0, j))
		}
		dual[j] += path.At(0, j)
	}
}

// extreme returns the first entry at which sign·value is greatest, or is NaN.
func extreme(path rows.Matrix, sign float64) (best int) {
	for i := range path.Rows {
		if value := sign * path.At(i, 0); math.IsNaN(value) {
			return i
		} else if value > sign*path.At(best, 0) {
			best = i
		}
	}
	return best
}
