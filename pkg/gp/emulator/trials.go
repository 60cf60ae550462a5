package emulator

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp"
)

// Trial is one model of one output.
type Trial struct {
	Output int
	Form
	KernelType string
	// Thinned is set if the hyperparameters are fitted to one place from each
	// cluster. A cluster would otherwise pull them to suit its own small part.
	Thinned     bool
	Refinements Refinements
	// Large is set if a model that was chosen on a sample is fitted to many runs.
	Large bool
}

func (t Trial) plain() bool { return t.Refinements == 0 && !t.Large }

// Fit is the outcome of one trial, in standardised units.
type Fit struct {
	Trial Trial
	Covariance
	At      []float64 // the hyperparameters, if any were fitted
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
	// Singular is set if the trial failed, and Abandoned if it gained too little to finish.
	Singular, Abandoned bool

	// Local is set for a large trial. Rough is how it predicts from the fewer
	// neighbours that effects and indices use.
	Local *Local
	Rough struct {
		Neighbours int
		HeldOut    heldOut
	}
}

// worstError is the greater of the errors on the runs and between a grid's levels.
func (f Fit) worstError() float64 { return max(f.Error, math.Sqrt(f.OffGrid.SquaredError)) }

// runs returns those on which a trial is tested.
func (s *Search) runs(t Trial) *Runs {
	if m := s.outputs[t.Output].many[t.Transform]; t.Large && m != nil {
		return m.tested
	}
	return s.outputs[t.Output].runs[t.Form]
}

func (s *Search) kernel(t Trial) gp.KernelSpec {
	kernel := s.options.Kernel
	kernel.Type = t.KernelType
	return kernel
}

// made returns the fit of a trial, if it has been made.
func (s *Search) made(t Trial) (Fit, bool) {
	if at := slices.IndexFunc(s.state.Fits, func(fit Fit) bool { return fit.Trial == t }); at >= 0 {
		return s.state.Fits[at], true
	}
	return Fit{}, false
}

// pending returns the trials that are known to be left, of which the first so many
// can be made now. Every output gets its first model before any gets a second, so
// that a search cut short still has an emulator.
func (s *Search) pending() (trials []Trial, ready int) {
	var waiting []Trial
	rounds := map[Trial]int{}
	visit := func(output int) {
		next, later := s.next(output)
		for i, t := range next {
			rounds[t] = i + 1
			if t == s.pilot(output, t.Transform) {
				rounds[t] = 0
			}
		}
		trials, waiting = append(trials, next...), append(waiting, later...)
	}
	for output := range s.scalars {
		visit(output)
	}
	for _, d := range s.series {
		// A series takes one component after another, for as long as they help.
		for errors := []float64{}; len(errors) == 0 || d.needs(errors); {
			output := d.first + len(errors)
			o := s.outputs[output]
			if o.runs == nil {
				s.prepare(o, d.output(len(errors)), []Transform{Identity})
			}
			if visit(output); o.best == nil {
				break
			}
			errors = append(errors, o.best.Error)
		}
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return rounds[a] - rounds[b] })
	return append(trials, waiting...), len(trials)
}

// next returns the trials of an output that can be made now, and some that must
// wait. The first kernel tries each transform on the values. The other kernels
// take the winner, the best is refined, and that model is fitted to many runs.
func (s *Search) next(output int) (trials, waiting []Trial) {
	o, kernels := s.outputs[output], s.kernels(output)
	if o.best != nil {
		return nil, nil
	}
	add := func(t Trial) {
		if _, made := s.made(t); !made && !slices.Contains(trials, t) && s.worthwhile(t, t.KernelType == kernels[0]) {
			trials = append(trials, t)
		}
	}
	for _, transform := range o.transforms {
		add(s.pilot(output, transform))
	}
	pilots, winner := len(trials), s.transform(output)
	for _, kernel := range kernels {
		for _, derivatives := range []bool{false, true} {
			for _, thinned := range []bool{false, true} {
				add(Trial{Output: output, Form: Form{winner, derivatives}, KernelType: kernel, Thinned: thinned})
			}
		}
	}
	if o.many != nil {
		waiting = []Trial{{Output: output, Transform: winner, Large: true}}
	}
	if pilots > 0 && len(o.transforms) > 1 {
		return trials[:pilots], append(waiting, trials[pilots:]...)
	} else if trials != nil {
		return trials, waiting
	}
	best, trials, found := s.bestSoFar(output)
	if found && trials == nil {
		o.best = &best
	}
	return trials, nil
}

// bestSoFar returns the best fit of an output, if it has any, and the trials that would build on it.
func (s *Search) bestSoFar(output int) (best Fit, next []Trial, found bool) {
	o := s.outputs[output]
	if o.runs == nil {
		return best, nil, false
	}
	transform := s.transform(output)
	plain := s.ranked(output, func(t Trial) bool { return t.plain() && t.Transform == transform })
	if len(plain) == 0 {
		return best, nil, false
	}
	if best, next = s.refined(plain[0]); next != nil || o.many == nil || o.many[transform].constant() {
		return best, next, true
	}
	t := best.Trial
	t.Large = true
	large, made := s.made(t)
	if !made {
		return best, []Trial{t}, true
	}
	return large, nil, !large.Singular
}

// peers returns the plain fits that differ from a trial's in their kernel at most, the best first.
func (s *Search) peers(t Trial) []Fit {
	return s.ranked(t.Output, func(other Trial) bool { return other.plain() && other.Form == t.Form && other.Thinned == t.Thinned })
}

func (s *Search) kernels(output int) []string {
	if s.options.Kernel.Type != "" {
		return []string{s.options.Kernel.Type}
	}
	if s.outputs[output].many != nil { // what is rough is left to the local part
		return []string{gp.Matern52, gp.Gaussian}
	}
	return []string{gp.Matern52, gp.Gaussian, gp.Matern32, gp.Exponential}
}

// pilot returns the trial that tests a transform of an output.
func (s *Search) pilot(output int, transform Transform) Trial {
	form := Form{Transform: transform}
	return Trial{Output: output, Form: form, KernelType: s.kernels(output)[0], Thinned: s.outputs[output].runs[form].clustered()}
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

// ranked returns an output's fits whose trials pass a test, the best first.
func (s *Search) ranked(output int, among func(Trial) bool) (fits []Fit) {
	for _, fit := range s.state.Fits {
		// A fit in a version 1 checkpoint names no trial, and is made again.
		if t := fit.Trial; t.Output == output && s.runs(t) != nil && !fit.Singular && !fit.Abandoned && among(t) {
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
