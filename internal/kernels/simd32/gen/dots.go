package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// dots writes the kernel of simd32.AddDots, in blocks of up to four rows of a
// by four of b. Each dot product has 16 partial sums, which AVX2 takes in two
// halves, so that both instruction sets add in the same order.
type dots struct {
	set       asmgen.Target
	a, b, dst reg.Register // of the block
	stride    reg.Register // in bytes
}

func writeDots(set asmgen.Target) {
	function(set, "addDots", "dst []float32, stride int, a, b []Row")
	d := dots{set: set}
	d.a = asmgen.Pointer("a")
	d.stride = asmgen.Integer("stride")
	build.SHLQ(operand.U8(2), d.stride)
	dst := asmgen.Pointer("dst")
	rowsLeft := asmgen.Length("a")
	for _, rows := range []int{set.Lanes() / 4, 1} {
		while(rowsLeft, rows, func() {
			d.b, d.dst = asmgen.Pointer("b"), asmgen.Clone(dst)
			columnsLeft := asmgen.Length("b")
			for _, columns := range []int{4, 1} {
				while(columnsLeft, columns, func() {
					d.block(rows, columns)
					asmgen.Advance(d.b, columns*rowBytes)
					asmgen.Advance(d.dst, columns*4)
				})
			}
			asmgen.Advance(d.a, rows*rowBytes)
			build.LEAQ(operand.Mem{Base: dst, Index: d.stride, Scale: uint8(rows)}, dst)
		})
	}
	asmgen.Return()
}

func (d dots) block(rows, columns int) {
	fours := d.partialSums(rows, columns, 0)
	if d.set.Wide() {
		for _, four := range fours {
			upper := build.YMM()
			build.VEXTRACTF32X8(operand.U8(1), four, upper)
			build.VADDPS(upper, four.AsY(), four.AsY())
		}
	} else {
		for i, upper := range d.partialSums(rows, columns, d.set.Bytes()) {
			build.VADDPS(upper, fours[i], fours[i])
		}
	}
	dst := operand.Mem{Base: asmgen.Clone(d.dst)}
	for _, four := range fours {
		totals := build.XMM()
		if d.set.Wide() {
			build.VEXTRACTF32X4(operand.U8(1), four.AsY(), totals)
		} else {
			build.VEXTRACTF128(operand.U8(1), four, totals)
		}
		build.VADDPS(four.AsX(), totals, totals)
		if columns == 4 {
			build.VADDPS(dst, totals, totals)
			build.VMOVUPS(totals, dst)
			build.ADDQ(d.stride, dst.Base)
			continue
		}
		for range rows {
			sum := build.XMM()
			build.VADDSS(dst, totals, sum)
			build.VMOVSS(sum, dst)
			build.ADDQ(d.stride, dst.Base)
			build.VPERMILPS(operand.U8(0b00_11_10_01), totals, totals)
		}
	}
}

// partialSums multiplies every 64 bytes of the rows, from start on, and
// returns the block's sums interleaved in fours.
func (d dots) partialSums(rows, columns, start int) (fours []reg.VecVirtual) {
	sums := make([]reg.VecVirtual, rows*columns)
	for at := start; at < rowBytes; at += 64 {
		left := make([]asmgen.Value, rows)
		for i := range left {
			left[i] = d.set.Load(operand.Mem{Base: d.a, Disp: i*rowBytes + at}, nil)
		}
		for j := range columns {
			right := d.set.Load(operand.Mem{Base: d.b, Disp: j*rowBytes + at}, nil)
			for i := range left {
				if at == start {
					sums[i*columns+j] = d.set.Vector()
					build.VMULPS(left[i], right, sums[i*columns+j])
				} else {
					build.VFMADD231PS(left[i], right, sums[i*columns+j])
				}
			}
		}
	}
	for len(sums) < 4 {
		sums = append(sums, sums[0])
	}
	for i := 0; i < len(sums); i += 4 {
		first, second := d.fold(sums[i], sums[i+1], false), d.fold(sums[i+2], sums[i+3], false)
		fours = append(fours, d.fold(first, second, true))
	}
	return fours
}

// fold adds the two halves of each 128 bits of a, and likewise of b, and
// interleaves the results singly or in pairs.
func (d dots) fold(a, b reg.VecVirtual, pairs bool) reg.VecVirtual {
	low, high := d.set.Vector(), d.set.Vector()
	if pairs {
		build.VUNPCKLPD(b, a, low)
		build.VUNPCKHPD(b, a, high)
	} else {
		build.VUNPCKLPS(b, a, low)
		build.VUNPCKHPS(b, a, high)
	}
	build.VADDPS(high, low, low)
	return low
}
