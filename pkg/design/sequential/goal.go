package sequential

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Aim is what a goal wants of its output.
type Aim int

// The aims.
const (
	Minimise Aim = iota
	Maximise
	// Boundary finds where the output crosses a threshold.
	Boundary
)

// Goal turns a design from learning an output everywhere to learning one thing about it.
type Goal struct {
	Output    string
	Aim       Aim
	Threshold float64
}

// Loss orders values of the output: the least serves the goal best.
func (g *Goal) Loss(value, threshold float64) float64 {
	switch g.Aim {
	case Maximise:
		return -value
	case Boundary:
		return math.Abs(value - threshold)
	}
	return value
}

// GoalStages splits a design with a goal: an opening of two runs an input, and
// then batches of the given size. With none given, runs come one at a time
// until they are many, as each stage costs a fit.
func GoalStages(size, inputs, earlier, batch int) (stages []int) {
	const refits = 50 // for each growth of the runs by a factor of e
	opening := max(min(2*inputs+2, size/2), fewestToJudge)
	for made := 0; made < size; {
		next := min(max(opening-earlier-made, cmp.Or(batch, (earlier+made)/refits), 1), size-made)
		stages, made = append(stages, next), made+next
	}
	return stages
}

// subject returns the goal's output in the latest fit, or nil until that varies.
func (d *Design) subject() *emulator.Process {
	if d.Goal == nil {
		return nil
	}
	varying := d.fit.varying()
	if i := slices.IndexFunc(varying, func(p *emulator.Process) bool { return p.Name == d.Goal.Output }); i >= 0 {
		return varying[i]
	}
	return nil
}

// Best is the run that serves the goal best.
type Best struct {
	Run int
	// Noisy is set if it was picked by the emulator's mean, as the best draw of a
	// noisy output is mostly luck. Mean is then that, with its interval.
	Noisy              bool
	Mean, Lower, Upper float64
}

// Best returns nil if no run has the goal's output.
func (d *Design) Best(ctx context.Context) (*Best, error) {
	runs := d.state.Runs
	output := runs.Outputs[slices.IndexFunc(runs.Outputs, func(o emulator.Output) bool { return o.Name == d.Goal.Output })]
	leastLoss := func(values []float64, threshold float64) int {
		best := -1
		for run, y := range values {
			if !math.IsNaN(output.Values[run]) && (best < 0 || d.Goal.Loss(y, threshold) < d.Goal.Loss(values[best], threshold)) {
				best = run
			}
		}
		return best
	}
	best := &Best{Run: leastLoss(output.Values, d.Goal.Threshold)}
	if best.Run < 0 {
		return nil, nil
	}
	if d.subject() == nil || d.Deterministic {
		return best, nil
	}
	latent, err := d.fit.Latent(ctx, d.subject(), rows.Matrix{})
	if err != nil || latent.Noise() < negligibleNoise && !slices.ContainsFunc(output.Errors, func(e float64) bool { return e > 0 }) {
		return best, err
	}
	means, scales, err := latent.At(ctx, runs.Points)
	if err != nil {
		return nil, err
	}
	best.Run, best.Noisy = leastLoss(means, latent.Standardise(d.Goal.Threshold)), true
	// The best of many estimates flatters, so its interval is one that holds for all.
	best.Mean, best.Lower, best.Upper = latent.Interval(means[best.Run], latent.Reach(len(means))*scales[best.Run])
	return best, nil
}

// negligibleNoise, as a share of the output's spread, is what fitting finds in
// many an output that has none.
const negligibleNoise = 1e-3

// Above returns the share of some points at which the output lies above a
// boundary's threshold by the emulator's mean, and the shares at which its
// interval lies wholly and partly above.
func (d *Design) Above(ctx context.Context, points rows.Matrix) (share, least, most float64, err error) {
	if d.subject() == nil {
		return math.NaN(), 0, 1, nil
	}
	latent, err := d.fit.Latent(ctx, d.subject(), rows.Matrix{})
	if err != nil {
		return 0, 0, 0, err
	}
	means, scales, err := latent.At(ctx, points)
	var counts [3]float64
	reach := latent.Reach(1)
	for i, mean := range means {
		value, lower, upper := latent.Interval(mean, reach*scales[i])
		for k, y := range [3]float64{value, lower, upper} {
			if y > d.Goal.Threshold {
				counts[k]++
			}
		}
	}
	n := float64(points.Rows)
	return counts[0] / n, counts[1] / n, counts[2] / n, err
}
