package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// product writes the kernel of simd32.Product. It keeps the sums of up to four
// output rows in registers, a strip of a few vectors at a time.
type product struct {
	set                 asmgen.Target
	fields              gotypes.Component
	outStride, inStride reg.Register // in bytes
	weights             reg.Register // of the block's first row
	row                 reg.Register // the block's first output row
	offset              reg.Register // of the strip within the output rows, in bytes
}

func writeProduct(set asmgen.Target) {
	function(set, "product", "p *Product, outputs int")
	p := product{set: set, fields: build.Dereference(build.Param("p")), row: asmgen.Constant(0), offset: asmgen.Constant(0)}
	p.weights = build.Load(p.fields.Field("Weights").Base(), build.GP64())
	p.outStride = build.Load(p.fields.Field("OutStride"), build.GP64())
	p.inStride = build.Load(p.fields.Field("InStride"), build.GP64())
	build.SHLQ(operand.U8(2), p.outStride)
	build.SHLQ(operand.U8(2), p.inStride)
	left := asmgen.Integer("outputs")
	for rows := 4; rows > 0; rows-- {
		while(left, rows, func() { p.block(rows) })
	}
	asmgen.Return()
}

func (p product) block(rows int) {
	vectors := p.set.Lanes() / 4 // the sums then fill half of the registers
	in := build.Load(p.fields.Field("In").Base(), build.GP64())
	asmgen.Repeat(asmgen.Constant(lanes/(vectors*p.set.Lanes())), func() {
		sums := make([][]asmgen.Value, rows)
		for o := range sums {
			for range vectors {
				sums[o] = append(sums[o], cleared(p.set))
			}
		}
		p.ifSet("Bias", func(bias reg.Register) {
			for o := range sums {
				for _, sum := range sums[o] {
					build.VBROADCASTSS(operand.Mem{Base: bias, Index: p.row, Scale: 4, Disp: 4 * o}, sum)
				}
			}
		})
		p.multiply(sums, asmgen.Clone(in))
		p.conclude(sums)
		asmgen.Advance(in, vectors*p.set.Bytes())
		asmgen.Advance(p.offset, vectors*p.set.Bytes())
	})
	asmgen.Advance(p.offset, (rows-1)*rowBytes)
	asmgen.Advance(p.row, rows)
	build.LEAQ(operand.Mem{Base: p.weights, Index: p.outStride, Scale: 4}, p.weights) // only a block of four has a successor
}

// multiply adds every input row, times its weights, to the sums.
func (p product) multiply(sums [][]asmgen.Value, in reg.Register) {
	pairs := [2]reg.Register{asmgen.Clone(p.weights), build.GP64()} // the weights of rows 0 and 2
	build.LEAQ(operand.Mem{Base: p.weights, Index: p.outStride, Scale: 2}, pairs[1])
	while(build.Load(p.fields.Field("In").Len(), build.GP64()), 1, func() {
		inputs := make([]asmgen.Value, len(sums[0]))
		for v := range inputs {
			inputs[v] = p.set.Load(operand.Mem{Base: in, Disp: v * p.set.Bytes()}, nil)
		}
		for o := range sums {
			address := operand.Mem{Base: pairs[o/2]}
			if o%2 == 1 {
				address = address.Idx(p.outStride, 1)
			}
			weight := p.set.Broadcast(address)
			for v, input := range inputs {
				build.VFMADD231PS(input, weight, sums[o][v])
			}
		}
		asmgen.Advance(in, rowBytes)
		build.ADDQ(p.inStride, pairs[0])
		build.ADDQ(p.inStride, pairs[1])
	})
}

// conclude takes the sums through the optional steps, and stores them.
func (p product) conclude(sums [][]asmgen.Value) {
	step := func(field string, apply func(sum asmgen.Value, at operand.Mem)) {
		p.ifSet(field, func(base reg.Register) {
			build.ADDQ(p.offset, base)
			for o := range sums {
				for v, sum := range sums[o] {
					apply(sum, operand.Mem{Base: base, Disp: o*rowBytes + v*p.set.Bytes()})
				}
			}
		})
	}
	zero := cleared(p.set)
	step("Gate", func(sum asmgen.Value, at operand.Mem) {
		p.set.Assign(sum, selectLess(p.set, zero, p.set.Load(at, nil), sum, zero))
	})
	step("Add", func(sum asmgen.Value, at operand.Mem) { build.VADDPS(at, sum, sum) })
	step("Out", func(sum asmgen.Value, at operand.Mem) { build.VMOVUPS(sum, at) })
	step("Rectified", func(sum asmgen.Value, at operand.Mem) {
		build.VMAXPS(sum, zero, sum)
		build.VMOVUPS(sum, at)
	})
}

// ifSet runs body on the start of a slice, unless that is nil.
func (p product) ifSet(field string, body func(base reg.Register)) {
	base, skip := build.Load(p.fields.Field(field).Base(), build.GP64()), asmgen.NewLabel("no"+field)
	build.TESTQ(base, base)
	build.JZ(skip)
	body(base)
	asmgen.Mark(skip)
}
