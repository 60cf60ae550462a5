package explore

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Aggregates lists the statistics to take over a point's replicates: "mean",
// "sd", "median", or a quantile by its percentage, such as "q90". In a spec it
// is one of those or a list.
type Aggregates []string

// UnmarshalJSON reads one statistic or a list.
func (a *Aggregates) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*a = Aggregates{one}
	} else if json.Unmarshal(data, (*[]string)(a)) != nil {
		return errors.New("must be mean, sd, median, a quantile such as q90, or a list of those")
	}
	return nil
}

// Validate returns a fault.List of what is wrong, or nil.
func (a Aggregates) Validate() error {
	var faults fault.List
	for i, name := range a {
		if statistic(name) == nil {
			faults.Add("", "%q is not mean, sd, median or a quantile from q0 to q100%s", name, fault.Suggest(name, []string{"mean", "sd", "median"}))
		} else if slices.Index(a, name) < i {
			faults.Add("", "%q is listed twice", name)
		}
	}
	return faults.Err()
}

// statistic returns the function of that name, or nil. It may reorder its values.
func statistic(name string) func([]float64) float64 {
	switch name {
	case "mean":
		return func(values []float64) float64 { return stat.Mean(values, nil) }
	case "sd":
		return func(values []float64) float64 { return stat.StdDev(values, nil) }
	case "median":
		name = "q50"
	}
	digits, isQuantile := strings.CutPrefix(name, "q")
	percent, err := strconv.ParseFloat(digits, 64)
	if !isQuantile || err != nil || !(percent >= 0 && percent <= 100) {
		return nil
	}
	return func(values []float64) float64 { // as R and NumPy interpolate
		slices.Sort(values)
		whole, part := math.Modf(percent / 100 * float64(len(values)-1))
		below, above := values[int(whole)], values[min(int(whole)+1, len(values)-1)]
		return below + part*(above-below)
	}
}

// Of returns the outputs of a row, given those of a run: all of them under the
// first statistic, then under the next. A mean keeps its output's name, and any
// other is named like y_sd.
func (a Aggregates) Of(outputs []entropy.Output) []entropy.Output {
	if len(a) == 0 {
		return slices.Clone(outputs)
	}
	var aggregated []entropy.Output
	for _, name := range a {
		for _, o := range outputs {
			if name != "mean" {
				o.Name += "_" + strings.ReplaceAll(name, ".", "_")
			}
			if name == "sd" { // the range of interest is one of values, not of spreads
				o.Min, o.Max = nil, nil
			}
			aggregated = append(aggregated, o)
		}
	}
	return aggregated
}

// replicate turns rows into the runs behind them.
func (p *Problem) replicate(r Rows) (points rows.Matrix, seeds []int32) {
	if p.Replicates == 1 {
		return r.Points, r.Seeds
	}
	for i, seed := range r.Seeds {
		for replicate := range p.Replicates {
			points.Append(r.Points.Row(i))
			seeds = append(seeds, sim.ReplicateSeed(seed, replicate))
		}
	}
	return points, seeds
}

// collect turns the answers to whole rows into their outputs. A row fails if
// any of its runs does, as a statistic of the survivors would be biased. It counts
// the failed runs in tally.
func (p *Problem) collect(answers *sim.Answers, tally *sim.Tally) (outputs rows.Matrix, failures []string) {
	n, width := answers.Outputs.Rows/p.Replicates, answers.Outputs.Cols
	failures = make([]string, n)
	for run := range n * p.Replicates {
		reason := answers.Failures[run]
		if reason == "" && !measurable(answers.Outputs.Row(run)) {
			reason = "an output is not a number below 1e150"
		}
		if reason != "" && reason != sim.NotRun {
			tally.Add(reason)
		}
		failures[run/p.Replicates] = cmp.Or(failures[run/p.Replicates], reason)
	}
	outputs = answers.Outputs
	if len(p.Aggregates) > 0 {
		outputs = rows.New(n, width*len(p.Aggregates))
		values := make([]float64, p.Replicates)
		for a, name := range p.Aggregates {
			of := statistic(name)
			for cell := range n * width {
				row, column := cell/width, cell%width
				for r := range values {
					values[r] = answers.Outputs.At(row*p.Replicates+r, column)
				}
				outputs.Row(row)[a*width+column] = of(values)
			}
		}
	}
	for i := range failures {
		if failures[i] != "" {
			copy(outputs.Row(i), slices.Repeat([]float64{math.NaN()}, outputs.Cols))
		}
	}
	return outputs, failures
}

// measurable reports whether the squares of all the outputs are finite.
func measurable(outputs []float64) bool {
	return !slices.ContainsFunc(outputs, func(y float64) bool { return !(math.Abs(y) < 1e150) })
}
