package flow

import "github.com/gamut-sim/gamut/internal/kernels/simd32"

// row is one feature of a tile of points, and lanes is the size of a tile.
type row = simd32.Row

const lanes = simd32.Lanes

var ones = []row{simd32.Filled(1)}

// linear locates an affine map in a vector of weights, or of their
// derivatives: a row-major matrix with a row for each output, then the biases.
type linear struct{ in, out, start int }

func (m linear) matrix(weights []float32) []float32 { return weights[m.start:][:m.out*m.in] }
func (m linear) bias(weights []float32) []float32   { return weights[m.start+m.out*m.in:][:m.out] }

// apply runs p with the map's weights, from the output numbered first.
func (m linear) apply(weights []float32, first int, p *simd32.Product) {
	p.Weights, p.OutStride, p.InStride = m.matrix(weights)[first*m.in:], m.in, 1
	p.Bias = m.bias(weights)[first:]
	p.Run()
}

// differentiate takes derivatives by the outputs from first on, in p.In. It
// adds those by the weights to grad, and runs p to give those by the inputs.
func (m linear) differentiate(weights, grad []float32, first int, inputs []row, p *simd32.Product) {
	simd32.AddDots(m.matrix(grad)[first*m.in:], m.in, p.In, inputs)
	simd32.AddDots(m.bias(grad)[first:], 0, ones, p.In)
	p.Weights, p.OutStride, p.InStride = m.matrix(weights)[first*m.in:], 1, m.in
	p.Run()
}

// network is a residual network: the input map, two maps for each block, and
// the output map.
//
//	h = input(u);  h += second(relu(first(relu(h)))) for each block;  output(h)
type network []linear

func (n network) inputs() int { return n[0].in }
func (n network) width() int  { return n[0].out }

// activations holds, for each map of a network but the first, its input.
type activations [][]row

// run computes the outputs from first on, as many as out holds.
func (n network) run(weights []float32, in []row, a activations, first int, out []row) {
	last := len(n) - 1
	h := a[last]
	rectified := func(i int) []row {
		if i == last {
			return nil // the output map reads h itself
		}
		return a[i]
	}
	n[0].apply(weights, 0, &simd32.Product{In: in, Out: h, Rectified: rectified(1)})
	for i := 1; i < last; i += 2 {
		n[i].apply(weights, 0, &simd32.Product{In: a[i], Rectified: a[i+1]})
		n[i+1].apply(weights, 0, &simd32.Product{In: a[i+1], Add: h, Out: h, Rectified: rectified(i + 2)})
	}
	n[last].apply(weights, first, &simd32.Product{In: h, Out: out})
}

// differentiate takes derivatives by the outputs from first on, and adds those
// by the weights to grad and those by the inputs to inGrad. scratch is twice
// the network's width.
func (n network) differentiate(weights, grad []float32, in []row, a activations, first int, outGrad, inGrad, scratch []row) {
	last := len(n) - 1
	byH, byInner := scratch[:n.width()], scratch[n.width():]
	n[last].differentiate(weights, grad, first, a[last], &simd32.Product{In: outGrad, Out: byH})
	for i := last - 2; i > 0; i -= 2 {
		n[i+1].differentiate(weights, grad, 0, a[i+1], &simd32.Product{In: byH, Gate: a[i+1], Out: byInner})
		n[i].differentiate(weights, grad, 0, a[i], &simd32.Product{In: byInner, Gate: a[i], Add: byH, Out: byH})
	}
	n[0].differentiate(weights, grad, 0, in, &simd32.Product{In: byH, Add: inGrad, Out: inGrad})
}
