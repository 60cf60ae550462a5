package simd

import "github.com/gamut-sim/gamut/internal/kernels/isa"

var (
	uniforms     = [...]func(dst, first, second []float64){uniformsGo, uniformsAVX2, uniformsAVX512}[isa.Best]
	exponentials = [...]func(dst, first, second []float64){exponentialsGo, exponentialsAVX2, exponentialsAVX512}[isa.Best]
)
