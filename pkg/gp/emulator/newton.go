package emulator

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// Differences in deviance well below 1 mean nothing, so a descent stops early.
const (
	tolerance = 0.1
	maxSteps  = 50
	// Every start gets trialSteps steps, and then only the best goes on.
	trialSteps = 4
)

// descent is a damped Newton's method on the deviance.
type descent struct {
	at       []float64
	deviance float64
	// information is the curvature at the start of the last step.
	information linalg.Matrix
	converged   bool
}

// someBlocks returns two blocks, which are enough to tell starts apart.
func someBlocks(blocks []*Runs) []*Runs {
	return slices.Compact([]*Runs{blocks[0], blocks[len(blocks)/2]})
}

// fit returns the descent that ended lowest, from some starts or else the usual ones.
func (f *family) fit(ctx context.Context, r *Runs, starts [][]float64) (*descent, error) {
	blocks := r.blocks()
	trial := newLikelihood(f, someBlocks(blocks))
	if starts == nil {
		starts = trial.starts(ctx)
	}
	best := &descent{at: f.at(usualStarts[0]), deviance: math.Inf(1), converged: true}
	for _, at := range starts {
		d := &descent{at: at}
		if err := d.run(ctx, trial, trialSteps); err != nil {
			return nil, err
		}
		if d.deviance < best.deviance {
			best = d
		}
	}
	if len(blocks) > len(trial.blocks) {
		trial, best.converged = newLikelihood(f, blocks), false
	}
	return best, best.run(ctx, trial, maxSteps)
}

func (d *descent) run(ctx context.Context, l *likelihood, steps int) error {
	if d.converged {
		return nil
	}
	d.deviance = l.deviance(ctx, d.at)
	for ; steps > 0 && !d.converged && !math.IsInf(d.deviance, 1); steps-- {
		s, err := l.slope(ctx, d.at)
		if err != nil {
			return err
		}
		d.information = s.information
		d.step(ctx, l, s)
	}
	return ctx.Err()
}

// step moves along Newton's direction, as far as lowers the deviance.
func (d *descent) step(ctx context.Context, l *likelihood, s slope) {
	direction := l.direction(d.at, s)
	promised := -simd.Dot(direction, s.gradient)
	d.converged = true
	next := make([]float64, len(d.at))
	for length := 1.0; length*promised > tolerance && length > 1e-3; length /= 3 {
		for i, k := range l.hyperparameters {
			next[i] = min(max(d.at[i]+length*direction[i], k.lo), k.hi)
		}
		deviance := l.deviance(ctx, next)
		if gain := d.deviance - deviance; gain > 0 {
			d.at, d.deviance, d.converged = next, deviance, gain < tolerance
			return
		}
	}
}

// curvature adds that of the priors to the information.
func (f *family) curvature(at []float64, information linalg.Matrix) linalg.Matrix {
	const least = 1e-6
	h := linalg.New(len(at), len(at))
	linalg.Copy(h, information)
	for i, k := range f.hyperparameters {
		_, _, prior := k.prior(at[i])
		h.Set(i, i, h.At(i, i)*(1+1e-9)+prior+least)
	}
	return h
}

// direction returns Newton's step, with each hyperparameter damped so that it moves
// little further than its maxStep, and held if it presses against a bound.
func (f *family) direction(at []float64, s slope) []float64 {
	const held = 1e30
	h, direction := f.curvature(at, s.information), make([]float64, len(at))
	for i, k := range f.hyperparameters {
		g := s.gradient[i]
		direction[i] = -g
		h.Row(i)[i] += math.Abs(g) / k.maxStep
		if at[i] <= k.lo && g > 0 || at[i] >= k.hi && g < 0 {
			h.Set(i, i, held)
		}
	}
	if linalg.Cholesky(context.Background(), h) != nil {
		return make([]float64, len(at))
	}
	linalg.SolveVec(linalg.NoTrans, h, direction)
	linalg.SolveVec(linalg.Trans, h, direction)
	return direction
}

// effective returns how many hyperparameters the runs, and not the priors,
// decided: tr(H⁻¹·information).
func (f *family) effective(d *descent) float64 {
	if d.information.Rows == 0 {
		return 0
	}
	h := f.curvature(d.at, d.information)
	ctx := context.Background()
	if linalg.Cholesky(ctx, h) != nil || linalg.CholeskyInverse(ctx, h, h) != nil {
		return float64(len(f.hyperparameters))
	}
	return simd.Dot(h.Data, d.information.Data)
}
