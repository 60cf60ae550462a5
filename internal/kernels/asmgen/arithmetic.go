package asmgen

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

type instruction = func(...operand.Op)

// apply emits an operation in its float64, float32 or Go form.
func (t Target) apply(double, single instruction, format string, operands ...Value) Value {
	if t.source != nil {
		arguments := make([]any, len(operands))
		for i, o := range operands {
			arguments[i] = o
		}
		return t.source.define(format, arguments...)
	}
	// Go's assembler lists the operands last to first.
	result := t.Vector()
	reversed := []Value{result}
	for _, o := range operands {
		reversed = append([]Value{o}, reversed...)
	}
	bySize(t, double, single)(reversed...)
	t.yield()
	return result
}

// Zero returns a vector of zeros.
func (t Target) Zero() Value { return t.Const(0) }

// Copy returns a copy of a, to accumulate into.
func (t Target) Copy(a Value) Value { return t.apply(build.VMOVAPD, build.VMOVAPS, "%s", a) }

// Fill returns count registers to accumulate into, each starting from v.
func (t Target) Fill(count int, v float64) []Value {
	registers := []Value{t.Const(v)}
	for len(registers) < count {
		registers = append(registers, t.Copy(registers[0]))
	}
	return registers
}

// Assign overwrites the register dst, as a loop must to carry a value round.
func (t Target) Assign(dst, a Value) { build.VMOVAPD(a, dst) }

// Add returns a + b.
func (t Target) Add(a, b Value) Value { return t.apply(build.VADDPD, build.VADDPS, "%s + %s", a, b) }

// Sub returns a − b.
func (t Target) Sub(a, b Value) Value { return t.apply(build.VSUBPD, build.VSUBPS, "%s - %s", a, b) }

// Mul returns a·b. In Go the conversion keeps it from fusing with a later sum.
func (t Target) Mul(a, b Value) Value {
	return t.apply(build.VMULPD, build.VMULPS, "float64(%s * %s)", a, b)
}

// Div returns a/b.
func (t Target) Div(a, b Value) Value { return t.apply(build.VDIVPD, build.VDIVPS, "%s / %s", a, b) }

// Sqrt returns √a.
func (t Target) Sqrt(a Value) Value {
	return t.apply(build.VSQRTPD, build.VSQRTPS, "math.Sqrt(%s)", a)
}

// MulAdd returns a·b + c, rounded once.
func (t Target) MulAdd(a, b, c Value) Value {
	if t.source != nil {
		return t.source.define("math.FMA(%s, %s, %s)", a, b, c)
	}
	sum := t.Copy(c)
	t.AddProduct(sum, a, b)
	return sum
}

// AddProduct adds a·b to the register sum.
func (t Target) AddProduct(sum, a, b Value) {
	bySize(t, build.VFMADD231PD, build.VFMADD231PS)(b, a, sum)
	t.yield()
}

// SubProduct takes a·b from the register sum.
func (t Target) SubProduct(sum, a, b Value) {
	bySize(t, build.VFNMADD231PD, build.VFNMADD231PS)(b, a, sum)
}

// Min returns a where a < b, and otherwise b: so b if either is NaN.
func (t Target) Min(a, b Value) Value {
	return t.apply(build.VMINPD, build.VMINPS, "choose(%[1]s < %[2]s, %[1]s, %[2]s)", a, b)
}

// Max returns a where a > b, and otherwise b: so b if either is NaN.
func (t Target) Max(a, b Value) Value {
	return t.apply(build.VMAXPD, build.VMAXPS, "choose(%[1]s > %[2]s, %[1]s, %[2]s)", a, b)
}

// And returns the bits set in both.
func (t Target) And(a, b Value) Value {
	return t.apply(build.VANDPD, build.VANDPS, "fromBits(toBits(%s) & toBits(%s))", a, b)
}

// Or returns the bits set in either.
func (t Target) Or(a, b Value) Value {
	return t.apply(build.VORPD, build.VORPS, "fromBits(toBits(%s) | toBits(%s))", a, b)
}

// Xor returns the bits set in just one.
func (t Target) Xor(a, b Value) Value {
	return t.apply(build.VXORPD, build.VXORPS, "fromBits(toBits(%s) ^ toBits(%s))", a, b)
}

// AddBits adds the bit patterns as integers.
func (t Target) AddBits(a, b Value) Value {
	return t.apply(build.VPADDQ, build.VPADDD, "fromBits(toBits(%s) + toBits(%s))", a, b)
}

// ShiftLeft shifts each bit pattern.
func (t Target) ShiftLeft(a Value, by int) Value {
	return t.apply(build.VPSLLQ, build.VPSLLD, "fromBits(toBits(%s) << %d)", a, operand.U8(by))
}

// ShiftRight shifts each bit pattern, bringing in zeros.
func (t Target) ShiftRight(a Value, by int) Value {
	return t.apply(build.VPSRLQ, build.VPSRLD, "fromBits(toBits(%s) >> %d)", a, operand.U8(by))
}

func (t Target) signBit() uint64 { return 1 << (8*t.Size - 1) }

// Abs returns |a|.
func (t Target) Abs(a Value) Value { return t.And(a, t.Bits(t.signBit()-1)) }

// Neg returns −a.
func (t Target) Neg(a Value) Value { return t.Xor(a, t.Bits(t.signBit())) }

// Sign returns a's sign bit alone.
func (t Target) Sign(a Value) Value { return t.And(a, t.Bits(t.signBit())) }

var predicates = map[string]operand.U8{"==": 0x00, "!=": 0x04, "<": 0x11, "<=": 0x12, ">=": 0x1d, ">": 0x1e}

// Compare returns the mask of the lanes where a Go comparison, such as "<", holds.
func (t Target) Compare(a Value, relation string, b Value) Value {
	if t.source != nil {
		return t.source.define("%s %s %s", a, relation, b)
	}
	var mask Value = build.K()
	if !t.Wide() {
		mask = t.Vector()
	}
	bySize(t, build.VCMPPD, build.VCMPPS)(predicates[relation], b, a, mask)
	return mask
}

// Select returns yes in the lanes of mask and no in the others.
func (t Target) Select(mask, yes, no Value) Value {
	if t.source != nil {
		return t.source.define("choose(%s, %s, %s)", mask, yes, no)
	}
	result := t.Vector()
	if t.Wide() {
		bySize(t, build.VBLENDMPD, build.VBLENDMPS)(yes, no, mask, result)
	} else {
		bySize(t, build.VBLENDVPD, build.VBLENDVPS)(mask, yes, no, result)
	}
	return result
}
