package emulator

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// StudentEntropy returns the entropy, in nats, of Student's t in p dimensions
// with ν degrees of freedom and a scale matrix Σ:
//
//	½·ln det Σ + (p/2)·ln(νπ) − ln Γ((ν+p)/2) + ln Γ(ν/2) + (ν+p)/2·(ψ((ν+p)/2) − ψ(ν/2))
//
// For ν = 0, which stands for a known variance, it is that of the Gaussian.
func StudentEntropy(logDet float64, p int, nu float64) float64 {
	half := float64(p) / 2
	if nu == 0 {
		return logDet/2 + half*(1+math.Log(2*math.Pi))
	}
	upper, _ := math.Lgamma(nu/2 + half)
	lower, _ := math.Lgamma(nu / 2)
	return logDet/2 + half*math.Log(nu*math.Pi) - upper + lower +
		(nu/2+half)*(mathext.Digamma(nu/2+half)-mathext.Digamma(nu/2))
}

// Entropies returns the entropy of each stage of some planned runs, given the
// stages before it and, unless alone, the emulator's own runs. It is summed over
// the outputs that vary, in their own units. Each planned run yields its values,
// and its derivatives along slopes wherever the output's model would use them. It also
// returns the log-determinant of each stage's scale matrix.
func (e *Emulator) Entropies(ctx context.Context, points rows.Matrix, stages, slopes []int, alone bool) (entropies, logDets []float64, err error) {
	entropies, logDets = make([]float64, len(stages)), make([]float64, len(stages))
	post := new(posterior)
	for _, p := range e.Outputs {
		if p.Constant() {
			continue
		}
		plan := p.plan(e.Scaling.Coordinates(points), slopes, alone)
		post = &posterior{factor: post.factor}
		if err := post.condition(ctx, &plan.Runs, plan.Covariance, e.Scaling.Widths()); err != nil {
			return nil, nil, err
		}
		run := plan.Observed.Rows - points.Rows
		for stage, size := range stages {
			lo, _ := post.observations.Span(run)
			_, hi := post.observations.Span(run + size - 1)
			logDet := 0.0
			for i := lo; i < hi; i++ {
				logDet += 2 * math.Log(post.factor.At(i, i)*post.stretch[i]*p.Scale*p.Calibration)
			}
			entropies[stage] += StudentEntropy(logDet, hi-lo, p.Degrees)
			logDets[stage] += logDet
			run += size
		}
	}
	return entropies, logDets, nil
}

// planJitter is the least jitter among planned runs, which may crowd together.
const planJitter = 1e-10

// plan returns the process with more runs, whose outputs are not yet known and
// stand as zeros: only their covariance means anything. They follow the
// process's own runs, or replace them if alone.
func (p *Process) plan(coordinates rows.Matrix, slopes []int, alone bool) *Process {
	if !p.Kernel.Differentiable() || p.valuesOnly {
		slopes = nil
	}
	plan := &Process{Name: p.Name, Covariance: p.Covariance, Spread: p.Spread, Centre: p.Centre, Scale: p.Scale}
	plan.Slopes, plan.Noise, plan.Jitter = slices.Clone(p.Slopes), slices.Clone(p.Noise), max(p.Jitter, planJitter)
	for _, c := range slopes {
		if !slices.Contains(plan.Slopes, c) {
			plan.Slopes, plan.Noise = append(plan.Slopes, c), append(plan.Noise, p.Noise[0])
		}
	}
	var all, observed, errors rows.Matrix
	blank := slices.Repeat([]float64{math.NaN()}, len(plan.Noise))
	for run := 0; !alone && run < p.Observed.Rows; run++ {
		all.Append(rows.Matrix(p.Coordinates).Row(run))
		observed.Append(blank)
		errors.Append(blank)
		for kind := range p.Observed.Cols {
			observed.Row(run)[kind], errors.Row(run)[kind] = p.Observed.at(run, kind), p.standardError(run, kind)
		}
	}
	planned := slices.Clone(blank)
	planned[0] = 0
	for _, c := range slopes {
		planned[1+slices.Index(plan.Slopes, c)] = 0
	}
	all.Extend(coordinates)
	for range coordinates.Rows {
		observed.Append(planned)
		errors.Append(blank)
	}
	if p.Counts != nil && !alone {
		plan.Counts = slices.Concat(p.Counts, slices.Repeat([]float64{1}, coordinates.Rows))
	}
	plan.Coordinates, plan.Observed, plan.Errors = cells(all), cells(observed), cells(errors)
	return plan
}

// Prior is the covariance of an output's observations at some points, before
// any is made, for a design to condition.
type Prior struct {
	Kernel *gp.Kernel
	// Points holds the warped coordinates of the planned runs, then of those made.
	Points gp.Points
	Slopes []int
	// Noise has a row a point and a column a kind of observation. It is +∞
	// where there is no such observation.
	Noise  rows.Matrix
	Jitter float64
}

// Prior returns the covariance of planned runs, which yield derivatives along
// slopes, and of the process's own.
func (p *Process) Prior(coordinates rows.Matrix, slopes, widths []int) (*Prior, error) {
	plan, post := p.plan(coordinates, slopes, false), new(posterior)
	if err := post.place(&plan.Runs, plan.Covariance, widths); err != nil {
		return nil, err
	}
	noise := rows.New(plan.Observed.Rows, plan.Observed.Cols)
	floats.AddConst(math.Inf(1), noise.Data)
	for i, stated := range post.stated {
		noise.Row(post.observations.Point(i))[post.observations.Kind(i)] = post.noise[i] + stated
	}
	order := slices.Concat(lists.UpTo(noise.Rows)[p.Observed.Rows:], lists.UpTo(p.Observed.Rows))
	return &Prior{post.kernel, post.observations.Points.Pick(order), plan.Slopes, noise.Pick(order), plan.Jitter}, nil
}
