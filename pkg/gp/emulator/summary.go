package emulator

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Summary says how one output was fitted and how well it is predicted, in the
// user's units. The errors are absent if no value could be left out.
type Summary struct {
	Name          string         `json:"name"`
	Runs          int            `json:"runs" doc:"The runs used, without repeats that agree."`
	Derivatives   int            `json:"derivatives" doc:"The derivative observations used."`
	Kernel        gp.KernelSpec  `json:"kernel" doc:"The kernel chosen, on the scaled and warped inputs."`
	Transform     Transform      `json:"transform,omitempty" enum:"none,log" doc:"The scale on which the output was fitted, and to which kernel and noise refer."`
	Noise         float64        `json:"noise" doc:"The standard deviation of the noise on a value, beyond any standard error given. If it varies, its root mean square."`
	NoiseRange    *Interval      `json:"noise_range,omitempty" doc:"The least and the greatest noise over the region, if it varies."`
	Refinements   []string       `json:"refinements,omitempty" doc:"Those of related_levels, varying_noise and varying_lengths that made the runs left out more likely."`
	Approximation *Approximation `json:"approximation,omitempty" doc:"How the runs were used, if they were too many for an exact fit."`
	Series        *SeriesSummary `json:"series,omitempty" doc:"Set if the output is a series. Errors and indices are then those of all its values together."`

	RMSE                    *float64 `json:"rmse,omitempty" doc:"The root mean square error to expect at a new point: that of runs left out, raised where they cannot test the whole region."`
	Error                   *float64 `json:"error,omitempty" doc:"rmse over the standard deviation of the values."`
	LeftOutError            *float64 `json:"left_out_error,omitempty" doc:"The error of the runs left out alone. Each leaves with its derivatives, replicates and cluster."`
	ErrorWithDerivatives    *float64 `json:"error_with_derivatives,omitempty" doc:"The left-out error of the best model that uses the derivatives."`
	ErrorWithoutDerivatives *float64 `json:"error_without_derivatives,omitempty" doc:"The left-out error of the best model that ignores them."`
	Coverage                *float64 `json:"coverage,omitempty" doc:"The share of the runs left out that their 95% intervals hold."`
	RawCoverage             *float64 `json:"raw_coverage,omitempty" doc:"That share before calibration."`
	Calibration             float64  `json:"calibration" doc:"The factor by which calibration widened the intervals."`

	DependentInputs bool           `json:"dependent_inputs,omitempty" doc:"The inputs vary together in the region, and their effects and indices take that into account."`
	Inputs          []InputSummary `json:"inputs"`
	Trials          []TrialSummary `json:"trials" doc:"The models that were tried."`

	// Rows, Observed and LeftOut give the row in the data of each value used,
	// the value, and its prediction from the other runs.
	Rows     []int      `json:"-"`
	Observed []float64  `json:"-"`
	LeftOut  Prediction `json:"-"`
	// Notes holds what a reader should know, in plain words.
	Notes []string `json:"-"`
	// dataNotes holds those that are about the runs and not the output, which a series takes from its first component.
	dataNotes []string
}

func (s *Summary) noteOnData(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	s.Notes, s.dataNotes = append(s.Notes, note), append(s.dataNotes, note)
}

// An error above poorError leaves half of the variance unexplained.
const poorError = 0.7

func poorNote(output string, relativeError float64) string {
	return fmt.Sprintf("%s is predicted poorly: the error is %.0f%% of its standard deviation. It needs more runs, or is mostly noise.", output, 100*relativeError)
}

// Extrapolated reports whether the error is large enough to matter, and over
// twice that of the runs left out.
func (s Summary) Extrapolated() bool {
	return s.LeftOutError != nil && *s.Error > max(2**s.LeftOutError, 1e-3)
}

// InputSummary describes one input's part in one output.
type InputSummary struct {
	Name string `json:"name"`
	// The indices and their intervals are set by [Emulator.Explain].
	Importance         *float64  `json:"importance,omitempty" doc:"The share of the output's variance that involves this input: its total Sobol index."`
	ImportanceInterval *Interval `json:"importance_interval,omitempty" doc:"Its 95% interval, for the errors of the emulator and of Monte Carlo."`
	MainEffect         *float64  `json:"main_effect,omitempty" doc:"The share that it explains alone: its first-order Sobol index."`
	MainEffectInterval *Interval `json:"main_effect_interval,omitempty" doc:"Its 95% interval."`
	Warp               float64   `json:"warp,omitempty" doc:"How far its scale was bent: above 0 the low end is stretched, below 0 the high end."`
	DerivativeNoise    *float64  `json:"derivative_noise,omitempty" doc:"The standard deviation of the noise on its derivatives, over their root mean square."`
}

// TrialSummary describes one model that was tried.
type TrialSummary struct {
	Kernel      string    `json:"kernel"`
	Derivatives bool      `json:"derivatives"`
	Transform   Transform `json:"transform,omitempty" enum:"none,log"`
	Thinned     bool      `json:"thinned,omitempty" doc:"The kernel was fitted to one run from each cluster."`
	Refinements []string  `json:"refinements,omitempty"`
	Error       *float64  `json:"error,omitempty"`
}

// summarise describes the process of the best fit, whose runs left out have some variances.
func (s *Search) summarise(best Fit, p *Process, variances []float64) Summary {
	output, noises := best.Trial.Output, p.noises(s.probes)
	summary := Summary{
		Name: p.Name, Runs: p.Observed.Rows, Derivatives: p.count() - len(p.values()), Kernel: p.Kernel, Transform: p.Transform,
		Noise: p.Scale * math.Sqrt(stat.Mean(noises, nil)), Refinements: best.Trial.Refinements.names(), Calibration: p.Calibration, DependentInputs: s.options.Region.Dependent(),
	}
	summary.Kernel.Variance = new(min(*p.Kernel.Variance*p.Scale*p.Scale, math.MaxFloat64))
	if p.NoiseTrend != nil {
		summary.NoiseRange = &Interval{p.Scale * math.Sqrt(slices.Min(noises)), p.Scale * math.Sqrt(slices.Max(noises))}
	}
	if p.Constant() {
		summary.Kernel.Variance, summary.Noise = nil, 0
	}
	for axis, a := range s.inputs.Scaling.Axes {
		summary.Inputs = append(summary.Inputs, p.summariseInput(a, s.inputs.Scaling.First(axis)))
	}
	for _, fit := range s.state.Fits {
		if t := fit.Trial; t.Output == output && s.runs(t) != nil && !t.Large && !fit.Abandoned {
			summary.Trials = append(summary.Trials, TrialSummary{t.KernelType, t.Derivatives, t.Transform, t.Thinned, t.Refinements.names(), s.relativeError(fit)})
		}
	}
	if a := p.accuracy; len(best.HeldOut) > 0 {
		summary.RMSE, summary.Error, summary.LeftOutError = new(a.sd*a.stated), &a.stated, &a.leftOut
		summary.addLeftOut(p, best.HeldOut, variances)
	}
	with := s.ranked(output, func(t Trial) bool { return t.plain() && t.Derivatives && t.Transform == p.Transform })
	without := s.ranked(output, func(t Trial) bool { return t.plain() && !t.Derivatives && t.Transform == p.Transform })
	if len(with) > 0 && len(without) > 0 {
		summary.ErrorWithDerivatives, summary.ErrorWithoutDerivatives = s.relativeError(with[0]), s.relativeError(without[0])
	}
	s.addNotes(&summary, p)
	for _, note := range s.outputs[output].notes {
		summary.noteOnData("%s", note)
	}
	return summary
}

func (s *Search) addNotes(summary *Summary, p *Process) {
	note := func(format string, args ...any) { summary.Notes = append(summary.Notes, fmt.Sprintf(format, args...)) }
	if p.Constant() {
		value, _ := p.value(0)
		note("%s is %g in every run, and is predicted to be so everywhere.", p.Name, value)
	}
	if s.options.Transforms[p.Name] == Log && p.Transform != Log {
		note("%s is not positive in every run, so it was not fitted on a log scale.", p.Name)
	}
	if p.valuesOnly && summary.ErrorWithDerivatives != nil {
		note("The derivatives of %s were set aside: runs left out are predicted with an error of %.2g using them, and %.2g without.",
			p.Name, *summary.ErrorWithDerivatives, *summary.ErrorWithoutDerivatives)
	}
	if gaps := p.describeGaps(s.probes); gaps != "" {
		summary.noteOnData("No run of %s has %s. The runs cannot tell what it does there, so its error and intervals include a guess. "+
			"Add runs there, or list an input's choices if it takes no other values.", p.Name, gaps)
	} else if summary.Extrapolated() {
		summary.noteOnData("The error of %s comes mostly from parts of the inputs' ranges that are far from any run. Add runs there to test it.", p.Name)
	}
	if p.accuracy.leftOut > poorError {
		note("%s", poorNote(p.Name, p.accuracy.stated))
	}
}

// relativeError returns the error of a fit's runs left out, over the spread of the values.
func (s *Search) relativeError(fit Fit) *float64 {
	if len(fit.HeldOut) == 0 {
		return nil
	}
	_, relative := s.runs(fit.Trial).leftOutError(fit)
	return new(min(relative, math.MaxFloat64))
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
			_, stretch := p.along(coordinate, p.Coordinates.at(run, coordinate))
			slopes[run] /= stretch
		}
		if size := rootMeanSquare(known(slopes)); size > 0 {
			input.DerivativeNoise = new(math.Sqrt(p.Noise[kind]) / size)
		}
	}
	return input
}

func (s *Summary) addLeftOut(p *Process, held heldOut, variances []float64) {
	var means, spreads, noises []float64
	var covered, rawCovered, all float64
	order, quantile := lists.UpTo(len(held)), p.quantile()
	slices.SortFunc(order, func(a, b int) int { return p.source[held[a].Run] - p.source[held[b].Run] })
	for _, i := range order {
		h, spread := held[i], p.spread(variances[i], 0)
		z := p.Observed.at(h.Run, 0)
		observed, _ := p.value(z)
		s.Rows, s.Observed = append(s.Rows, p.source[h.Run]), append(s.Observed, observed)
		means, spreads, noises = append(means, z-h.Residual), append(spreads, spread), append(noises, p.noiseAt(p.Coordinates.row(h.Run)))
		if all += h.Weight; math.Abs(h.Residual) <= quantile*spread {
			covered += h.Weight
		}
		if math.Abs(h.Residual) <= quantile*math.Sqrt(h.Variance) {
			rawCovered += h.Weight
		}
	}
	s.LeftOut, s.Coverage, s.RawCoverage = p.describe(means, spreads, noises), new(covered/all), new(rawCovered/all)
}
