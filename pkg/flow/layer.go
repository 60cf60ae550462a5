package flow

import (
	"iter"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
)

// affineParams is how many of a coordinate's parameters are its shift and raw
// scale. The knots of its spline follow them.
const affineParams = len(simd32.Affine{})

// layer maps u, on the side of the base, to x. It moves a coordinate by
//
//	x = shift + scale·spline(u)
//
// with parameters that a network computes from other coordinates of u. It
// reads and writes the coordinates in an order of its own, which does the work
// of a permutation between layers.
type layer struct {
	order      []int
	kept       int  // the first of the order, which do not move
	sequential bool // each coordinate's parameters depend on those before it
	stride     int  // parameters for each moved coordinate
	network    network
}

func (l *layer) moved() int      { return len(l.order) - l.kept }
func (l *layer) hasSpline() bool { return l.stride > affineParams }

// connected reports whether map i of the network may carry its input in to its
// output out. In a sequential layer each unit has a rank, the last coordinate
// that it may depend on (Germain and others 2015).
func (l *layer) connected(i, in, out int) bool {
	rank := func(unit int) int { return unit * (len(l.order) - 1) / l.network.width() }
	switch {
	case !l.sequential:
		return true
	case i == 0:
		return in <= rank(out)
	case i == len(l.network)-1:
		return rank(in) < out/l.stride
	}
	return rank(in) <= rank(out)
}

// connections yields, for each matrix entry of map i, its place in the vector
// of weights and whether the masks allow it.
func (l *layer) connections(i int) iter.Seq2[int, bool] {
	m := l.network[i]
	return func(yield func(int, bool) bool) {
		for k := range m.out * m.in {
			if !yield(m.start+k, l.connected(i, k%m.in, k/m.in)) {
				return
			}
		}
	}
}

// record is what a pass through a layer leaves for its derivatives.
type record struct {
	u           []row // in the layer's order
	activations activations
	params      []row
	bins        []simd32.Bin
	splined     []row // spline(u), for each moved coordinate
}

// paramsOf splits the rows of one moved coordinate's parameters.
func (l *layer) paramsOf(params []row, i int) (affine *simd32.Affine, knots []row) {
	own := params[i*l.stride:][:l.stride]
	return (*simd32.Affine)(own), own[affineParams:]
}

// affineInput returns the row to which coordinate i's affine map applies.
func (l *layer) affineInput(r *record, i int) *row {
	if l.hasSpline() {
		return &r.splined[i]
	}
	return &r.u[l.kept+i]
}

// gather copies rows into the layer's order, and scatter copies them back.
func (l *layer) gather(ordered, rows []row) {
	for i, j := range l.order {
		ordered[i] = rows[j]
	}
}

func (l *layer) scatter(rows, ordered []row) {
	for i, j := range l.order {
		rows[j] = ordered[i]
	}
}

// stage is how many coordinates the inverse solves with one run of the network.
func (l *layer) stage() int {
	if l.sequential {
		return 1
	}
	return l.moved()
}

// condition computes the parameters of the moved coordinates from lo up to hi.
func (l *layer) condition(weights []float32, r *record, lo, hi int) {
	l.network.run(weights, r.u[:l.network.inputs()], r.activations, lo*l.stride, r.params[lo*l.stride:hi*l.stride])
}

// push takes the tile's values from u to x, and adds ln det dx/du to its volume.
func (l *layer) push(weights []float32, t *tile, r *record) {
	l.gather(r.u, t.values)
	l.condition(weights, r, 0, l.moved())
	for i, j := range l.order[l.kept:] {
		affine, knots := l.paramsOf(r.params, i)
		if u := &r.u[l.kept+i]; l.hasSpline() {
			simd32.FindBinOfU(&r.bins[i], knots, t.sizes, u)
			simd32.SplinePush(&r.splined[i], t.volume, &r.bins[i], u)
		}
		simd32.AffinePush(&t.values[j], t.volume, affine, l.affineInput(r, i))
	}
}

// pull inverts push, and adds the same to the volume.
func (l *layer) pull(weights []float32, t *tile, r *record) {
	l.gather(r.u, t.values) // the masks hide the rows that still hold x
	for i, j := range l.order[l.kept:] {
		if i%l.stage() == 0 {
			l.condition(weights, r, i, i+l.stage())
		}
		affine, knots := l.paramsOf(r.params, i)
		simd32.AffinePull(l.affineInput(r, i), t.volume, affine, &t.values[j])
		if l.hasSpline() {
			simd32.FindBinOfX(&r.bins[i], knots, t.sizes, &r.splined[i])
			simd32.SplinePull(&r.u[l.kept+i], t.volume, &r.bins[i], &r.splined[i])
		}
		t.values[j] = r.u[l.kept+i]
	}
}

// differentiateCondition carries the derivatives by the parameters of the
// coordinates from lo up to hi back to the weights and to u.
func (l *layer) differentiateCondition(weights, grad []float32, b *backward, r *record, lo, hi int) {
	inputs := l.network.inputs()
	l.network.differentiate(weights, grad, r.u[:inputs], r.activations,
		lo*l.stride, b.params[lo*l.stride:hi*l.stride], b.ordered[:inputs], b.hidden)
}

// differentiatePush turns b.values from derivatives by x into those by u, and
// adds the derivatives by the weights to grad.
func (l *layer) differentiatePush(weights, grad []float32, b *backward, r *record) {
	l.gather(b.ordered, b.values)
	for i := range l.moved() {
		affine, knots := l.paramsOf(r.params, i)
		byAffine, byKnots := l.paramsOf(b.params, i)
		g := &b.ordered[l.kept+i]
		simd32.AffinePushGrad(g, byAffine, affine, l.affineInput(r, i), b.volume)
		if l.hasSpline() {
			simd32.SplinePushGrad(g, b.bin, &r.bins[i], &r.u[l.kept+i], b.volume)
			simd32.KnotsGrad(byKnots, knots, b.bin, &r.bins[i])
		}
	}
	l.differentiateCondition(weights, grad, b, r, 0, l.moved())
	l.scatter(b.values, b.ordered)
}

// differentiatePull turns b.values from derivatives by u into those by x, and
// adds the derivatives by the weights to grad. The last run of the network
// serves every stage, since a stage reads only units that were final by then.
func (l *layer) differentiatePull(weights, grad []float32, b *backward, r *record) {
	l.gather(b.ordered, b.values)
	for i := l.moved() - 1; i >= 0; i-- {
		affine, knots := l.paramsOf(r.params, i)
		byAffine, byKnots := l.paramsOf(b.params, i)
		g := &b.ordered[l.kept+i]
		if l.hasSpline() {
			simd32.SplinePullGrad(g, b.bin, &r.bins[i], &r.u[l.kept+i], b.volume)
			simd32.KnotsGrad(byKnots, knots, b.bin, &r.bins[i])
		}
		simd32.AffinePullGrad(g, byAffine, affine, l.affineInput(r, i), b.volume)
		if i%l.stage() == 0 {
			l.differentiateCondition(weights, grad, b, r, i, i+l.stage())
		}
	}
	l.scatter(b.values, b.ordered)
}
