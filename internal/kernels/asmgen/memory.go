package asmgen

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Broadcast returns a vector whose every element is the one at from.
func (t Target) Broadcast(from operand.Op) Value {
	return t.apply(build.VBROADCASTSD, build.VBROADCASTSS, "", from)
}

// FirstLanes returns the mask of the first count lanes, from none to all.
func (t Target) FirstLanes(count reg.Register) Value {
	scratch := build.GP64()
	if t.Wide() {
		mask := build.K()
		build.MOVQ(operand.I32(-1), scratch)
		build.BZHIQ(count, scratch, scratch)
		build.KMOVW(scratch.As32(), mask)
		return mask
	}
	// A window that slides back from the zeros on to the ones.
	ramp := table("ramp", append(slices.Repeat([]uint64{math.MaxUint64}, 4), 0, 0, 0, 0)...)
	back := build.GP64()
	build.LEAQ(ramp.Offset(32), scratch)
	build.MOVQ(count, back)
	build.NEGQ(back)
	return t.Load(operand.Mem{Base: scratch, Index: back, Scale: uint8(t.Size)}, nil)
}

// MaskBits returns a register with one bit for each lane of mask.
func (t Target) MaskBits(mask Value) reg.GPVirtual {
	set := build.GP64()
	if t.Wide() {
		build.KMOVW(mask, set.As32())
	} else {
		bySize(t, build.VMOVMSKPD, build.VMOVMSKPS)(mask, set.As32())
	}
	return set
}

// Load reads a vector. With a mask that is not nil, the other lanes are zero
// and their memory is not touched.
func (t Target) Load(from operand.Mem, mask Value) Value {
	v := t.Vector()
	switch {
	case mask == nil:
		build.VMOVUPD(from, v)
	case t.Wide():
		bySize(t, build.VMOVUPD_Z, build.VMOVUPS_Z)(from, mask, v)
	default:
		bySize(t, build.VMASKMOVPD, build.VMASKMOVPS)(from, mask, v)
	}
	return v
}

// Store writes a vector or, with a mask that is not nil, those lanes of it.
func (t Target) Store(to operand.Mem, v, mask Value) {
	switch {
	case mask == nil:
		build.VMOVUPD(v, to)
	case t.Wide():
		bySize(t, build.VMOVUPD, build.VMOVUPS)(v, mask, to)
	default:
		bySize(t, build.VMASKMOVPD, build.VMASKMOVPS)(v, mask, to)
	}
}

// Span is the stretch of a loop's slices that one vector covers.
type Span struct {
	Mask   Value // nil unless the span is the last, short one
	target Target
	index  reg.Register
	offset int
}

// At returns the span's place in the slice that starts at base.
func (s Span) At(base reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: s.index, Scale: uint8(s.target.Size), Disp: s.offset}
}

// Load reads the span from the slice that starts at base.
func (s Span) Load(base reg.Register) Value { return s.target.Load(s.At(base), s.Mask) }

// Store writes the span to the slice that starts at base.
func (s Span) Store(base reg.Register, v Value) { s.target.Store(s.At(base), v, s.Mask) }

// Each emits a loop over n elements, unrolled to the given number of vectors.
// The i-th span of the slices is always given slot i mod unroll, so that body
// may keep an accumulator for each slot. n is left as it was.
func (t Target) Each(n reg.Register, unroll int, body func(s Span, slot int)) {
	index, left := build.GP64(), build.GP64()
	loop, rest, done := NewLabel("loop"), NewLabel("rest"), NewLabel("done")
	lanes, step := operand.U32(t.Lanes()), operand.U32(unroll*t.Lanes())
	build.XORL(index.As32(), index.As32())
	build.MOVQ(n, left)
	build.SUBQ(step, left)
	build.JL(rest)
	Mark(loop)
	for slot := range unroll {
		body(Span{nil, t, index, slot * t.Bytes()}, slot)
	}
	build.ADDQ(step, index)
	build.SUBQ(step, left)
	build.JGE(loop)

	Mark(rest)
	build.ADDQ(step, left)
	for slot := range unroll {
		build.JLE(done)
		count := build.GP64()
		build.MOVQ(lanes, count)
		build.CMPQ(left, count)
		build.CMOVQLT(left, count)
		body(Span{t.FirstLanes(count), t, index, slot * t.Bytes()}, slot)
		build.SUBQ(lanes, left)
	}
	Mark(done)
}

// Fold combines the lanes of the vectors, whose number is a power of two, by
// halves: the first half with the second, and so on down to one. It returns a
// register with the result in its first lane. The order is the same for every
// target that starts from the same number of lanes in all.
func (t Target) Fold(vectors []Value, combine func(a, b Value) Value) reg.Register {
	for len(vectors) > 1 {
		half := len(vectors) / 2
		next := make([]Value, half)
		for i := range next {
			next[i] = combine(vectors[i], vectors[half+i])
		}
		vectors = next
	}
	v := vectors[0]
	for bytes := t.Bytes() / 2; bytes >= t.Size; bytes /= 2 {
		upper := t.Vector()
		switch bytes {
		case 32:
			build.VEXTRACTF64X4(operand.U8(1), v, upper.AsY())
		case 16:
			build.VPERMPD(operand.U8(0b1110), v, upper)
		default:
			build.VPSRLDQ(operand.U8(bytes), v, upper)
		}
		v = combine(v, upper)
	}
	return v.(reg.VecVirtual).AsX()
}
