// Package simd32 holds the float32 vector kernels of the normalising flow.
//
// Data is feature-major: a [Row] is one feature of [Lanes] points, so every
// formula runs on whole vectors and no kernel has a ragged end. The kernels are
// generated from ../gen, and give the same bits on every processor.
package simd32

import "unsafe"

// Flat views rows as one run of numbers.
func Flat(rows []Row) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*Lanes)
}

// Filled returns a row with v in every lane.
func Filled(v float32) (r Row) {
	for lane := range r {
		r[lane] = v
	}
	return r
}

// Sum adds up the lanes.
func (r *Row) Sum() float64 {
	var a, b, c, d float32 // four chains hide the latency of addition
	for lane := 0; lane <= Lanes-4; lane += 4 {
		a, b, c, d = a+r[lane], b+r[lane+1], c+r[lane+2], d+r[lane+3]
	}
	return float64(a) + float64(b) + float64(c) + float64(d)
}

// Run computes the product.
func (p *Product) Run() {
	outputs := max(len(p.Out), len(p.Rectified))
	if outputs == 0 {
		return
	}
	if len(p.In) > 0 {
		_ = p.Weights[(outputs-1)*p.OutStride+(len(p.In)-1)*p.InStride]
	}
	if !covers(p.Bias, outputs) || !covers(p.Gate, outputs) || !covers(p.Add, outputs) ||
		!covers(p.Out, outputs) || !covers(p.Rectified, outputs) {
		panic("simd32: the operands of a product differ in length")
	}
	product(p, outputs)
}

func covers[T any](optional []T, n int) bool { return optional == nil || len(optional) >= n }

// AddDots adds the dot product of a[i] and b[j] to dst[i·stride + j], for all
// i and j. It is quickest when both counts are multiples of four.
func AddDots(dst []float32, stride int, a, b []Row) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	_ = dst[(len(a)-1)*stride+len(b)-1]
	addDots(dst, stride, a, b)
}
