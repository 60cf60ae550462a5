package main

import (
	"fmt"
	"slices"
	"strings"
)

// architecture is what differs between the assembly back ends.
type architecture struct {
	// prepare fits the instructions to the processor, and returns how many registers each class has.
	prepare func(f *function) [3]int
	print   func(a *assembly, in *instruction)
}

// leadingOnes is how many words of ones the constants start with. As many of zeros follow.
const leadingOnes = 4

// assembly is a file being written.
type assembly struct {
	strings.Builder
	constants []uint64 // of 16 bytes each, with the same in both halves
	position  int      // of the instruction being printed
}

func printAssembly(arch architecture, functions []*function) string {
	a := &assembly{constants: slices.Concat(slices.Repeat([]uint64{1<<64 - 1}, leadingOnes/2), make([]uint64, leadingOnes/2))}
	a.WriteString("#include \"textflag.h\"\n")
	for _, fn = range functions {
		fn.allocate(arch.prepare(fn))
		size := fn.parameterSize()
		if fn.result != "" {
			size = fn.resultOffset() + 8
		}
		fmt.Fprintf(a, "\nTEXT ·%s(SB), $%d-%d\n", fn.form(fn.level), fn.frame, size)
		for a.position = 0; a.position < len(fn.code); a.position++ {
			if in := fn.code[a.position]; in.op == "label" {
				fmt.Fprintf(a, "l%d:\n", in.label)
			} else {
				arch.print(a, in)
			}
		}
	}
	a.WriteString("\n")
	for i := range 2 * len(a.constants) {
		fmt.Fprintf(a, "DATA constants<>+%d(SB)/8, $%#x\n", 8*i, a.constants[i/2])
	}
	fmt.Fprintf(a, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(a.constants))
	return a.String()
}

// line writes an instruction. Go's assembler lists operands last to first.
func (a *assembly) line(mnemonic string, operands ...string) {
	operands = slices.DeleteFunc(operands, func(o string) bool { return o == "" })
	fmt.Fprintf(a, "\t%s\n", strings.TrimSpace(mnemonic+" "+strings.Join(operands, ", ")))
}

// constant returns the offset of 16 bytes filled with an element's pattern.
func (a *assembly) constant(pattern uint64) int {
	word := bySize(pattern, pattern<<32|pattern)
	if !slices.Contains(a.constants, word) {
		a.constants = append(a.constants, word)
	}
	return 16 * slices.Index(a.constants, word)
}

func (f *function) parameterSize() int {
	all := f.parameterList()
	last, offset := member(all, all[len(all)-1].Name())
	return offset + int(sizes.Sizeof(last))
}

func (f *function) resultOffset() int  { return (f.parameterSize() + 7) &^ 7 }
func (f *function) resultWord() string { return fmt.Sprintf("ret+%d(FP)", f.resultOffset()) }

// same reports whether two registers were given the same real one.
func same(a, b *register) bool { return a.class == b.class && a.n == b.n }

// conditions names each relation between integers, as both assemblers do.
var conditions = map[string]string{"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}

func (l label) String() string { return fmt.Sprint("l", int(l)) }

// onIntegers reports whether an instruction makes an integer or, making nothing, starts from one.
func (in *instruction) onIntegers() bool {
	if in.result != nil {
		return in.result.class == integers
	}
	return len(in.operands) == 0 || in.operands[0].class == integers
}
