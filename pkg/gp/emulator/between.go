package emulator

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/gp/local"
)

// Between is the variance that many runs cannot test when they lie on a grid or
// in clusters, where each is far easier to predict than a point between them.
type Between struct {
	Variance float64 `json:"variance"`
	// Distance is how far from the nearest run it is reached, in the local kernel's lengths.
	Distance float64 `json:"distance"`
}

func (b Between) at(distance float64) float64 {
	if distance >= b.Distance {
		return b.Variance
	}
	return b.Variance * square(square(distance/b.Distance))
}

// testBetween sets the [Between] of a large fit, from an exact process with some
// covariance on a part of the runs, which can leave out whole levels and clusters.
func (s *Search) testBetween(ctx context.Context, fit *Fit, c Covariance, m *manyRuns) error {
	// More levels than mostLevels are as good as a continuum.
	const mostLevels, leastShare = 32, 1.0 / 16
	sample := s.outputs[fit.Trial.Output].runs[fit.Trial.Form]
	_, gridded := s.inputs.continuous()
	gridded = slices.DeleteFunc(gridded, func(c int) bool { return sample.levels(c) == nil || len(sample.levels(c)) > mostLevels })
	r := m.centres(mostExact/2).compacted(false, s.spacing)
	if len(gridded) == 0 && !r.clustered() {
		return nil
	}
	exact, post := Fit{}, new(posterior)
	if err := post.conditionWithJitter(ctx, r, c, s.widths, func() error { return s.validate(ctx, &exact, r, post, gridded) }); err != nil || len(exact.HeldOut) == 0 {
		return err
	}
	// What the part misses at its own nodes is mended by the other runs, but a share may lie between the levels.
	_, atNodes := r.leftOutError(exact)
	_, tested := m.tested.leftOutError(*fit)
	between := exact.OffGrid.SquaredError
	variance := max(between-atNodes*atNodes, leastShare*(between-tested*tested), 0)
	if r.clustered() {
		variance = max(variance, exact.HeldOut.meanSquare()-fit.HeldOut.meanSquare())
	}
	p, err := m.predictor(ctx, s, *fit)
	if err != nil {
		return err
	}
	near, err := p.local.Predict(ctx, local.Query{At: p.Warp(s.probes), Neighbours: 1})
	if err != nil {
		return err
	}
	var distances []float64
	for _, own := range near {
		distances = append(distances, own.Distance)
	}
	fit.Local.Between = Between{variance, choose.Ranked(distances, len(distances)/10)}
	return nil
}

func (held heldOut) meanSquare() float64 {
	squares := make([]float64, len(held))
	for i, h := range held {
		squares[i] = square(h.Residual)
	}
	return stat.Mean(squares, held.weights())
}
