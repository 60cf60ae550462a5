package sampler

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Pool holds the probits of every run so far, as draws from the mixture
//
//	q̄ = Σ nₜ·qₜ / Σ nₜ
//
// of the proposals qₜ that gave nₜ of them (Cornuet, Marin, Mira and Robert 2012).
// A run's weight p/q̄ stays tame if any one proposal covers it well.
//
// The zero value is empty. The fields are exported so that a checkpoint can hold
// them, and are only to be read.
type Pool struct {
	Probits rows.Matrix
	// Sources and Counts describe the batches, in order.
	Sources []Source
	Counts  []int
	// LogSums holds each run's ln Σ nₜ·qₜ/p, as of the last [Pool.Update].
	LogSums []float64
}

// Len returns the number of runs.
func (p *Pool) Len() int { return p.Probits.Rows }

// Add adds runs that were drawn from a source. Those that failed belong here too.
func (p *Pool) Add(probits rows.Matrix, from Source) {
	if probits.Rows > 0 {
		p.Probits.Extend(probits)
		p.Sources, p.Counts = append(p.Sources, from), append(p.Counts, probits.Rows)
	}
}

// Update evaluates the proposals of new batches on every run, and every proposal on
// those batches. [Pool.LogWeights] does so too; call this to do it beside other work.
func (p *Pool) Update() {
	const oldGrain, newGrain = 512, 128
	runs, sources := len(p.LogSums), 0
	if runs == p.Len() {
		return
	}
	for counted := 0; counted < runs; sources++ {
		counted += p.Counts[sources]
	}
	p.LogSums = append(p.LogSums, slices.Repeat([]float64{-math.MaxFloat64}, p.Len()-runs)...)
	parallel.Do(func() {
		parallel.Each(p.Len()-runs, newGrain, func(_, lo, hi int) { p.include(runs+lo, runs+hi, 0) })
	}, func() {
		parallel.Each(runs, oldGrain, func(_, lo, hi int) { p.include(lo, hi, sources) })
	})
}

// include adds the terms of the sources from first on to the sums of some runs.
func (p *Pool) include(lo, hi, first int) {
	logSums, probits, counts := p.LogSums[lo:hi], p.Probits.Slice(lo, hi), p.Counts[first:]
	logPrior := LogDensity(nil, probits)
	for t, source := range p.Sources[first:] {
		terms := LogDensity(source.Proposal, probits)
		simd.Sub(terms, terms, logPrior)
		simd.AddConst(terms, math.Log(float64(counts[t])/max(source.Feasible, 1e-300)), terms)
		for i, term := range terms {
			logSums[i], terms[i] = max(logSums[i], term), -math.Abs(logSums[i]-term)
		}
		simd.Exp(terms, terms)
		simd.Log1p(terms, terms)
		simd.Add(logSums, logSums, terms)
	}
}

// Adopt adds runs whose proposal is not known, as draws from a fit to them.
func (p *Pool) Adopt(ctx context.Context, probits rows.Matrix) error {
	if probits.Rows == 0 {
		return nil
	}
	fitted, err := FitFlow(ctx, probits, nil, FitOptions{})
	if err == nil {
		p.Add(probits, Source{fitted, 1})
	}
	return err
}

// LogWeights returns ln p − ln q̄ for each run. The mean of exp(weight)·g
// estimates the integral of p·g over the feasible points.
func (p *Pool) LogWeights() []float64 {
	p.Update()
	logs, logCount := make([]float64, p.Len()), math.Log(float64(p.Len()))
	for i, sum := range p.LogSums {
		logs[i] = logCount - sum
	}
	return logs
}

// Forget drops the oldest batches once the pool holds over twice the given number
// of runs, and keeps at least that many. It returns how many runs went.
func (p *Pool) Forget(keep int) (dropped int) {
	if p.Len() <= 2*keep {
		return 0
	}
	first := 0
	for ; p.Len()-dropped-p.Counts[first] >= keep; first++ {
		dropped += p.Counts[first]
	}
	if dropped > 0 {
		p.Probits, p.Sources, p.Counts = p.Probits.Slice(dropped, p.Len()).Clone(), slices.Clone(p.Sources[first:]), p.Counts[first:]
		p.LogSums = nil
	}
	return dropped
}
