package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Refinements is a set of additions to a plain model. Each is tried in turn on
// the best model so far, and kept if it makes the runs left out more likely.
type Refinements uint8

// The refinements, in the order in which they are tried.
const (
	RelatedLevels Refinements = 1 << iota
	VaryingNoise
	VaryingLengths
)

var allRefinements = []Refinements{RelatedLevels, VaryingNoise, VaryingLengths}

func (r Refinements) has(one Refinements) bool { return r&one != 0 }

// names lists the refinements as a result does.
func (r Refinements) names() (names []string) {
	for i, name := range []string{"related_levels", "varying_noise", "varying_lengths"} {
		if r.has(allRefinements[i]) {
			names = append(names, name)
		}
	}
	return names
}

// parent returns the trial that a refined one starts from, and what it adds.
func (t Trial) parent() (Trial, Refinements) {
	for _, last := range slices.Backward(allRefinements) {
		if t.Refinements.has(last) {
			t.Refinements &^= last
			return t, last
		}
	}
	return t, 0
}

// refined returns the best of a plain fit and its refinements so far, and the
// trials of the next refinement.
func (s *Search) refined(plain Fit) (best Fit, next []Trial) {
	// A lesser gain in deviance is often chance.
	const clearly = 4
	best = plain
	for _, refinement := range allRefinements {
		parents := []Fit{best}
		if refinement == RelatedLevels { // with levels kept apart, too few runs may have chosen the kernel
			parents = s.peers(best.Trial)
		}
		least := s.heldOutDeviance(best) - clearly
		for _, parent := range parents {
			if !s.suits(refinement, parent) {
				continue
			}
			t := parent.Trial
			t.Refinements |= refinement
			if fit, made := s.made(t); !made {
				next = append(next, t)
			} else if deviance := s.heldOutDeviance(fit); deviance < least {
				best, least = fit, deviance
			}
		}
		if next != nil {
			break
		}
	}
	return best, next
}

// heldOutDeviance is −2·ln of the likelihood of the runs left out, once their
// variances are calibrated, plus what fitting to the same runs flatters it by.
func (s *Search) heldOutDeviance(fit Fit) (deviance float64) {
	if len(fit.HeldOut) == 0 {
		return math.Inf(1)
	}
	var squares, folds float64
	for _, h := range fit.HeldOut {
		deviance += h.Weight * math.Log(h.Variance)
		squares, folds = squares+h.Weight*square(h.Residual)/h.Variance, folds+h.Weight
	}
	return deviance + folds*math.Log(squares/folds*optimism(fit.Effective, s.runs(fit.Trial).count()))
}

// suits reports whether a refinement of a fit could help, and has enough runs.
func (s *Search) suits(refinement Refinements, fit Fit) bool {
	const fewestRuns, runsPerInput, noisy, nearlyExact = 20, 10, 0.1, 0.003
	r, given := s.runs(fit.Trial), s.options.Kernel
	if s.options.Plain || len(fit.HeldOut) == 0 || fit.At == nil || r.constant() || given.Theta != nil || given.Type == gp.Brownian {
		return false
	}
	switch refinement {
	case RelatedLevels:
		return len(s.inputs.embeddable(r)) > 0 && (fit.Kernel.Differentiable() || given.Type != "")
	case VaryingNoise:
		return given.Nugget == nil && len(fit.HeldOut) >= fewestRuns && fit.Noise[0] > noisy*stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(fit.HeldOut.variances())), nil)
	}
	return s.options.Warp && !fit.Trial.Derivatives && fit.OffGrid.MeanSquare == 0 && fit.Error > nearlyExact &&
		len(r.folds) > max(2*fewestRuns, runsPerInput*len(s.inputs.Scaling.Axes))
}

// embeddable returns an empty embedding for each choice that has enough labels
// to relate, and enough runs to place them.
func (in *Inputs) embeddable(r *Runs) (embeddings []Embedding) {
	const fewest, most, runsPerLabel = 3, 30, 3
	for axis, a := range in.Scaling.Axes {
		if labels := len(a.Labels); labels >= fewest && labels <= most && r.count() >= runsPerLabel*labels {
			embeddings = append(embeddings, Embedding{in.Scaling.First(axis), make([][2]float64, labels)})
		}
	}
	return embeddings
}

// family returns the covariances of a trial. Those of a refined one have their
// parent's hyperparameters first, and take their shape from its covariance.
func (s *Search) family(t Trial, parent Covariance) *family {
	r := s.runs(t)
	f := newFamily(s.kernel(t), s.options.Warp, s.inputs, r)
	add := func(role role, index, terms int, bound, spread float64) {
		for term := range terms {
			f.hyperparameters = append(f.hyperparameters, hyperparameter{role: role, index: index, term: term, lo: -bound, hi: bound, maxStep: 2 * spread, spread: spread})
		}
	}
	if t.Refinements.has(RelatedLevels) {
		f.embeddings = s.inputs.embeddable(r)
		for i, e := range f.embeddings {
			add(positionRole, i, 2*len(e.Positions), 20, 0.5)
		}
	}
	for axis, a := range s.inputs.Scaling.Axes {
		if first := s.inputs.Scaling.First(axis); t.Refinements.has(VaryingNoise) {
			for label := range a.Labels {
				add(noiseTrendRole, first+label, 1, 10, 0.5)
			}
			if a.Span > 0 {
				add(noiseTrendRole, first, 2, 10, 0.5)
			}
		}
	}
	if t.Refinements.has(VaryingLengths) {
		f.rippled = f.toRipple(parent)
		for i := range f.rippled {
			add(rippleRole, i, rippleTerms, 3, 0.25)
		}
	}
	return f
}

// toRipple returns the coordinates that a covariance ripples, or else those of
// its shortest lengths among the inputs that may be warped.
func (f *family) toRipple(c Covariance) (coordinates []int) {
	const most = 3
	for _, ripple := range c.Ripples {
		coordinates = append(coordinates, ripple.Coordinate)
	}
	if coordinates != nil {
		return coordinates
	}
	for _, k := range f.hyperparameters {
		if k.role == warpRole {
			coordinates = append(coordinates, k.index)
		}
	}
	rates := c.Kernel.Rates(f.widths)
	slices.SortStableFunc(coordinates, func(a, b int) int { return cmp.Compare(rates[b], rates[a]) })
	return coordinates[:min(len(coordinates), most)]
}

// refine fits a refined trial. It returns no descent if a few steps from the
// parent's fit gain next to nothing.
func (s *Search) refine(ctx context.Context, t Trial, training *Runs) (*family, *descent, error) {
	const promising, steps = 6, 2
	from, added := t.parent()
	parent, _ := s.made(from)
	f := s.family(t, parent.Covariance)
	at := slices.Concat(parent.At, make([]float64, len(f.hyperparameters)-len(parent.At)))
	if added == RelatedLevels {
		positions, err := f.positions(ctx, s.runs(t), parent)
		if err != nil {
			return nil, nil, err
		}
		copy(at[len(parent.At):], positions)
		d, err := f.fit(ctx, training, [][]float64{at, slices.Concat(f.at(usualStarts[1])[:len(parent.At)], positions)})
		return f, d, err
	}
	l, d := newLikelihood(f, someBlocks(training.blocks())), &descent{at: at}
	before := l.deviance(ctx, at)
	if err := d.run(ctx, l, steps); err != nil || !(before-d.deviance > promising) {
		return f, nil, err
	}
	// Ripples can bend to a few runs so well that leaving one out no longer tests them.
	if added == VaryingLengths && !f.generalises(ctx, l.blocks[0].runs, at) {
		return f, nil, ctx.Err()
	}
	d, err := f.fit(ctx, training, [][]float64{d.at})
	return f, d, err
}

// generalises reports whether descending from a start predicts runs that the
// descent has not seen better than the start does, in both error and likelihood.
func (f *family) generalises(ctx context.Context, r *Runs, start []float64) bool {
	const parts, steps, clearly = 4, 6, 0.8
	var squares, deviances [2]float64
	for part := range parts {
		var kept, left []int
		for run := range r.Observed.Rows {
			if run%parts == part {
				left = append(left, run)
			} else {
				kept = append(kept, run)
			}
		}
		training, tested, d := r.pick(kept, []int{0}), r.pick(left, []int{0}), &descent{at: slices.Clone(start)}
		if d.run(ctx, newLikelihood(f, []*Runs{training}), steps) != nil {
			return false
		}
		for i, at := range [][]float64{start, d.at} {
			post := new(posterior)
			if post.conditionWithJitter(ctx, training, f.covariance(at), f.widths, nil) != nil {
				return false
			}
			means, variances, _ := post.moments(ctx, rows.Matrix(tested.Coordinates)) // the caller asks ctx
			for run, mean := range means {
				miss, variance := square(tested.Observed.Data[run]-mean), variances[run]+square(tested.standardError(run, 0))
				squares[i], deviances[i] = squares[i]+miss, deviances[i]+math.Log(variance)+miss/variance
			}
		}
	}
	return squares[1] < clearly*squares[0] && deviances[1] < deviances[0]
}

// positions returns a first place for each label of each embedding: the leading
// principal components of what a plain fit predicts for it across the runs.
func (f *family) positions(ctx context.Context, r *Runs, plain Fit) (positions []float64, err error) {
	const probes = 64
	post := &posterior{weights: plain.Weights}
	if err := post.place(r, plain.Covariance, f.widths); err != nil {
		return nil, err
	}
	for _, e := range f.embeddings {
		at, labels := rows.Matrix(r.Coordinates).Pick(lists.Sample(r.Coordinates.Rows, probes)), len(e.Positions)
		curves, mean := linalg.New(labels, at.Rows), make([]float64, at.Rows)
		for label := range labels {
			for i := range at.Rows {
				own := e.own(at.Row(i))
				clear(own)
				own[label] = gp.LabelCoordinate
			}
			copy(curves.Row(label), post.means(plain.Warp(at)))
			simd.Axpy(mean, 1/float64(labels), curves.Row(label))
		}
		linalg.Ger(-1, slices.Repeat([]float64{1}, labels), mean, curves)
		vectors, values := linalg.New(labels, labels), make([]float64, labels)
		linalg.Syrk(linalg.NoTrans, 1, curves, 0, vectors)
		if err := linalg.Eigen(ctx, values, vectors, vectors); err != nil {
			return nil, err
		}
		// Labels start about as far apart as they were, and mostly along a line.
		scale := math.Sqrt(float64(labels) / 2)
		for label := range labels {
			positions = append(positions, scale*vectors.At(labels-1, label), scale/3*vectors.At(labels-2, label))
		}
	}
	return positions, nil
}
