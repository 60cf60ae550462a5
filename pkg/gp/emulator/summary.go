package emulator

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Summary says how one output was fitted and how well it is predicted, in the
// user's units. The errors are absent if no value could be left out.
type Summary struct {
	Name        string        `json:"name"`
	Runs        int           `json:"runs" doc:"The runs used, without repeats that agree."`
	Derivatives int           `json:"derivatives" doc:"The derivative observations used."`
	Kernel      gp.KernelSpec `json:"kernel" doc:"The kernel chosen, on the scaled and warped inputs."`
	Noise       float64       `json:"noise" doc:"The standard deviation of the noise on a value, beyond any standard error given."`

	RMSE                    *float64 `json:"rmse,omitempty" doc:"The root mean square error when each run is left out, with its derivatives."`
	Error                   *float64 `json:"error,omitempty" doc:"rmse over the standard deviation of the values."`
	ErrorWithDerivatives    *float64 `json:"error_with_derivatives,omitempty" doc:"The error of the best model that uses the derivatives."`
	ErrorWithoutDerivatives *float64 `json:"error_without_derivatives,omitempty" doc:"The error of the best model that ignores them."`
	Coverage                *float64 `json:"coverage,omitempty" doc:"The share of the runs left out that their 95% intervals hold."`
	RawCoverage             *float64 `json:"raw_coverage,omitempty" doc:"That share before calibration."`
	Calibration             float64  `json:"calibration" doc:"The factor by which calibration widened the intervals."`

	Inputs []InputSummary `json:"inputs"`
	Trials []TrialSummary `json:"trials" doc:"The models that were tried."`

	// Rows, Observed and LeftOut give the row in the data of each value used,
	// the value, and its prediction from the other runs.
	Rows     []int      `json:"-"`
	Observed []float64  `json:"-"`
	LeftOut  Prediction `json:"-"`
	// Notes holds what a reader should know, in plain words.
	Notes []string `json:"-"`
}

// InputSummary describes one input's part in one output.
type InputSummary struct {
	Name string `json:"name"`
	// Importance and MainEffect are set by [Emulator.Explain].
	Importance      *float64 `json:"importance,omitempty" doc:"The share of the output's variance that involves this input: its total Sobol index."`
	MainEffect      *float64 `json:"main_effect,omitempty" doc:"The share that it explains alone: its first-order Sobol index."`
	Warp            float64  `json:"warp,omitempty" doc:"How far its scale was bent: above 0 the low end is stretched, below 0 the high end."`
	DerivativeNoise *float64 `json:"derivative_noise,omitempty" doc:"The standard deviation of the noise on its derivatives, over their root mean square."`
}

// TrialSummary describes one model that was tried.
type TrialSummary struct {
	Kernel      string   `json:"kernel"`
	Derivatives bool     `json:"derivatives"`
	Error       *float64 `json:"error,omitempty"`
}

// summarise describes the process that trial best gave.
func (s *Search) summarise(best int, p *Process) Summary {
	t, held := s.trials[best], s.state.Fits[best].HeldOut
	summary := Summary{
		Name: p.Name, Runs: p.Observed.Rows, Derivatives: p.count() - len(p.values()), Kernel: p.Kernel,
		Noise: p.Scale * math.Sqrt(p.Noise[0]), Error: s.relativeError(best), Calibration: p.Calibration,
	}
	summary.Kernel.Variance = new(min(*p.Kernel.Variance*p.Scale*p.Scale, math.MaxFloat64))
	if p.Constant() {
		summary.Kernel.Variance, summary.Noise = nil, 0
		summary.Notes = append(summary.Notes, fmt.Sprintf("%s is %g in every run, and is predicted to be so everywhere.", p.Name, p.Centre))
	}
	for axis, a := range s.inputs.Scaling.Axes {
		summary.Inputs = append(summary.Inputs, p.summariseInput(a, s.inputs.Scaling.First(axis)))
	}
	for i, other := range s.trials[:len(s.state.Fits)] {
		if other.output == t.output {
			summary.Trials = append(summary.Trials, TrialSummary{other.kernel, other.derivatives, s.relativeError(i)})
		}
	}
	if len(held) > 0 {
		summary.addLeftOut(p, held)
	}
	with := s.best(t.output, func(t trial) bool { return t.derivatives })
	without := s.best(t.output, func(t trial) bool { return !t.derivatives })
	if with >= 0 && without >= 0 {
		summary.ErrorWithDerivatives, summary.ErrorWithoutDerivatives = s.relativeError(with), s.relativeError(without)
	}
	if with >= 0 && !t.derivatives {
		summary.Notes = append(summary.Notes, fmt.Sprintf(
			"The derivatives of %s were set aside: runs left out are predicted with an error of %.2g using them, and %.2g without.",
			p.Name, *summary.ErrorWithDerivatives, *summary.Error))
	}
	if summary.Error != nil && *summary.Error > poorError {
		summary.Notes = append(summary.Notes, fmt.Sprintf(
			"%s is predicted poorly: the error is %.0f%% of its standard deviation. It needs more runs, or is mostly noise.",
			p.Name, 100**summary.Error))
	}
	return summary
}

// poorError is the relative error past which half of the variance is unexplained.
const poorError = 0.7

// relativeError returns the leave-out error of a trial over the spread of the values.
func (s *Search) relativeError(i int) *float64 {
	t, held := s.trials[i], s.state.Fits[i].HeldOut
	if len(held) == 0 {
		return nil
	}
	if sd := stat.PopStdDev(s.outputs[t.output].values.values(), nil); sd > 0 {
		return new(heldOutError(held) / sd)
	}
	return new(heldOutError(held))
}

func (p *Process) summariseInput(a gp.Axis, coordinate int) InputSummary {
	input := InputSummary{Name: a.Name}
	if a.Span == 0 {
		return input
	}
	input.Warp = p.Warps[coordinate]
	if kind := 1 + slices.Index(p.Slopes, coordinate); kind > 0 {
		slopes := rows.Matrix(p.Observed).Column(kind)
		for run := range slopes {
			_, stretch := warp(input.Warp).at(p.Coordinates.at(run, coordinate))
			slopes[run] /= stretch
		}
		if size := rootMeanSquare(known(slopes)); size > 0 {
			input.DerivativeNoise = new(math.Sqrt(p.Noise[kind]) / size)
		}
	}
	return input
}

func (s *Summary) addLeftOut(p *Process, held []HeldOut) {
	var means, variances []float64
	var covered, rawCovered float64
	width, rawWidth := p.halfWidth(), Spread{p.Degrees, 1}.halfWidth()
	held = slices.SortedFunc(slices.Values(held), func(a, b HeldOut) int { return p.source[a.Run] - p.source[b.Run] })
	for _, h := range held {
		observed := p.Observed.at(h.Run, 0)
		s.Rows, s.Observed = append(s.Rows, p.source[h.Run]), append(s.Observed, p.Centre+p.Scale*observed)
		means, variances = append(means, observed-h.Residual), append(variances, h.Variance)
		z := math.Abs(h.Residual) / math.Sqrt(h.Variance)
		if z <= width {
			covered++
		}
		if z <= rawWidth {
			rawCovered++
		}
	}
	n := float64(len(held))
	s.LeftOut = p.describe(means, variances)
	s.RMSE, s.Coverage, s.RawCoverage = new(p.Scale*heldOutError(held)), new(covered/n), new(rawCovered/n)
}
