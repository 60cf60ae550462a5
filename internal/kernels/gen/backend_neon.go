package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var neon = architecture{prepareNEON, func(a *assembly, in *instruction) {
	if a.position == 0 {
		a.line("MOVD", "$constants<>(SB)", neonConstants)
	}
	if !neonPair(a, in) {
		either(in.onIntegers(), neonInteger, neonVector)(a, in)
	}
}}

// Go keeps R18 and those from R27 on. The back end keeps three more for itself.
const (
	neonConstants, neonSpareInteger = "R26", "R17"
	neonSpareVector                 = 31
)

var (
	neonIntegers = strings.Fields("R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 R16 R19 R20 R21 R22 R23 R24 R25")

	neonIntegerMnemonics = map[string]string{
		"copy": "MOVD", "add": "ADD", "mul": "MUL", "and": "AND", "or": "ORR", "shiftLeft": "LSL", "shiftRight": "LSR", "negate": "NEG",
	}
	neonBitwise     = map[string]string{"and": "VAND", "or": "VORR", "xor": "VEOR"}
	neonElementwise = map[string]string{"addBits": "VADD", "subBits": "VSUB", "shiftLeft": "VSHL", "shiftRight": "VUSHR"}

	// neonEncodings holds the floating-point instructions, most of which Go's
	// assembler lacks, as they are for four float32 in register 0.
	neonEncodings = map[string]uint32{
		"add": 0x4e20d400, "sub": 0x4ea0d400, "mul": 0x6e20dc00, "div": 0x6e20fc00, "min": 0x4ea0f400, "max": 0x4e20f400,
		"mulAdd": 0x4e20cc00, "mulSub": 0x4ea0cc00, "sqrt": 0x6ea1f800, "floor": 0x4e219800,
		"==": 0x4e20e400, ">=": 0x6e20e400, ">": 0x6ea0e400,
	}
)

// prepareNEON adds each index to its base beforehand, as loads cannot scale one,
// and uses the sum for as long as it holds.
func prepareNEON(f *function) [3]int {
	var code []*instruction
	sums := map[[2]*register]*register{}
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
	return [3]int{len(neonIntegers), neonSpareVector, 0}
}

func neonName(r *register) string {
	switch {
	case r == nil:
		return ""
	case r.class == integers:
		return neonIntegers[r.n]
	}
	return fmt.Sprint(either(r.class == vectors, "F", "$"), r.n)
}

// neonShaped names a vector as an arrangement of elements, such as "D2".
func neonShaped(r *register, arrangement string) string {
	return either(r.class == vectors, fmt.Sprintf("V%d.%s", r.n, arrangement), neonName(r))
}

func (in *instruction) neonAddress(bytes int) string {
	return fmt.Sprintf("%d(%s)", in.at.offset*fn.size+bytes, neonName(in.at.base))
}

// neonSlot names a place on the stack, above the return address.
func neonSlot(slot *register) string { return fmt.Sprintf("%d(RSP)", 8+slot.n) }

func neonInteger(a *assembly, in *instruction) {
	var from [4]string
	for i, r := range in.operands {
		from[i] = neonName(r)
	}
	switch to := neonName(in.result); in.op {
	case "argument":
		if a.line("MOVD", in.argument.word(), to); in.argument.indirect {
			a.line("MOVD", fmt.Sprintf("%d(%s)", in.argument.field, to), to)
		}
	case "address":
		base := neonName(in.at.base)
		if in.at.index != nil {
			a.line("ADD", neonName(in.at.index)+bySize("<<3", "<<2"), base, to)
			base = to
		}
		if in.at.offset != 0 || base != to {
			a.line("ADD", fmt.Sprint("$", in.at.offset*fn.size), base, to)
		}
	case "constants":
		a.line("MOVD", neonConstants, to)
	case "unsigned":
		a.line(map[int]string{2: "MOVHU", 4: "MOVWU", 8: "MOVD"}[in.operands[1].n], in.neonAddress(in.operands[0].n), to)
	case "save":
		a.line("MOVD", from[0], neonSlot(in.operands[1]))
	case "restore":
		a.line("MOVD", neonSlot(in.operands[0]), to)
	case "trailingZeros":
		a.line("RBIT", from[0], to)
		a.line("CLZ", to, to)
	case "maskBits": // of float64: bit 31 is the first lane's, and bit 32 the second's
		spare := fmt.Sprint("V", neonSpareVector)
		a.line("VEXT", "$4", neonShaped(in.operands[0], "B16"), neonShaped(in.operands[0], "B16"), spare+".B16")
		a.line("VMOV", spare+".D[0]", to)
		a.line("UBFX", "$31", to, "$2", to)
	case "jump":
		a.line("B", in.label.String())
	case "jumpIf":
		a.line("CMP", from[1], from[0])
		a.line("B"+conditions[in.relation], in.label.String())
	case "setIf":
		a.line("CMP", from[1], from[0])
		a.line("CSEL", conditions[in.relation], from[2], to, to)
	case "return":
		neonReturn(a, "MOVD", from[0])
	default:
		a.line(neonIntegerMnemonics[in.op], from[1], from[0], to)
	}
}

func neonReturn(a *assembly, move, result string) {
	if result != "" {
		a.line(move, result, fn.resultWord())
	}
	a.line("RET")
}

// neonAccess writes a load or a store. A mask of two lanes has either both or the first.
func neonAccess(a *assembly, in *instruction, from, to string) {
	single := bySize("FMOVD", "FMOVS")
	if in.at.mask != nil {
		a.line(single, from, to)
		a.line("VMOV", neonShaped(in.at.mask, "D[1]"), neonSpareInteger)
		a.line("CBZ", neonSpareInteger, "2(PC)")
	}
	a.line(either(in.at.bytes == fn.size, single, "FMOVQ"), from, to)
}

// followsBroadcast reports whether the code has left the spare register pointing at
// an address, by a broadcast of the element before it and then only arithmetic.
func followsBroadcast(code []*instruction, at address) bool {
	for _, in := range slices.Backward(code) {
		if neonEncodings[in.op] == 0 || in.onIntegers() {
			return in.op == "broadcast" && in.at.offset != 0 && in.at.at(1) == at
		}
	}
	return false
}

// neonPair writes two loads, or two stores, of neighbouring vectors as one instruction, if they come next.
func neonPair(a *assembly, in *instruction) bool {
	const reach = 1008 // bytes
	if in.op != "load" && in.op != "store" || in.at.mask != nil || in.at.bytes != 0 || in.at.offset*fn.size > reach {
		return false
	}
	next := fn.code[a.position+1]
	if next.op != in.op || next.at != in.at.vector(1) {
		return false
	}
	if a.position++; in.op == "load" {
		a.line("FLDPQ", in.neonAddress(0), "("+neonName(in.result)+", "+neonName(next.result)+")")
	} else {
		a.line("FSTPQ", "("+neonName(in.operands[0])+", "+neonName(next.operands[0])+")", in.neonAddress(0))
	}
	return true
}

func neonVector(a *assembly, in *instruction) {
	to, from, shape, element := in.result, in.operands, bySize("D2", "S4"), bySize("D", "S")
	line := func(mnemonic, arrangement string, registers ...*register) {
		var names []string
		for _, r := range registers {
			names = append(names, neonShaped(r, arrangement))
		}
		a.line(mnemonic, names...)
	}
	move := func(from, to *register) {
		if !same(from, to) {
			line("VMOV", "B16", from, to)
		}
	}
	encode := func(op string, registers ...*register) {
		word, text := neonEncodings[op]|bySize[uint32](1<<22, 0), op
		for i, r := range registers {
			word, text = word|uint32(r.n)<<[]int{0, 5, 16}[i], text+" "+neonShaped(r, shape)
		}
		a.line("WORD", fmt.Sprintf("$%#x // %s", word, text))
	}
	switch in.op {
	case "constant":
		a.line("FMOVQ", fmt.Sprintf("%d(%s)", a.constant(in.pattern), neonConstants), neonName(to))
	case "number":
		a.line("FMOV"+element, in.argument.word(), neonName(to))
		a.line("VDUP", neonShaped(to, element+"[0]"), neonShaped(to, shape))
	case "broadcast":
		all := "[" + neonShaped(to, shape) + "]"
		if in.at.offset == 0 {
			a.line("VLD1R", "("+neonName(in.at.base)+")", all)
			break
		}
		if !followsBroadcast(fn.code[:a.position], in.at) {
			a.line("ADD", fmt.Sprint("$", in.at.offset*fn.size), neonName(in.at.base), neonSpareInteger)
		}
		a.line("VLD1R.P", fmt.Sprintf("%d(%s)", fn.size, neonSpareInteger), all)
	case "load":
		if in.at.mask != nil && same(in.at.mask, to) { // the mask is still needed after the first lane
			in.at.mask = &register{class: vectors, n: neonSpareVector}
			move(to, in.at.mask)
		}
		neonAccess(a, in, in.neonAddress(0), neonName(to))
	case "store":
		neonAccess(a, in, neonName(from[0]), in.neonAddress(0))
	case "copy":
		move(from[0], to)
	case "save":
		a.line("FMOVQ", neonName(from[0]), neonSlot(from[1]))
	case "restore":
		a.line("FMOVQ", neonSlot(from[0]), neonName(to))
	case "mulAdd", "mulSub": // these overwrite the addend
		sum := to
		if isFactor := same(to, from[0]) || same(to, from[1]); isFactor && !same(to, from[2]) {
			sum = either(from[2].last == a.position, from[2], &register{class: vectors, n: neonSpareVector})
		}
		move(from[2], sum)
		encode(in.op, sum, from[0], from[1])
		move(sum, to)
	case "compare":
		encode(map[string]string{"==": "==", "!=": "==", "<": ">", "<=": ">="}[in.relation], to, from[1], from[0])
		if in.relation == "!=" {
			a.line("WORD", fmt.Sprintf("$%#x // not", 0x6e205800|to.n<<5|to.n))
		}
	case "choose": // each form overwrites another of the three
		switch {
		case same(to, from[1]):
			line("VBIF", "B16", from[0], from[2], to)
		case same(to, from[2]):
			line("VBIT", "B16", from[0], from[1], to)
		default:
			move(from[0], to)
			line("VBSL", "B16", from[2], from[1], to)
		}
	case "lane":
		a.line("VDUP", neonShaped(from[0], fmt.Sprintf("%s[%d]", element, from[1].n)), neonShaped(to, shape))
	case "zipLow", "zipHigh":
		line(either(in.op == "zipLow", "VZIP1", "VZIP2"), either(from[2].n == 8, "D2", "S4"), from[1], from[0], to)
	case "and", "or", "xor":
		line(neonBitwise[in.op], "B16", from[1], from[0], to)
	case "addBits", "subBits", "shiftLeft", "shiftRight":
		line(neonElementwise[in.op], shape, from[1], from[0], to)
	case "return":
		neonReturn(a, "FMOVD", neonName(from[0]))
	default:
		encode(in.op, append([]*register{to}, from...)...)
	}
}
