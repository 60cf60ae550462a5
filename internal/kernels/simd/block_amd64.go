package simd

import "github.com/gamut-sim/gamut/internal/kernels/isa"

var (
	draw  = [...]func(exponential, uniform, word, first, second *Block){drawGo, drawAVX2, drawAVX512}[isa.Best]
	rank  = [...]func(dst *[32]uint64, x *Block, rows []Block){rankGo, rankAVX2, rankAVX512}[isa.Best]
	addAt = [...]func(rows []Block, terms *[4]Block){addAtGo, addAtAVX2, addAtAVX512}[isa.Best]
)
