package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

var x86 = architecture{prepareX86, func(a *assembly, in *instruction) {
	either(in.onIntegers(), x86Integer, x86Vector)(a, in)
}}

var (
	x86Integers = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15")

	// In a mnemonic, # stands for the suffix of a floating-point element, and % for an integer's.
	x86Mnemonics = map[string]string{
		"add": "VADDP#", "sub": "VSUBP#", "mul": "VMULP#", "div": "VDIVP#", "sqrt": "VSQRTP#", "min": "VMINP#", "max": "VMAXP#",
		"and": "VANDP#", "or": "VORP#", "xor": "VXORP#", "addBits": "VPADD%", "subBits": "VPSUB%", "shiftLeft": "VPSLL%", "shiftRight": "VPSRL%",
		"scaleByPower": "VSCALEFP#", "permute": "VPERMPD", "mulAdd": "VFMADD", "mulSub": "VFNMADD", "zipLow": "VUNPCKLP", "zipHigh": "VUNPCKHP",
	}
	x86IntegerMnemonics = map[string]string{
		"add": "ADDQ", "mul": "IMULQ", "and": "ANDQ", "or": "ORQ", "shiftLeft": "SHLQ", "shiftRight": "SHRQ", "negate": "NEGQ",
	}
	x86Predicates = map[string]string{"==": "$0x00", "!=": "$0x04", "<": "$0x11", "<=": "$0x12"}
)

// prepareX86 folds a load into the next instruction, if only that reads it.
func prepareX86(f *function) [3]int {
	reads, writes := f.countMentions()
	var code []*instruction
	for i, in := range f.code {
		if i > 0 && slices.Contains([]string{"add", "mul", "mulAdd", "mulSub", "sub", "div", "compare"}, in.op) {
			last := f.code[i-1]
			at := slices.Index(in.operands, last.result)
			if last.op == "load" && last.at.mask == nil && last.at.bytes == 0 && in.at == (address{}) &&
				at >= 0 && reads[last.result] == 1 && writes[last.result] == 1 {
				if at == 0 && (in.op == "add" || strings.HasPrefix(in.op, "mul")) {
					in.operands[0], in.operands[1], at = in.operands[1], in.operands[0], 1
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

// x86Name returns an operand as the assembler knows it.
func (in *instruction) x86Name(r *register) string {
	switch {
	case r == nil:
		return ""
	case r.class == integers:
		return x86Integers[r.n]
	case r.class == vectors:
		return x86Part(r, fn.lanes*fn.size)
	case r.class == masks:
		return fmt.Sprint("K", r.n+1)
	case r.class == immediates:
		return fmt.Sprint("$", r.n)
	}
	return in.x86Address(0)
}

// x86Part names the register that holds the first bytes of a vector.
func x86Part(r *register, bytes int) string { return fmt.Sprintf("%c%d", "XYZ"[bytes/32], r.n) }

func (in *instruction) x86Address(bytes int) string {
	text := fmt.Sprintf("%d(%s)", in.at.offset*fn.size+bytes, in.x86Name(in.at.base))
	if in.at.index != nil {
		text += fmt.Sprintf("(%s*%d)", in.x86Name(in.at.index), fn.size)
	}
	return text
}

// x86Names returns the result and the operands, with blanks for those that are missing.
func (in *instruction) x86Names() (to string, from [4]string) {
	for i, r := range in.operands {
		from[i] = in.x86Name(r)
	}
	return in.x86Name(in.result), from
}

func x86Integer(a *assembly, in *instruction) {
	to, from := in.x86Names()
	switch in.op {
	case "argument":
		if a.line("MOVQ", in.argument.word(), to); in.argument.indirect {
			a.line("MOVQ", fmt.Sprintf("%d(%s)", in.argument.field, to), to)
		}
	case "address":
		a.line("LEAQ", in.x86Address(0), to)
	case "constants":
		a.line("LEAQ", "constants<>(SB)", to)
	case "unsigned":
		a.line(map[int]string{2: "MOVWQZX", 4: "MOVL", 8: "MOVQ"}[in.operands[1].n], in.x86Address(in.operands[0].n), to)
	case "prefetch":
		a.line("PREFETCHT0", in.x86Address(0))
	case "save":
		a.line("MOVQ", from[0], from[1][1:]+"(SP)")
	case "restore":
		a.line("MOVQ", from[0][1:]+"(SP)", to)
	case "trailingZeros":
		a.line("TZCNTQ", from[0], to)
	case "lowBits":
		a.line("BZHIQ", from[1], from[0], to)
	case "maskBits":
		a.line(either(masksAreVectors(), "VMOVMSKP"+bySize("D", "S"), "KMOVW"), from[0], to)
	case "jump":
		a.line("JMP", in.label.String())
	case "jumpIf":
		a.line("CMPQ", from[0], from[1])
		a.line("J"+conditions[in.relation], in.label.String())
	case "setIf":
		a.line("CMPQ", from[0], from[1])
		a.line("CMOVQ"+conditions[in.relation], from[2], to)
	case "return":
		x86Return(a, "MOVQ", from[0])
	default: // these overwrite their first operand, and those with two registers commute
		if to == from[1] {
			from[0], from[1] = from[1], from[0]
		}
		if to != from[0] {
			a.line("MOVQ", from[0], to)
		}
		if in.op != "copy" {
			a.line(x86IntegerMnemonics[in.op], from[1], to)
		}
	}
}

func x86Return(a *assembly, move, result string) {
	if result != "" {
		a.line(move, result, fn.resultWord())
	}
	a.line("VZEROUPPER")
	a.line("RET")
}

func x86Vector(a *assembly, in *instruction) {
	to, from := in.x86Names()
	wide, mask, mnemonic := fn.level == isa.AVX512, in.x86Name(in.at.mask), x86Mnemonics[in.op]
	suffixes := strings.NewReplacer("#", bySize("D", "S"), "%", bySize("Q", "D"))
	line := func(mnemonic string, operands ...string) { a.line(suffixes.Replace(mnemonic), operands...) }
	move := func(from, to string) {
		if from != to {
			line("VMOVUP#", from, to)
		}
	}
	switch in.op {
	case "constant":
		if low := x86Part(in.result, 16); in.pattern == 0 {
			line("VXORPS", low, low, low)
		} else {
			line("VBROADCASTS#", fmt.Sprintf("constants<>+%d(SB)", a.constant(in.pattern)), to)
		}
	case "number":
		line("VBROADCASTS#", in.argument.word(), to)
	case "broadcast":
		line("VBROADCASTS#", in.x86Address(0), to)
	case "load", "store":
		v := either(in.op == "load", in.result, slices.Concat(in.operands, []*register{nil})[0])
		source, target := in.x86Address(0), x86Part(v, either(in.at.bytes == 0, fn.lanes*fn.size, 16))
		if in.op == "store" {
			source, target = target, source
		}
		switch {
		case mask == "":
			line(either(in.at.bytes == fn.size, "VMOVS#", "VMOVUP#"), source, target)
		case wide:
			line(either(in.op == "load", "VMOVUP#.Z", "VMOVUP#"), source, mask, target)
		default:
			line("VMASKMOVP#", source, mask, target)
		}
	case "loadUpper":
		line("VINSERTF128", "$1", in.x86Address(0), from[0], to)
	case "copy":
		move(from[0], to)
	case "save":
		move(from[0], from[1][1:]+"(SP)")
	case "restore":
		move(from[0][1:]+"(SP)", to)
	case "mulAdd", "mulSub": // the digits say which operand is overwritten
		if to == from[1] {
			from[0], from[1] = from[1], from[0]
		}
		switch {
		case to != from[0] || to == from[2]:
			move(from[2], to)
			line(mnemonic+"231P#", from[1], from[0], to)
		case in.operands[1].class == memory:
			line(mnemonic+"132P#", from[1], from[2], to)
		default:
			line(mnemonic+"213P#", from[2], from[1], to)
		}
	case "floor":
		line(either(wide, "VRNDSCALEP#", "VROUNDP#"), "$0b1001", from[0], to) // downwards, quietly
	case "compare":
		line("VCMPP#", x86Predicates[in.relation], from[1], from[0], to)
	case "choose":
		if wide {
			line("VBLENDMP#", from[1], from[2], from[0], to)
		} else {
			line("VBLENDVP#", from[0], from[1], from[2], to)
		}
	case "toMask":
		line("KMOVW", from[0], to)
	case "lane":
		line(bySize("VPERMPD", "VPERMILPS"), fmt.Sprint("$", in.operands[1].n*0b01010101), from[0], to)
	case "zipLow", "zipHigh":
		line(mnemonic+either(in.operands[2].n == 8, "D", "S"), from[1], from[0], to)
	case "upper":
		bytes := in.operands[1].n
		line(either(bytes == 32, "VEXTRACTF32X8", either(wide, "VEXTRACTF32X4", "VEXTRACTF128")),
			"$1", x86Part(in.operands[0], 2*bytes), x86Part(in.result, bytes))
	case "return":
		x86Return(a, "VMOVSD", x86Part(in.operands[0], 16))
	default:
		line(mnemonic, from[1], from[0], mask, to)
	}
}
