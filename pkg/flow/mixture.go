package flow

import (
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Mixture is a mixture of Gaussians.
type Mixture []Component

// MaxComponents is the most that a [Mixture] may have.
const MaxComponents = 1024

func (m Mixture) dim() int { return len(m[0].Mean) }

func (m Mixture) weights() []float64 {
	weights := make([]float64, len(m))
	for k, c := range m {
		weights[k] = c.Weight
	}
	return weights
}

func (m Mixture) clone() Mixture {
	clone := make(Mixture, len(m))
	for k, c := range m {
		clone[k] = c.clone()
	}
	return clone
}

func (m Mixture) validate(dim int) error {
	if len(m) == 0 || len(m) > MaxComponents {
		return fault.New("", "must have from 1 to %d components, not %d", MaxComponents, len(m))
	}
	var faults fault.List
	for k, c := range m {
		faults.Nest(fault.Index("", k), c.validate(dim))
	}
	if faults == nil && !numeric.Finite(simd.Sum(m.weights())) {
		faults.Add("", "has weights too large to add up")
	}
	return faults.Err()
}

// draw gives each block of rows a random stream of its own.
func (m Mixture) draw(n int, seed int64) rows.Matrix {
	const block = 2048
	z, components := rows.New(n, m.dim()), choose.NewPicker(m.weights())
	parallel.Each(n, block, func(_, lo, hi int) {
		stream := random.New(seed, "base", lo)
		normal, noise := rand.New(&stream), make([]float64, m.dim())
		for i := lo; i < hi; i++ {
			c := &m[components.Pick(stream.Float64())]
			for j := range noise {
				noise[j] = normal.NormFloat64()
			}
			c.place(z.Row(i), noise)
		}
	})
	return z
}

// Responsibilities returns, for each row of x, the share of the mixture's
// density there that each component gives.
func (m Mixture) Responsibilities(x rows.Matrix) rows.Matrix {
	shares, same := rows.New(x.Rows, len(m)), identityScaling(len(m))
	m.share(x, func(i int, tile []row) { same.store(tileOf(shares, i), tile) })
	return shares
}

// Claim is a component's responsibility for one row.
type Claim struct {
	Row   int32
	Share float32
}

// Claims returns, for each component, the [Mixture.Responsibilities] that are
// above least, in the order of the rows. Most are far below, so this is much quicker.
func (m Mixture) Claims(x rows.Matrix, least float32) [][]Claim {
	byTile, ends := make([][]Claim, tiles(x.Rows)), make([]int, tiles(x.Rows)*len(m))
	m.share(x, func(i int, tile []row) {
		found, n, points := make([]Claim, 0, 5*lanes), 0, tileOf(x, i).Rows
		for k := range tile {
			found = slices.Grow(found[:n], lanes)[:n+lanes]
			for lane, share := range tile[k][:points] {
				found[n] = Claim{int32(i*lanes + lane), share}
				step := 0 // no branch, which could not be predicted
				if share > least {
					step = 1
				}
				n += step
			}
			ends[i*len(m)+k] = n
		}
		byTile[i] = found[:n]
	})
	count := 0
	for _, found := range byTile {
		count += len(found)
	}
	claims, all, starts := make([][]Claim, len(m)), make([]Claim, 0, count), make([]int, len(byTile))
	for k := range claims {
		first := len(all)
		for i, found := range byTile {
			end := ends[i*len(m)+k]
			all, starts[i] = append(all, found[starts[i]:end]...), end
		}
		claims[k] = slices.Clip(all[first:])
	}
	return claims
}

// share calls use with the responsibilities for each tile of x, a row for each component.
func (m Mixture) share(x rows.Matrix, use func(i int, shares []row)) {
	f := bare(m)
	f.eachTile(x, f.plain, func(t *tile, i int) {
		f.density.evaluate(t.base, t.values, &ones[0])
		use(i, t.base.shares)
	})
}

// Flow returns the mixture as a flow with no layers.
func (m Mixture) Flow() (*Flow, error) {
	if len(m) == 0 {
		return nil, m.validate(0)
	}
	f, err := New(Architecture{Dim: m.dim(), Masks: Coupling, Hidden: 4}, 0)
	if err != nil {
		return nil, err
	}
	return f, f.SetBase(m)
}

// bare is Flow for a mixture that is known to be valid, which it shares.
func bare(m Mixture) *Flow {
	plain := identityScaling(m.dim())
	return &Flow{arch: Architecture{Dim: m.dim()}, outer: plain, plain: plain, base: m, density: newDensity(m)}
}
