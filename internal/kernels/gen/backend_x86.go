package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

var x86 = architecture{prepareX86, printX86}

// The wrapper through which Go calls assembly restores R14 and X15. BP must be left alone.
var x86Integers = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15")

var x86IntegerText = templates{
	"argument": "MOVQ {argument}, {0}", "argument indirect": "MOVQ {argument}, {0}; MOVQ {field}({0}), {0}",
	"copy": "MOVQ {1}, {0}", "save": "MOVQ {1}, {slot}(SP)", "restore": "MOVQ {slot}(SP), {0}",
	"address": "LEAQ {@}, {0}", "constants": "LEAQ constants<>(SB), {0}", "prefetch": "PREFETCHT0 {@}",
	"load 2": "MOVWQZX {@}, {0}", "load 4": "MOVL {@}, {0}", "load 8": "MOVQ {@}, {0}",
	"add": "MOVQ {1}, {0}; ADDQ {2}, {0}", "mul": "MOVQ {1}, {0}; IMULQ {2}, {0}", "negate": "MOVQ {1}, {0}; NEGQ {0}",
	"and": "MOVQ {1}, {0}; ANDQ {2}, {0}", "shiftLeft": "MOVQ {1}, {0}; SHLQ {2}, {0}", "trailingZeros": "TZCNTQ {1}, {0}",
	"or": "MOVQ {1}, {0}; ORQ {2}, {0}", "shiftRight": "MOVQ {1}, {0}; SHRQ {2}, {0}", "lowBits": "BZHIQ {2}, {1}, {0}",
	"maskBits": "VMOVMSKP# {1}, {0}", "maskBits avx512": "KMOVW {1}, {0}",
	"jump": "JMP {label}", "jumpIf": "CMPQ {1}, {2}; J{condition} {label}", "setIf": "CMPQ {1}, {2}; CMOVQ{condition} {3}, {0}",
	"result": "MOVQ {1}, {result}; VZEROUPPER; RET", "return": "VZEROUPPER; RET",
}

// {X0} and {Y0} are the first 16 and 32 bytes of {0}, and % is an integer's suffix.
var x86VectorText = templates{
	"constant": "VBROADCASTS# constants<>+{constant}(SB), {0}", "constant zero": "VXORPS {X0}, {X0}, {X0}",
	"number": "VBROADCASTS# {argument}, {0}", "broadcast": "VBROADCASTS# {@}, {0}", "result": "VMOVSD {X1}, {result}; VZEROUPPER; RET",
	"copy": "VMOVUP# {1}, {0}", "save": "VMOVUP# {1}, {slot}(SP)", "restore": "VMOVUP# {slot}(SP), {0}",
	"load": "VMOVUP# {@}, {0}", "load 16": "VMOVUP# {@}, {X0}", "load 4": "VMOVSS {@}, {X0}", "load 8": "VMOVSD {@}, {X0}",
	"store": "VMOVUP# {1}, {@}", "store 16": "VMOVUP# {X1}, {@}", "store 4": "VMOVSS {X1}, {@}", "store 8": "VMOVSD {X1}, {@}",
	"load masked avx2": "VMASKMOVP# {@}, {mask}, {0}", "load masked avx512": "VMOVUP#.Z {@}, {mask}, {0}",
	"store masked avx2": "VMASKMOVP# {1}, {mask}, {@}", "store masked avx512": "VMOVUP# {1}, {mask}, {@}",
	"add": "VADDP# {2}, {1}, {0}", "sub": "VSUBP# {2}, {1}, {0}", "sub masked avx512": "VSUBP# {2}, {1}, {mask}, {0}",
	"mul": "VMULP# {2}, {1}, {0}", "div": "VDIVP# {2}, {1}, {0}", "scaleByPower": "VSCALEFP# {2}, {1}, {0}",
	"min": "VMINP# {2}, {1}, {0}", "max": "VMAXP# {2}, {1}, {0}", "sqrt": "VSQRTP# {1}, {0}",
	"floor": "VROUNDP# $0b1001, {1}, {0}", "floor avx512": "VRNDSCALEP# $0b1001, {1}, {0}", // downwards, quietly
	// A multiply-add's digits say which operand it overwrites, and which may be in memory.
	"fused": "VMOVUP# {3}, {0}; {fused}231P# {2}, {1}, {0}", "fused 213": "{fused}213P# {3}, {2}, {0}", "fused 132": "{fused}132P# {2}, {3}, {0}",
	"and": "VANDP# {2}, {1}, {0}", "or": "VORP# {2}, {1}, {0}", "xor": "VXORP# {2}, {1}, {0}",
	"addBits": "VPADD% {2}, {1}, {0}", "subBits": "VPSUB% {2}, {1}, {0}", "subBits masked avx512": "VPSUB% {2}, {1}, {mask}, {0}",
	"shiftLeft": "VPSLL% {2}, {1}, {0}", "shiftRight": "VPSRL% {2}, {1}, {0}",
	"compare": "VCMPP# {predicate}, {2}, {1}, {0}", "toMask": "KMOVW {1}, {0}",
	"choose": "VBLENDVP# {1}, {2}, {3}, {0}", "choose avx512": "VBLENDMP# {2}, {3}, {1}, {0}",
	"lane": "{lane} {2}*0b01010101, {1}, {0}", "permute": "VPERMPD {2}, {1}, {0}", "loadUpper": "VINSERTF128 $1, {@}, {1}, {0}",
	"zipLow 4": "VUNPCKLPS {2}, {1}, {0}", "zipHigh 4": "VUNPCKHPS {2}, {1}, {0}",
	"zipLow 8": "VUNPCKLPD {2}, {1}, {0}", "zipHigh 8": "VUNPCKHPD {2}, {1}, {0}",
	"upper 16": "VEXTRACTF32X4 $1, {Y1}, {X0}", "upper 32": "VEXTRACTF32X8 $1, {1}, {Y0}", "upper 16 avx2": "VEXTRACTF128 $1, {1}, {X0}",
}

// prepareX86 folds a load into the next instruction, if only that reads it.
func prepareX86(f *function) [3]int {
	reads, writes := f.countMentions()
	var code []*instruction
	for i, in := range f.code {
		if i > 0 && slices.Contains([]string{"add", "mul", "mulAdd", "mulSub", "sub", "div", "compare"}, in.op) && !in.onIntegers() {
			last := f.code[i-1]
			at := slices.Index(in.operands, last.result)
			isWhole := last.op == "load" && last.at.mask == nil && last.at.bytes == 0
			if isWhole && in.at == (address{}) && at >= 0 && reads[last.result] == 1 && writes[last.result] == 1 {
				if at == 0 && in.commute() {
					at = 1
				}
				if at > 0 {
					in.operands[at], in.at, code = &register{class: memory}, last.at, code[:len(code)-1]
				}
			}
		}
		code = append(code, in)
	}
	f.code = code
	return [3]int{len(x86Integers), f.registers(), 7}
}

// commute swaps the first two operands, if that changes nothing, and says so.
func (in *instruction) commute() bool {
	commutes := slices.Contains([]string{"add", "mul", "mulAdd", "mulSub", "and", "or"}, in.op)
	if commutes {
		in.operands[0], in.operands[1] = in.operands[1], in.operands[0]
	}
	return commutes
}

func printX86(a *assembly, in *instruction) string {
	at := fmt.Sprint(in.at.offset*fn.size + in.at.pastBytes)
	name := func(r *register) string {
		return [...]string{
			integers: x86Integers[max(r.n, 0)%len(x86Integers)], vectors: fmt.Sprint(either(fn.level == isa.AVX2, "Y", "Z"), r.n),
			masks: fmt.Sprint("K", r.n+1), immediates: fmt.Sprint("$", r.n), memory: at,
		}[r.class]
	}
	if in.at.base != nil {
		at += "(" + name(in.at.base) + ")"
	}
	if in.at.index != nil {
		at += fmt.Sprintf("(%s*%d)", name(in.at.index), fn.size)
	}
	if len(in.operands) > 1 && in.result != nil && same(in.result, in.operands[1]) {
		in.commute() // the first operand is the one that is overwritten
	}
	op, special := in.op, in.special()
	if op == "mulAdd" || op == "mulSub" {
		if op = "fused"; same(in.result, in.operands[0]) && !same(in.result, in.operands[2]) {
			special = either(in.operands[1].class == memory, "132", "213")
		}
	}
	text := either(in.onIntegers(), x86IntegerText, x86VectorText).lookUp(op, special)
	return a.fill(in, text, name, "{@}", at, "%", bySize("Q", "D"), "{fused}", either(in.op == "mulAdd", "VFMADD", "VFNMADD"),
		"{lane}", bySize("VPERMPD", "VPERMILPS"), "{predicate}", map[string]string{"==": "$0x00", "!=": "$0x04", "<": "$0x11", "<=": "$0x12"}[in.relation])
}
