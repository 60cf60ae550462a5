package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// Options says what a search may choose.
type Options struct {
	// Kernel holds what is given; the rest is fitted. Its variance and nugget
	// are in the units of the outputs.
	Kernel gp.KernelSpec
	// Warp lets each input be bent towards a log scale, unless θ is given.
	Warp bool
}

// Search fits rival models to each output. It is a [driver.Search], whose
// emulator can be read after any step.
type Search struct {
	inputs  *Inputs
	options Options
	outputs []*subject
	trials  []trial
	buffers [smallPerStep]linalg.Matrix // for each trial of a step
	state   struct{ Fits []Fit }        // one for each trial made
}

const smallPerStep = 8

// subject is one output's runs, with and without their derivatives.
type subject struct {
	name         string
	values, both *Runs
}

func (s *subject) runs(derivatives bool) *Runs {
	if derivatives {
		return s.both
	}
	return s.values
}

// trial is one model of one output.
type trial struct {
	output      int
	kernel      string
	derivatives bool
}

// Fit is the outcome of one trial.
type Fit struct {
	Covariance
	// HeldOut is in standardised units.
	HeldOut []HeldOut
	// Effective is the number of hyperparameters that the runs decided.
	Effective float64
	// Singular is set if the trial failed.
	Singular bool
}

// NewSearch prepares to fit data, in which every output has an observation.
func NewSearch(inputs *Inputs, data Data, options Options) *Search {
	s := &Search{inputs: inputs, options: options}
	coordinates := inputs.Scaling.Coordinates(data.Points)
	for _, o := range data.Outputs {
		r := o.runs(inputs, data.Points, coordinates)
		// A stated prior of the trend is about zero, as is a process with none.
		r.standardise(options.Kernel.Trend != gp.NoTrend && options.Kernel.TrendCovariance == nil)
		s.outputs = append(s.outputs, &subject{o.Name, r.tidy(false), r.tidy(true)})
	}
	// Every output gets its first model before any gets a second, so that a
	// search cut short still has an emulator.
	kernels := []string{gp.Matern52, gp.Gaussian, gp.Matern32, gp.Exponential}
	if options.Kernel.Type != "" {
		kernels = []string{options.Kernel.Type}
	}
	for _, kernel := range kernels {
		for _, derivatives := range []bool{false, true} {
			for output := range s.outputs {
				if t := (trial{output, kernel, derivatives}); s.worthwhile(t, kernel == kernels[0]) {
					s.trials = append(s.trials, t)
				}
			}
		}
	}
	return s
}

func (s *Search) kernel(t trial) gp.KernelSpec {
	kernel := s.options.Kernel
	kernel.Type = t.kernel
	return kernel
}

// fewestToCompare is the fewest places at which leaving one out can judge a model.
const fewestToCompare = 4

// worthwhile reports whether to make a trial. Where there is nothing to choose
// or no way to judge, only the first kernel is tried, with all that it can take.
func (s *Search) worthwhile(t trial, first bool) bool {
	o, given := s.outputs[t.output], s.options.Kernel
	differentiable := len(o.both.Slopes) > 0 && s.kernel(t).Differentiable()
	if len(o.values.sites) <= fewestToCompare || o.both.constant() || given.Theta != nil && given.Variance != nil {
		return first && t.derivatives == differentiable
	}
	return differentiable || !t.derivatives
}

// State implements [driver.Task].
func (s *Search) State() any { return &s.state }

// Progress implements [driver.Task]. A trial weighs as the square of its
// observations, which is between the cost of its blocks and of its validation.
func (s *Search) Progress() driver.Progress {
	var done, all float64
	for i, t := range s.trials {
		size := float64(len(s.outputs[t.output].runs(t.derivatives).Observed.Data))
		if all += size * size; i < len(s.state.Fits) {
			done = all
		}
	}
	return driver.Progress{Phase: "fitting", Fraction: done / max(all, 1)}
}

// Step makes the next trials: several small ones side by side, or one large
// one, which uses all cores by itself.
func (s *Search) Step(ctx context.Context) (done bool, err error) {
	if len(s.state.Fits) == len(s.trials) {
		return true, nil
	}
	trials := s.trials[len(s.state.Fits):]
	trials = trials[:min(len(trials), smallPerStep)]
	large := func(t trial) bool { return s.outputs[t.output].runs(t.derivatives).count() > blockSize }
	if at := slices.IndexFunc(trials, large); at >= 0 {
		trials = trials[:max(at, 1)]
	}
	fits, errs := make([]Fit, len(trials)), make([]error, len(trials))
	err = parallel.For(ctx, len(trials), 1, func(_, i, _ int) { fits[i], errs[i] = s.try(ctx, trials[i], &s.buffers[i]) })
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return false, err
	}
	s.state.Fits = append(s.state.Fits, fits...)
	if done = len(s.state.Fits) == len(s.trials); done {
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

func (s *Search) try(ctx context.Context, t trial, buffer *linalg.Matrix) (Fit, error) {
	r := s.outputs[t.output].runs(t.derivatives)
	f := newFamily(s.kernel(t), s.options.Warp, s.inputs, r)
	d := &descent{at: f.at(usualStarts[0])}
	if len(f.hyperparameters) > 0 && !r.constant() {
		var err error
		if d, err = f.fit(ctx, r); err != nil {
			return Fit{}, err
		}
	}
	fit := Fit{Covariance: f.covariance(d.at), Effective: f.effective(d)}
	// All runs together may need more jitter than a block of them did.
	for post := (&posterior{factor: *buffer}); fit.Jitter < 1e-4; fit.Jitter *= 100 {
		err := post.condition(ctx, r, fit.Covariance, f.widths)
		if *buffer = post.factor; err == nil {
			fit.HeldOut, err = post.leaveOut(ctx, r)
		}
		if _, singular := errors.AsType[*linalg.NotPositiveError](err); !singular {
			return fit, err
		}
	}
	return Fit{Singular: true}, nil
}

// expectedError is the leave-out error of trial i, raised by how much fitting
// to the same runs flatters it.
func (s *Search) expectedError(i int) float64 {
	t, fit := s.trials[i], s.state.Fits[i]
	r := s.outputs[t.output].runs(t.derivatives)
	return r.weightedError(fit.HeldOut) * math.Sqrt(optimism(fit.Effective, r.count()))
}

// best returns the best trial so far of an output among those that pass a
// test, or -1.
func (s *Search) best(output int, among func(trial) bool) int {
	best := -1
	for i, fit := range s.state.Fits {
		if s.trials[i].output == output && !fit.Singular && among(s.trials[i]) &&
			(best < 0 || s.expectedError(i) < s.expectedError(best)) {
			best = i
		}
	}
	return best
}

// Result returns the best emulator so far, and how well each of its outputs
// predicts. An output that the search has not reached is left out.
func (s *Search) Result() (*Emulator, []Summary, error) {
	e := &Emulator{Version: Version, Inputs: s.inputs}
	var summaries []Summary
	for output, o := range s.outputs {
		best := s.best(output, func(trial) bool { return true })
		if best < 0 && len(s.state.Fits) == len(s.trials) {
			return nil, nil, fmt.Errorf("no kernel fits %s: the covariance of its runs is singular", o.name)
		} else if best < 0 {
			continue
		}
		fit, r := s.state.Fits[best], o.runs(s.trials[best].derivatives)
		p := &Process{Name: o.name, Covariance: fit.Covariance, Runs: *r, Spread: Spread{Calibration: 1}}
		p.valuesOnly = len(r.Slopes) < len(o.both.Slopes)
		if s.options.Kernel.Variance == nil {
			p.Spread = calibrate(fit, r)
		}
		e.Outputs, summaries = append(e.Outputs, p), append(summaries, s.summarise(best, p))
	}
	return e, summaries, nil
}
