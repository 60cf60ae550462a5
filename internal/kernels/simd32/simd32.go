// Package simd32 holds the float32 vector kernels of the normalising flow.
//
// Data is feature-major: a [Row] is one feature of [Lanes] points, so every
// formula runs on whole vectors and no kernel has a ragged end. Each kernel
// exists for AVX-512, for AVX2 and in plain Go, and [isa.Best] picks one. The
// two vector forms give the same bits; plain Go differs by rounding.
//
// The formulas that work lane by lane are written once, in gen, which makes
// all three forms of them.
package simd32

import (
	"unsafe"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

//go:generate go run ./gen -out kernels_amd64.s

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
	switch isa.Best {
	case isa.AVX512:
		productAVX512(p, outputs)
	case isa.AVX2:
		productAVX2(p, outputs)
	default:
		productGo(p, outputs)
	}
}

func covers[T any](optional []T, n int) bool { return optional == nil || len(optional) >= n }

func productGo(p *Product, outputs int) {
	for o := range outputs {
		var sum Row
		if p.Bias != nil {
			sum = Filled(p.Bias[o])
		}
		weight, i := func(i int) float32 { return p.Weights[o*p.OutStride+i*p.InStride] }, 0
		for ; i+4 <= len(p.In); i += 4 { // four at a time, to spare loads and stores of the sum
			in, a, b, c, d := (*[4]Row)(p.In[i:]), weight(i), weight(i+1), weight(i+2), weight(i+3)
			for lane := range sum {
				sum[lane] += a*in[0][lane] + b*in[1][lane] + c*in[2][lane] + d*in[3][lane]
			}
		}
		for ; i < len(p.In); i++ {
			a := weight(i)
			for lane, x := range &p.In[i] {
				sum[lane] += a * x
			}
		}
		for lane, v := range &sum {
			if p.Gate != nil {
				v = ifLess(0, p.Gate[o][lane], v, 0)
			}
			if p.Add != nil {
				v += p.Add[o][lane]
			}
			if p.Out != nil {
				p.Out[o][lane] = v
			}
			if p.Rectified != nil {
				p.Rectified[o][lane] = larger(0, v)
			}
		}
	}
}

// AddDots adds the dot product of a[i] and b[j] to dst[i·stride + j], for all
// i and j. It is quickest when both counts are multiples of four.
func AddDots(dst []float32, stride int, a, b []Row) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	_ = dst[(len(a)-1)*stride+len(b)-1]
	switch isa.Best {
	case isa.AVX512:
		addDotsAVX512(dst, stride, a, b)
	case isa.AVX2:
		addDotsAVX2(dst, stride, a, b)
	default:
		addDotsGo(dst, stride, a, b)
	}
}

func addDotsGo(dst []float32, stride int, a, b []Row) {
	for i := range a {
		for j := range b {
			x, y := &a[i], &b[j]
			var p, q, r, s float32
			for lane := 0; lane <= Lanes-4; lane += 4 {
				p, q = p+x[lane]*y[lane], q+x[lane+1]*y[lane+1]
				r, s = r+x[lane+2]*y[lane+2], s+x[lane+3]*y[lane+3]
			}
			dst[i*stride+j] += p + q + r + s
		}
	}
}
