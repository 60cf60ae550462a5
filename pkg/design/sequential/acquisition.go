package sequential

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// acquisition scores points by how much a run there would serve the goal. The
// scores are logarithms, so that they still order points far from any promise.
type acquisition struct {
	goal   *Goal
	latent *emulator.Latent
	// reference is the loss to improve on, or a boundary's threshold.
	reference float64
	// risk, if not nil, gives the chance that a run fails.
	risk func(rows.Matrix) ([]float64, error)
}

// acquire conditions on the runs, and on planned points as if each gave its
// predicted mean: the kriging believer of Ginsbourger, Le Riche and Carraro.
// It also returns the points so far, the most promising first.
func (d *Design) acquire(ctx context.Context, planned rows.Matrix) (a *acquisition, ranked rows.Matrix, err error) {
	unknown := d.state.Runs.unanswered()
	unknown.Extend(planned)
	a = &acquisition{goal: d.Goal}
	if a.latent, err = d.fit.Latent(ctx, d.subject(), unknown); err != nil {
		return nil, ranked, err
	}
	known := d.state.Runs.Points.Pick(d.state.Runs.answered())
	known.Extend(planned)
	losses, _, err := a.latent.At(ctx, known)
	if err != nil {
		return nil, ranked, err
	}
	a.reference = a.latent.Standardise(d.Goal.Threshold)
	for i, mean := range losses {
		losses[i] = d.Goal.Loss(mean, a.reference)
	}
	order := make([]int, len(losses))
	if floats.ArgsortStable(losses, order); d.Goal.Aim != Boundary {
		a.reference = losses[0]
	}
	return a, known.Pick(order), nil
}

// score is the expected improvement of the latent value for an optimum, and
// for a boundary the expected depth by which its side is misjudged. Both are
// s·h(z), with s the scale and z the standardised gain or, for a boundary,
// minus the distance. With noise σ, a run removes only 1 − σ/√(s² + σ²) of s
// (Huang, Allen, Notz and Zeng).
func (a *acquisition) score(ctx context.Context, points rows.Matrix) ([]float64, error) {
	scores, scales, err := a.latent.At(ctx, points)
	if err != nil {
		return nil, err
	}
	noise := a.latent.Noise()
	for i, mean := range scores {
		s, gain := scales[i], -a.goal.Loss(mean, a.reference)
		if a.goal.Aim != Boundary {
			gain += a.reference
		} else if math.IsInf(gain, 0) {
			gain = 0
		}
		total := math.Hypot(s, noise)
		scores[i] = math.Log(s*s*s/(total*(total+noise))) + logImprovement(gain/s)
	}
	if a.risk == nil {
		return scores, nil
	}
	risks, err := a.risk(points)
	for i, risk := range risks {
		// Beyond a failure the emulator may promise any gain, which no mere factor would outweigh.
		if risk > acceptableRisk {
			scores[i] = -1e100 * risk
		}
	}
	return scores, err
}

// logImprovement is ln h(z), where h(z) = φ(z) + z·Φ(z) is the mean of
// max(z + N(0, 1), 0). Far below zero, where that cancels, h(z) → φ(z)/z².
func logImprovement(z float64) float64 {
	normal := distuv.UnitNormal
	if z < -20 {
		return normal.LogProb(z) - 2*math.Log(-z)
	}
	return math.Log(normal.Prob(z) + z*normal.CDF(z))
}
