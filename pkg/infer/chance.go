package infer

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// chance is the probability of an event as a function of a point, by Bayes's rule
// from the densities of the points with it and without. The zero value is 1 everywhere.
type chance struct {
	frame        gaussian
	hits, misses *flow.Flow
	logOdds      float64
}

func fitChance(ctx context.Context, hits, misses rows.Matrix) (c chance, err error) {
	const leastMisses = 3
	if misses.Rows < leastMisses {
		return c, nil
	}
	all := hits.Clone()
	all.Extend(misses)
	c.frame, c.logOdds = fitGaussian(all, nil), math.Log(float64(hits.Rows)/float64(misses.Rows))
	if c.hits, err = sampler.FitFlow(ctx, c.frame.whiten(hits), nil, sampler.FitOptions{}); err == nil {
		c.misses, err = sampler.FitFlow(ctx, c.frame.whiten(misses), nil, sampler.FitOptions{})
	}
	return c, err
}

// logs returns the logarithm of the chance at each point.
func (c chance) logs(points rows.Matrix) []float64 {
	if c.hits == nil {
		return make([]float64, points.Rows)
	}
	white := c.frame.whiten(points)
	logs := c.hits.LogDensity(white)
	floats.Sub(logs, c.misses.LogDensity(white))
	for i, ratio := range logs {
		logs[i] = -math.Log1p(math.Exp(-c.logOdds - ratio))
	}
	return logs
}
