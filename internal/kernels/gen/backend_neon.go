package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var neon = architecture{prepareNEON, printNEON}

// Go keeps R18 and those from R27 on. R26 points at the constants, and R17 and V31 are scratch.
var neonIntegers = strings.Fields("R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 R16 R19 R20 R21 R22 R23 R24 R25")

const neonScratch = 31

var neonIntegerText = templates{
	"argument": "MOVD {argument}, {0}", "argument indirect": "MOVD {argument}, {0}; MOVD {field}({0}), {0}",
	"copy": "MOVD {1}, {0}", "save": "MOVD {1}, (8+{slot})(RSP)", "restore": "MOVD (8+{slot})(RSP), {0}",
	"start": "MOVD $constants<>(SB), R26", "constants": "MOVD R26, {0}",
	"address": "ADD ${offset}, {base}, {0}", "address indexed": "ADD {index}, {base}, {0}", "address both": "ADD {index}, {base}, {0}; ADD ${offset}, {0}",
	"load 2": "MOVHU {@}, {0}", "load 4": "MOVWU {@}, {0}", "load 8": "MOVD {@}, {0}",
	"add": "ADD {2}, {1}, {0}", "mul": "MUL {2}, {1}, {0}", "negate": "NEG {1}, {0}", "and": "AND {2}, {1}, {0}", "or": "ORR {2}, {1}, {0}",
	"shiftLeft": "LSL {2}, {1}, {0}", "shiftRight": "LSR {2}, {1}, {0}", "trailingZeros": "RBIT {1}, {0}; CLZ {0}, {0}",
	// Bits 31 and 32 of the middle eight bytes come from the two lanes of float64.
	"maskBits": "VEXT $4, {1}.B16, {1}.B16, V31.B16; VMOV V31.D[0], {0}; UBFX $31, {0}, $2, {0}",
	"jump":     "B {label}", "jumpIf": "CMP {2}, {1}; B{condition} {label}", "setIf": "CMP {2}, {1}; CSEL {condition}, {3}, {0}, {0}",
	"result": "MOVD {1}, {result}; RET", "return": "RET",
}

// % is the arrangement of the elements. A mask of two lanes has either both or the first.
var neonVectorText = templates{
	"constant": "FMOVQ {constant}(R26), {F0}", "constant zero": "VMOVI $0, {0}.B16",
	"number": "FMOV# {argument}, {F0}; VDUP {0}.#[0], {0}.%", "result": "FMOVD {F1}, {result}; RET",
	"broadcast": "VLD1R ({base}), [{0}.%]", "broadcast next": "VLD1R.P {size}(R17), [{0}.%]",
	"broadcast offset": "ADD ${offset}, {base}, R17; VLD1R.P {size}(R17), [{0}.%]",
	"copy":             "VMOV {1}.B16, {0}.B16", "save": "FMOVQ {F1}, (8+{slot})(RSP)", "restore": "FMOVQ (8+{slot})(RSP), {F0}",
	"load": "FMOVQ {@}, {F0}", "load 4": "FMOVS {@}, {F0}", "load 8": "FMOVD {@}, {F0}", "load 16": "FMOVQ {@}, {F0}",
	"load pair": "FLDPQ {@}, ({F0}, {F1})", "store pair": "FSTPQ ({F1}, {F2}), {@}",
	"store": "FMOVQ {F1}, {@}", "store 4": "FMOVS {F1}, {@}", "store 8": "FMOVD {F1}, {@}", "store 16": "FMOVQ {F1}, {@}",
	"load masked":  "VMOV {mask}.D[1], R17; FMOVD {@}, {F0}; CBZ R17, 2(PC); FMOVQ {@}, {F0}",
	"store masked": "VMOV {mask}.D[1], R17; FMOVD {F1}, {@}; CBZ R17, 2(PC); FMOVQ {F1}, {@}",
	"and":          "VAND {2}.B16, {1}.B16, {0}.B16", "or": "VORR {2}.B16, {1}.B16, {0}.B16", "xor": "VEOR {2}.B16, {1}.B16, {0}.B16",
	"addBits": "VADD {2}.%, {1}.%, {0}.%", "subBits": "VSUB {2}.%, {1}.%, {0}.%",
	"shiftLeft": "VSHL {2}, {1}.%, {0}.%", "shiftRight": "VUSHR {2}, {1}.%, {0}.%", "lane": "VDUP {1}.#[{lane}], {0}.%",
	"zipLow 4": "VZIP1 {2}.S4, {1}.S4, {0}.S4", "zipHigh 4": "VZIP2 {2}.S4, {1}.S4, {0}.S4",
	"zipLow 8": "VZIP1 {2}.D2, {1}.D2, {0}.D2", "zipHigh 8": "VZIP2 {2}.D2, {1}.D2, {0}.D2",
	// Each form of a choice overwrites another of its operands.
	"choose":     "VMOV {1}.B16, {0}.B16; VBSL {3}.B16, {2}.B16, {0}.B16",
	"choose yes": "VBIF {1}.B16, {3}.B16, {0}.B16", "choose no": "VBIT {1}.B16, {2}.B16, {0}.B16",
}

// neonEncodings holds the floating-point instructions, most of which Go's
// assembler lacks, as they are for four float32 in register 0.
var neonEncodings = map[string]uint32{
	"add": 0x4e20d400, "sub": 0x4ea0d400, "mul": 0x6e20dc00, "div": 0x6e20fc00, "min": 0x4ea0f400, "max": 0x4e20f400,
	"mulAdd": 0x4e20cc00, "mulSub": 0x4ea0cc00, "sqrt": 0x6ea1f800, "floor": 0x4e219800,
	"==": 0x4e20e400, ">=": 0x6e20e400, ">": 0x6ea0e400,
}

// prepareNEON adds each index to its base beforehand, as loads cannot scale one,
// and uses the sum for as long as it holds.
func prepareNEON(f *function) [3]int {
	code, sums := []*instruction{{op: "start"}}, map[[2]*register]*register{}
	for _, in := range f.code {
		if parts := [2]*register{in.at.base, in.at.index}; parts[1] != nil && in.op != "address" {
			if sums[parts] == nil {
				sums[parts] = &register{class: integers}
				code = append(code, &instruction{op: "address", result: sums[parts], at: address{base: parts[0], index: parts[1]}, depth: in.depth})
			}
			in.at.base, in.at.index = sums[parts], nil
		}
		code = append(code, in)
		maps.DeleteFunc(sums, func(parts [2]*register, _ *register) bool {
			return in.op == "label" || slices.Contains(parts[:], in.result)
		})
	}
	f.code = code
	return [3]int{len(neonIntegers), neonScratch, 0}
}

func neonName(r *register) string {
	if r.class == integers {
		return neonIntegers[r.n]
	}
	return fmt.Sprint(either(r.class == vectors, "V", "$"), r.n)
}

func printNEON(a *assembly, in *instruction) string {
	if !in.onIntegers() && (neonEncodings[in.op] != 0 || in.op == "compare") {
		return a.neonArithmetic(in)
	}
	in, special := a.neonSpecial(in)
	offset := fmt.Sprint(in.at.offset*fn.size + in.at.pastBytes)
	words := []string{"%", bySize("D2", "S4"), "{size}", fmt.Sprint(fn.size), "{offset}", offset}
	if in.at.base != nil {
		words = append(words, "{base}", neonName(in.at.base), "{@}", offset+"("+neonName(in.at.base)+")")
	}
	if in.at.index != nil {
		words = append(words, "{index}", neonName(in.at.index)+bySize("<<3", "<<2"))
	}
	if in.op == "lane" {
		words = append(words, "{lane}", fmt.Sprint(in.operands[1].n))
	}
	return a.fill(in, either(in.onIntegers(), neonIntegerText, neonVectorText).lookUp(in.op, special), neonName, words...)
}

// neonSpecial picks a form of the instruction. It may take in the next one too.
func (a *assembly) neonSpecial(in *instruction) (*instruction, string) {
	const pairReach = 1008 // bytes
	switch in.op {
	case "address":
		if in.at.index != nil {
			return in, either(in.at.offset == 0, "indexed", "both")
		}
	case "broadcast":
		if in.at.offset != 0 {
			return in, either(followsBroadcast(fn.code[:a.position], in.at), "next", "offset")
		}
	case "choose":
		return in, either(same(in.result, in.operands[1]), "yes", either(same(in.result, in.operands[2]), "no", ""))
	case "load", "store":
		next := fn.code[a.position+1]
		if next.op == in.op && next.at == in.at.vector(1) && in.special() == "" && in.at.offset*fn.size <= pairReach {
			a.position++
			pair := *in
			pair.operands = either(in.op == "load", []*register{next.result}, slices.Concat(in.operands, next.operands))
			return &pair, "pair"
		}
	}
	return in, in.special()
}

// followsBroadcast reports whether the code has left R17 pointing at an address,
// by a broadcast of the element before it and then only arithmetic.
func followsBroadcast(code []*instruction, at address) bool {
	for _, in := range slices.Backward(code) {
		if neonEncodings[in.op] == 0 || in.onIntegers() {
			return in.op == "broadcast" && in.at.offset != 0 && in.at.at(1) == at
		}
	}
	return false
}

func (a *assembly) neonArithmetic(in *instruction) string {
	to, from := in.result, in.operands
	switch in.op {
	case "compare":
		text := neonEncode(map[string]string{"==": "==", "!=": "==", "<": ">", "<=": ">="}[in.relation], to, from[1], from[0])
		return text + either(in.relation == "!=", fmt.Sprintf("; WORD $%#x // not", 0x6e205800|to.n<<5|to.n), "")
	case "mulAdd", "mulSub": // these overwrite the addend
		sum := to
		if isFactor := same(to, from[0]) || same(to, from[1]); isFactor && !same(to, from[2]) {
			sum = either(from[2].last == a.position, from[2], &register{class: vectors, n: neonScratch})
		}
		return fmt.Sprintf("VMOV V%d.B16, V%d.B16; %s; VMOV V%[2]d.B16, V%[4]d.B16", from[2].n, sum.n, neonEncode(in.op, sum, from[0], from[1]), to.n)
	}
	return neonEncode(in.op, append([]*register{to}, from...)...)
}

// neonEncode writes an instruction as a word, with its result and operands in a comment.
func neonEncode(op string, registers ...*register) string {
	word, comment := neonEncodings[op]|bySize[uint32](1<<22, 0), op
	for i, r := range registers {
		word, comment = word|uint32(r.n)<<[]int{0, 5, 16}[i], comment+" "+neonName(r)
	}
	return fmt.Sprintf("WORD $%#x // %s", word, comment)
}
