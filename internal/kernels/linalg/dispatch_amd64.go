package linalg

import "github.com/gamut-sim/gamut/internal/kernels/isa"

func (s *strided) first() *float64 { return &s.data[s.at] }

func first(x []float64) *float64 {
	if x == nil {
		return nil
	}
	return &x[0]
}

func (s *strip) multiply(alpha, beta float64) {
	switch isa.Best {
	case isa.AVX512:
		multiplyAVX512(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth, alpha, beta)
	case isa.AVX2:
		multiplyAVX2(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth, alpha, beta)
	default:
		s.multiplyGo(alpha, beta)
	}
}

func (s *strip) substitute() {
	switch isa.Best {
	case isa.AVX512:
		substituteAVX512(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth)
	case isa.AVX2:
		substituteAVX2(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth)
	default:
		s.substituteGo()
	}
}

func (s *strip) factor() {
	switch isa.Best {
	case isa.AVX512:
		factorAVX512(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth)
	case isa.AVX2:
		factorAVX2(s.c.first(), s.c.down, s.a.first(), s.a.down, s.a.across, s.b.first(), s.b.down, s.bPanel, s.rows, s.cols, s.depth)
	default:
		s.factorGo()
	}
}

func (s *sweep) run(a Matrix) {
	switch isa.Best {
	case isa.AVX512:
		sweepAVX512(&a.Data[0], a.Stride, a.Rows, a.Cols,
			first(s.x[0]), first(s.y[0]), first(s.x[1]), first(s.y[1]), first(s.weights), first(s.sum), s.alpha, s.beta)
	case isa.AVX2:
		sweepAVX2(&a.Data[0], a.Stride, a.Rows, a.Cols,
			first(s.x[0]), first(s.y[0]), first(s.x[1]), first(s.y[1]), first(s.weights), first(s.sum), s.alpha, s.beta)
	default:
		s.runGo(a)
	}
}

func distances(dst []float64, a Matrix, x, weights []float64) {
	switch isa.Best {
	case isa.AVX512:
		distancesAVX512(&dst[0], &a.Data[0], a.Stride, a.Rows, a.Cols, &x[0], &weights[0])
	case isa.AVX2:
		distancesAVX2(&dst[0], &a.Data[0], a.Stride, a.Rows, a.Cols, &x[0], &weights[0])
	default:
		distancesGo(dst, a, x, weights)
	}
}

func decay(dst, x []float64, scale float64) {
	switch isa.Best {
	case isa.AVX512:
		decayAVX512(&dst[0], &x[0], len(dst), scale)
	case isa.AVX2:
		decayAVX2(&dst[0], &x[0], len(dst), scale)
	default:
		decayGo(dst, x, scale)
	}
}

func rotate(a Matrix, cos, sin []float64) {
	switch isa.Best {
	case isa.AVX512:
		rotateAVX512(&a.Data[0], a.Stride, a.Cols, &cos[0], &sin[0], len(cos))
	case isa.AVX2:
		rotateAVX2(&a.Data[0], a.Stride, a.Cols, &cos[0], &sin[0], len(cos))
	default:
		rotateGo(a, cos, sin)
	}
}

func move(dst, a Matrix) {
	switch isa.Best {
	case isa.AVX512:
		moveAVX512(&dst.Data[0], dst.Stride, &a.Data[0], a.Stride, a.Rows, a.Cols)
	case isa.AVX2:
		moveAVX2(&dst.Data[0], dst.Stride, &a.Data[0], a.Stride, a.Rows, a.Cols)
	default:
		moveGo(dst, a)
	}
}

func transpose(dst, a Matrix) {
	if isa.Best == isa.Go || a.Rows < 4 || a.Cols < 4 {
		transposeGo(dst, a)
		return
	}
	transposeAVX2(&dst.Data[0], dst.Stride, &a.Data[0], a.Stride, a.Rows, a.Cols)
}
