package linalg

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// diagonalise takes shifted QR steps until nothing is left beside the diagonal.
// T's norm is at least about 1, unless it is zero.
func (t *tridiagonal) diagonalise(ctx context.Context) error {
	const negligible = 0x1p-53 * 0x1p-53
	n := len(t.diagonal)
	simd.Mul(t.beside, t.beside, t.beside)
	t.pending.reset()
	for last, steps := n-1, 0; last > 0; {
		first := last
		for first > 0 && t.beside[first-1] > negligible {
			first--
		}
		if first == last {
			last--
			continue
		}
		if steps++; steps > 30*n {
			return ErrNoConvergence
		}
		cos, scale, sin := t.pending.extend(last - first)
		flip := qrStep(t.diagonal[first:last+1], t.beside[first:last], cos, scale, sin)
		t.pending.steps = append(t.pending.steps, step{first, last, flip})
		if len(t.pending.steps) == batchSteps {
			if err := t.pending.apply(ctx, t.basis); err != nil {
				return err
			}
		}
	}
	return t.pending.apply(ctx, t.basis)
}

// qrStep takes one step, with Wilkinson's shift σ, on the diagonal d and the
// squares e² beside it. Rotation i has the cosine cos[i]·√scale[i] and the sine
// √sin[i]. If flip is true, the last row must change sign as well.
//
// The usual recurrence waits for a square root and a division in every row.
// This is Pal, Walker and Kahan's (Parlett, section 8.15) with its denominators
// multiplied out, so that a row waits only for
//
//	Pᵢ₊₁ = (dᵢ₊₁ − σ)·Pᵢ − eᵢ²·Pᵢ₋₁,   Nᵢ = Pᵢ² + eᵢ²·Nᵢ₋₁,
//
// from which cos² = Pᵢ²/Nᵢ, sin² = eᵢ²·Nᵢ₋₁/Nᵢ and γᵢ₊₁ = Pᵢ₊₁·Pᵢ/Nᵢ. The
// conversions stop a compiler from fusing operations on some processors only.
func qrStep(d, e2, cos, scale, sin []float64) (flip bool) {
	last := len(e2)
	d, cos, scale, sin = d[:last+1], cos[:last], scale[:last], sin[:last]
	gap := (d[last-1] - d[last]) / 2
	shift := d[last] - e2[last-1]/(gap+math.Copysign(math.Sqrt(float64(gap*gap)+e2[last-1]), gap))

	p, before, norm, inverse := d[0]-shift, 1.0, 1.0, 1.0
	gamma, sin2 := p, 0.0
	for i, e := range e2 {
		carried := float64(e * norm)
		norm = float64(p*p) + carried
		if i > 0 {
			e2[i-1] = sin2 * (norm * inverse)
		}
		inverse = 1 / norm
		sin2 = carried * inverse
		cos[i], scale[i], sin[i] = p, inverse, sin2

		p, before = float64((d[i+1]-shift)*p)-float64(e*before), p
		next := float64(p * before * inverse)
		d[i], gamma = gamma+(d[i+1]-next), next
		if norm < 0x1p-400 || norm > 0x1p400 {
			by := 0x1p200
			if norm > 1 {
				by = 0x1p-200
			}
			p, before, norm, inverse = p*by, before*by, norm*(by*by), inverse/(by*by)
		}
	}
	d[last], e2[last-1] = gamma+shift, sin2*(p*p*inverse)
	return p < 0
}

// Rotations are kept for batchSteps steps, and then applied to bands of
// batchCols columns, so that a band is fetched once for all of them.
const batchSteps, batchCols = 32, 32

// rotations holds the results of [qrStep], end to end.
type rotations struct {
	steps           []step
	cos, scale, sin []float64
}

// step is the range of rows that one QR step turned.
type step struct {
	first, last int
	flip        bool
}

func (r *rotations) reset() {
	r.steps, r.cos, r.scale, r.sin = r.steps[:0], r.cos[:0], r.scale[:0], r.sin[:0]
}

// extend makes room for count more rotations.
func (r *rotations) extend(count int) (cos, scale, sin []float64) {
	at := len(r.cos)
	grow := func(x []float64) []float64 { return slices.Grow(x, count)[:at+count] }
	r.cos, r.scale, r.sin = grow(r.cos), grow(r.scale), grow(r.sin)
	return r.cos[at:], r.scale[at:], r.sin[at:]
}

// apply turns the rows of basis, if there is one, and forgets the rotations.
func (r *rotations) apply(ctx context.Context, basis Matrix) error {
	defer r.reset()
	if basis.Rows == 0 {
		return ctx.Err()
	}
	simd.Sqrt(r.sin, r.sin)
	simd.Sqrt(r.scale, r.scale)
	simd.Mul(r.cos, r.cos, r.scale)
	cols := roundUp(basis.Cols, 8) // whole vectors, for which the rows have room
	if len(r.cos)*cols >= parallelWork/4 {
		return r.share(ctx, basis, cols)
	}
	for left := 0; left < cols; left += batchCols {
		r.turn(basis, left, min(left+batchCols, cols))
	}
	return ctx.Err()
}

func (r *rotations) share(ctx context.Context, basis Matrix, cols int) error {
	return parallel.For(ctx, cols, batchCols, func(_, left, right int) { r.turn(basis, left, right) })
}

func (r *rotations) turn(basis Matrix, left, right int) {
	at := 0
	for _, s := range r.steps {
		band, count := basis.Slice(s.first, s.last+1, left, right), s.last-s.first
		rotate(&band, r.cos[at:at+count], r.sin[at:at+count])
		if s.flip {
			simd.Scale(band.Row(count), -1, band.Row(count))
		}
		at += count
	}
}
