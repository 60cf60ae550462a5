// Package flow is a normalising flow: a distribution on ℝᵈ that can be drawn
// from, has an exact density, and learns by gradient steps.
//
// A point is x = outer(layers(z)), with z drawn from the base, so
//
//	ln p(x) = ln base(z) − ln det dx/dz.
//
// The base is a [Mixture] of Gaussians, which [FitMixture] fits. The layers
// start as the identity, and a [Trainer] trains them. The outer map is a fixed
// shift and scale, which lets the layers work on values of about unit size.
//
// The arithmetic is float32 between the outer map and the base, and runs on
// all cores. No result depends on how many there are.
package flow

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Flow is a normalising flow. Any number of goroutines may use one, as long as
// none sets or trains it meanwhile. Its methods panic on a matrix whose width
// is not the flow's dimension.
type Flow struct {
	arch    Architecture
	layers  []layer
	weights []row // of all the layers, end to end
	outer   scaling
	plain   scaling // the identity, for z
	base    Mixture
	density *density // of the base
}

// New returns a standard normal distribution with layers yet to be trained.
// Its error is that of [Architecture.Validate].
func New(arch Architecture, seed int64) (*Flow, error) {
	if err := arch.Validate(); err != nil {
		return nil, err
	}
	layers, count := arch.layOut()
	f := &Flow{arch: arch, layers: layers, weights: make([]row, tiles(count)), plain: identityScaling(arch.Dim)}
	f.outer = f.plain
	stream := random.New(seed, "flow weights")
	for i := range layers {
		layers[i].initialise(simd32.Flat(f.weights), &stream)
	}
	return f, f.SetBase(Mixture{diagonalGaussian(1, f.plain.shift, f.plain.scale)})
}

// initialise draws the weights uniformly within ±1/√inputs. The output map
// stays zero, which makes the layer the identity.
func (l *layer) initialise(weights []float32, stream *random.Stream) {
	for i, m := range l.network[:len(l.network)-1] {
		draw := func() float32 { return float32((2*stream.Float64() - 1) / math.Sqrt(float64(max(m.in, 1)))) }
		for k, allowed := range l.connections(i) {
			if allowed {
				weights[k] = draw()
			}
		}
		for o := range m.out {
			m.bias(weights)[o] = draw()
		}
	}
}

// Architecture returns the flow's shape.
func (f *Flow) Architecture() Architecture { return f.arch }

// Clone returns a copy that later changes to f leave alone.
func (f *Flow) Clone() *Flow {
	clone := *f // all but the weights are replaced whole, never changed
	clone.weights = slices.Clone(f.weights)
	return &clone
}

// SetOuter replaces the outer map. The scales must be positive.
func (f *Flow) SetOuter(shift, scale []float64) error {
	var faults fault.List
	checkNumbers(&faults, "shift", shift, f.arch.Dim)
	checkNumbers(&faults, "scale", scale, f.arch.Dim)
	if slices.ContainsFunc(scale, func(v float64) bool { return v <= 0 }) {
		faults.Add("scale", "must be positive")
	}
	if faults == nil {
		f.outer = scaling{slices.Clone(shift), slices.Clone(scale)}
	}
	return faults.Err()
}

// Base returns the distribution of z.
func (f *Flow) Base() Mixture { return f.base.clone() }

// SetBase replaces the distribution of z.
func (f *Flow) SetBase(base Mixture) error {
	if err := base.validate(f.arch.Dim); err != nil {
		return err
	}
	f.base, f.density = base.clone(), newDensity(base)
	return nil
}

// Draw returns n draws of z from the base. It takes one number from source,
// and draw i depends on only that number and i.
func (f *Flow) Draw(n int, source rand.Source) rows.Matrix {
	return f.base.draw(n, int64(source.Uint64()))
}

// Push returns the point x for each row of z.
func (f *Flow) Push(z rows.Matrix) rows.Matrix {
	x := rows.New(z.Rows, f.arch.Dim)
	f.eachTile(z, f.plain, func(t *tile, i int) {
		f.push(t)
		f.outer.store(tileOf(x, i), t.values)
	})
	return x
}

// Latent returns the z that [Flow.Push] takes to each row of x.
func (f *Flow) Latent(x rows.Matrix) rows.Matrix {
	z := rows.New(x.Rows, f.arch.Dim)
	f.eachTile(x, f.outer, func(t *tile, i int) {
		f.pull(t)
		f.plain.store(tileOf(z, i), t.values)
	})
	return z
}

// LogDensity returns ln p for each row of x. It is −Inf for a point that is not
// finite, or so far out that float32 overflows.
func (f *Flow) LogDensity(x rows.Matrix) []float64 {
	logs, outerVolume := make([]float64, x.Rows), f.outerVolume()
	f.eachTile(x, f.outer, func(t *tile, i int) {
		f.pull(t)
		f.density.evaluate(t.base, t.values, &ones[0])
		for lane := range tileOf(x, i).Rows {
			v := float64(t.base.logDensity[0][lane]) - float64(t.volume[lane]) - outerVolume
			if !numeric.Finite(v) {
				v = math.Inf(-1)
			}
			logs[i*lanes+lane] = v
		}
	})
	return logs
}

// outerVolume is ln det of the outer map.
func (f *Flow) outerVolume() (sum float64) {
	for _, scale := range f.outer.scale {
		sum += math.Log(scale)
	}
	return sum
}

// eachTile loads every tile of m, undoing s, and calls body with its number.
func (f *Flow) eachTile(m rows.Matrix, s scaling, body func(t *tile, i int)) {
	const grain = 8 // tiles: enough work to be worth waking a core
	f.checkWidth(m)
	scratch := make([]*tile, parallel.Workers())
	parallel.Each(tiles(m.Rows), grain, func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker] = f.newTile(false)
		}
		for i := lo; i < hi; i++ {
			s.load(scratch[worker].values, tileOf(m, i))
			body(scratch[worker], i)
		}
	})
	for _, t := range scratch {
		if t != nil {
			densityScratches.Put(t.base)
		}
	}
}

func (f *Flow) checkWidth(m rows.Matrix) {
	if m.Rows > 0 && m.Cols != f.arch.Dim {
		panic(fmt.Sprintf("flow: %d columns for %d dimensions", m.Cols, f.arch.Dim))
	}
}

// checkNumbers records a fault unless there are n values, all finite.
func checkNumbers[T float32 | float64](faults *fault.List, field string, values []T, n int) {
	if len(values) != n {
		faults.Add(field, "has %d numbers, and needs %d", len(values), n)
	} else if slices.ContainsFunc(values, func(v T) bool { return !numeric.Finite(float64(v)) }) {
		faults.Add(field, "has a number that is not finite")
	}
}
