package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Options says what a search may choose.
type Options struct {
	// Kernel holds what is given; the rest is fitted. Its variance and nugget
	// are in the units of the outputs.
	Kernel gp.KernelSpec
	// Warp lets each input be bent towards a log scale, unless θ is given.
	Warp bool
	// Transforms names the scale of any of the outputs. One whose values do
	// not allow it is fitted as it is, with a note.
	Transforms map[string]Transform
	// Region is where predictions are wanted. The default is the box, or where
	// the runs lie if their inputs are strongly correlated.
	Region *Region
}

// Search fits several models to each output. It is a [driver.Search], whose
// emulator can be read after any step.
type Search struct {
	inputs  *Inputs
	options Options
	points  rows.Matrix
	probes  rows.Matrix // coordinates of points of the region
	outputs []*subject
	buffers [smallPerStep]linalg.Matrix // for each trial of a step
	state   struct{ Fits []Fit }
}

const smallPerStep = 8

// subject is one output, with its runs in each form that a trial may take.
type subject struct {
	name       string
	transforms []Transform
	runs       map[Form]*Runs
}

// Form is a way to present an output's runs to a kernel.
type Form struct {
	Transform   Transform
	Derivatives bool
}

// Trial is one model of one output.
type Trial struct {
	Output int
	Form
	KernelType string
	// Thinned is set if the hyperparameters are fitted to one place from each
	// cluster. A cluster would otherwise pull them to suit its own small part.
	Thinned bool
}

// Fit is the outcome of one trial, in standardised units.
type Fit struct {
	Trial Trial
	Covariance
	Weights []float64 // K⁻¹·y
	HeldOut heldOut
	OffGrid OffGrid
	// Effective is the number of hyperparameters that the runs decided.
	Effective float64
	// Error is the relative error on the runs left out, raised by how much
	// fitting to the same runs flatters it. The least wins.
	Error float64
	// RegionMeans holds the predictions at some points of the region, and
	// RegionVariance their mean variance.
	RegionMeans    []float64
	RegionVariance float64
	// Singular is set if the trial failed.
	Singular bool
}

// worstError is the greater of the errors on the runs and between a grid's levels.
func (f Fit) worstError() float64 { return max(f.Error, math.Sqrt(f.OffGrid.SquaredError)) }

// NewSearch prepares to fit data, in which every output has an observation.
func NewSearch(inputs *Inputs, data Data, options Options) *Search {
	const probes = 128
	if options.Region == nil {
		options.Region = inputs.regionOf(data.Points)
	}
	s := &Search{inputs: inputs, options: options, points: data.Points, probes: inputs.Scaling.Coordinates(options.Region.points(probes))}
	coordinates, spacings := inputs.Scaling.Coordinates(data.Points), map[int]float64{}
	spacing := func(places int) float64 {
		if _, ok := spacings[places]; !ok {
			spacings[places] = inputs.spacing(options.Region, places)
		}
		return spacings[places]
	}
	for _, o := range data.Outputs {
		output := &subject{o.Name, options.transforms(o), map[Form]*Runs{}}
		for _, transform := range output.transforms {
			r := o.runs(inputs, data.Points, coordinates, transform)
			// A stated prior of the trend is about zero, as is a process with none.
			r.standardise(options.Kernel.Trend != gp.NoTrend && options.Kernel.TrendCovariance == nil)
			values := r.tidy(false, spacing)
			output.runs[Form{transform, false}], output.runs[Form{transform, true}] = values, values
			if len(r.Slopes) > 0 {
				output.runs[Form{transform, true}] = r.tidy(true, spacing)
			}
		}
		s.outputs = append(s.outputs, output)
	}
	return s
}

func (s *Search) runs(t Trial) *Runs { return s.outputs[t.Output].runs[t.Form] }

func (s *Search) kernel(t Trial) gp.KernelSpec {
	kernel := s.options.Kernel
	kernel.Type = t.KernelType
	return kernel
}

// pending returns the trials that are left, of which the first so many can be
// made now. Every output gets its first model before any gets a second, so that
// a search cut short still has an emulator. The first kernel tries each
// transform on the values, and all other trials wait for the winner.
func (s *Search) pending() (trials []Trial, ready int) {
	kernels := s.kernels()
	listed := map[Trial]bool{}
	for _, fit := range s.state.Fits {
		listed[fit.Trial] = true
	}
	add := func(t Trial) {
		if !listed[t] && s.worthwhile(t, t.KernelType == kernels[0]) {
			trials, listed[t] = append(trials, t), true
		}
	}
	undecided, winners := false, make([]Transform, len(s.outputs))
	for output, o := range s.outputs {
		before := len(trials)
		for _, transform := range o.transforms {
			add(s.pilot(output, transform))
		}
		undecided, winners[output] = undecided || len(trials) > before && len(o.transforms) > 1, s.transform(output)
	}
	ready = len(trials)
	for _, kernel := range kernels {
		for _, derivatives := range []bool{false, true} {
			for output, transform := range winners {
				add(Trial{output, Form{transform, derivatives}, kernel, false})
				add(Trial{output, Form{transform, derivatives}, kernel, true})
			}
		}
	}
	if !undecided {
		ready = len(trials)
	}
	return trials, ready
}

func (s *Search) kernels() []string {
	if s.options.Kernel.Type != "" {
		return []string{s.options.Kernel.Type}
	}
	return []string{gp.Matern52, gp.Gaussian, gp.Matern32, gp.Exponential}
}

// pilot returns the trial that tests a transform of an output.
func (s *Search) pilot(output int, transform Transform) Trial {
	form := Form{Transform: transform}
	return Trial{output, form, s.kernels()[0], s.outputs[output].runs[form].clustered()}
}

// transform returns the one that an output's pilots favour. Any but the first
// must clearly cut the error, since one kernel on the values alone is a noisy
// guide to the other trials.
func (s *Search) transform(output int) Transform {
	const clearly = 0.8
	fits := s.ranked(output, func(t Trial) bool { return t == s.pilot(output, t.Transform) })
	if len(fits) == 1 || len(fits) > 1 && fits[0].worstError() < clearly*fits[1].worstError() {
		return fits[0].Trial.Transform
	}
	return s.outputs[output].transforms[0]
}

// fewestToCompare is the fewest folds from which cross-validation can judge a model.
const fewestToCompare = 4

// worthwhile reports whether to make a trial. Where there is nothing to choose
// or no way to judge, only the first kernel is tried, with all that it can take.
func (s *Search) worthwhile(t Trial, first bool) bool {
	o, given := s.outputs[t.Output], s.options.Kernel
	values, both := o.runs[Form{t.Transform, false}], o.runs[Form{t.Transform, true}]
	differentiable := len(both.Slopes) > 0 && s.kernel(t).Differentiable()
	if len(values.folds) <= fewestToCompare || both.constant() || given.Theta != nil && given.Variance != nil {
		return first && t.Derivatives == differentiable && !t.Thinned && t.Transform == o.transforms[0]
	}
	return (differentiable || !t.Derivatives) && (!t.Thinned || s.runs(t).clustered())
}

// State implements [driver.Task].
func (s *Search) State() any { return &s.state }

// Progress implements [driver.Task]. A trial weighs as the square of its
// observations, which is between the cost of its blocks and of its validation.
func (s *Search) Progress() driver.Progress {
	var done, left float64
	for _, fit := range s.state.Fits {
		if r := s.runs(fit.Trial); r != nil {
			done += square(float64(len(r.Observed.Data)))
		}
	}
	trials, _ := s.pending()
	for _, t := range trials {
		left += square(float64(len(s.runs(t).Observed.Data)))
	}
	return driver.Progress{Phase: "fitting", Fraction: done / max(done+left, 1)}
}

// Step makes the next trials: several small ones side by side, or one large
// one, which uses all cores by itself.
func (s *Search) Step(ctx context.Context) (done bool, err error) {
	trials, ready := s.pending()
	if ready == 0 {
		return true, nil
	}
	trials = trials[:min(ready, smallPerStep)]
	large := func(t Trial) bool { return s.runs(t).count() > blockSize }
	if at := slices.IndexFunc(trials, large); at >= 0 {
		trials = trials[:max(at, 1)]
	}
	fits, errs := make([]Fit, len(trials)), make([]error, len(trials))
	err = parallel.For(ctx, len(trials), 1, func(_, i, _ int) { fits[i], errs[i] = s.try(ctx, trials[i], &s.buffers[i]) })
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return false, err
	}
	s.state.Fits = append(s.state.Fits, fits...)
	_, ready = s.pending()
	if done = ready == 0; done {
		clear(s.buffers[:])
	}
	return done, nil
}

// Finish makes all the trials that are left, without a driver.
func (s *Search) Finish(ctx context.Context) (err error) {
	for done := false; !done && err == nil; {
		done, err = s.Step(ctx)
	}
	return err
}

func (s *Search) try(ctx context.Context, t Trial, buffer *linalg.Matrix) (Fit, error) {
	r := s.runs(t)
	f, training := newFamily(s.kernel(t), s.options.Warp, s.inputs, r), r
	if t.Thinned {
		training = r.thinned()
	}
	d := &descent{at: f.at(usualStarts[0])}
	if len(f.hyperparameters) > 0 && !r.constant() {
		var err error
		if d, err = f.fit(ctx, training); err != nil {
			return Fit{}, err
		}
	}
	fit := Fit{Trial: t, Covariance: f.covariance(d.at), Effective: f.effective(d)}
	// All runs together may need more jitter than a block of them did.
	for post := (&posterior{factor: *buffer}); fit.Jitter < 1e-4; fit.Jitter *= 100 {
		err := post.condition(ctx, r, fit.Covariance, f.widths)
		if *buffer = post.factor; err == nil {
			err = s.validate(ctx, &fit, post)
		}
		if _, singular := errors.AsType[*linalg.NotPositiveError](err); !singular {
			return fit, err
		}
	}
	return Fit{Trial: t, Singular: true}, nil
}

// validate measures a fit from its posterior, whose factor it uses up.
func (s *Search) validate(ctx context.Context, fit *Fit, post *posterior) error {
	r := s.runs(fit.Trial)
	means, variances, err := post.predict(ctx, fit.Warp(s.probes))
	if err != nil {
		return err
	}
	fit.Weights, fit.RegionMeans, fit.RegionVariance = post.weights, means, stat.Mean(variances, nil)
	if fit.HeldOut, err = post.leaveOut(ctx, r); len(fit.HeldOut) == 0 {
		return err
	}
	_, continuous := s.inputs.continuous()
	fit.OffGrid, err = post.leaveLevelsOut(ctx, r, *fit, continuous)
	fit.Error = r.weightedError(*fit) * math.Sqrt(optimism(fit.Effective, r.count()))
	return err
}

// ranked returns an output's fits whose trials pass a test, the best first.
func (s *Search) ranked(output int, among func(Trial) bool) (fits []Fit) {
	for _, fit := range s.state.Fits {
		// A fit in a version 1 checkpoint names no trial, and is made again.
		if t := fit.Trial; t.Output == output && s.runs(t) != nil && !fit.Singular && among(t) {
			fits = append(fits, fit)
		}
	}
	// Leaving levels out is a rough test, so it only counts against a fit that is far worse on them.
	const farWorse = 5
	least := math.Inf(1)
	for _, fit := range fits {
		least = min(least, fit.worstError())
	}
	excess := func(fit Fit) float64 { return max(fit.worstError(), farWorse*least) }
	slices.SortStableFunc(fits, func(a, b Fit) int { return cmp.Or(cmp.Compare(excess(a), excess(b)), cmp.Compare(a.Error, b.Error)) })
	return fits
}

// Result returns the best emulator so far, and how well each of its outputs
// predicts. An output that the search has not reached is left out.
func (s *Search) Result() (*Emulator, []Summary, error) {
	e := &Emulator{Version: Version, Inputs: s.inputs, region: s.options.Region}
	var summaries []Summary
	_, ready := s.pending()
	for output, o := range s.outputs {
		transform := s.transform(output)
		fits := s.ranked(output, func(t Trial) bool { return t.Transform == transform })
		if len(fits) == 0 && ready == 0 {
			return nil, nil, fmt.Errorf("no kernel fits %s: the covariance of its runs is singular", o.name)
		} else if len(fits) == 0 {
			continue
		}
		best, r := fits[0], s.runs(fits[0].Trial)
		p := &Process{Name: o.name, Covariance: best.Covariance, Runs: *r, Spread: Spread{Calibration: 1}}
		p.valuesOnly = len(r.Slopes) < len(o.runs[Form{r.Transform, true}].Slopes)
		variances := uncalibrated{best.HeldOut.variances(), best.RegionVariance}
		if s.options.Kernel.Variance == nil {
			fits = s.ranked(output, func(t Trial) bool { return t.Form == best.Trial.Form && t.Thinned == best.Trial.Thinned })
			if variances = p.calibrate(fits[:min(len(fits), 1+mostRivals)]); !p.Constant() {
				p.Gaps = r.findGaps(s.inputs.Scaling, s.points)
			}
		}
		p.accuracy = p.assess(best, variances, s.probes)
		e.Outputs, summaries = append(e.Outputs, p), append(summaries, s.summarise(best, p, variances.leftOut))
	}
	return e, summaries, nil
}
