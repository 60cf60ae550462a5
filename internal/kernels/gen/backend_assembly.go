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
	// print returns lines of Go's assembler, which lists operands last to first, with semicolons between.
	print func(a *assembly, in *instruction) string
}

// leadingOnes is how many words of ones the constants start with. As many of zeros follow.
const leadingOnes = 4

// assembly is a file being written.
type assembly struct {
	constants []uint64 // of 16 bytes each, with the same in both halves
	position  int      // of the instruction being printed
}

func printAssembly(arch architecture, functions []*function) string {
	a := &assembly{constants: slices.Concat(slices.Repeat([]uint64{1<<64 - 1}, leadingOnes/2), make([]uint64, leadingOnes/2))}
	text := new(strings.Builder)
	for _, fn = range functions {
		fn.allocate(arch.prepare(fn))
		fmt.Fprintf(text, "\nTEXT ·%s(SB), $%d-%d\n", fn.form(fn.level), fn.frame, either(fn.result == "", fn.parameterSize(), fn.resultOffset()+8))
		for a.position = 0; a.position < len(fn.code); a.position++ {
			if in := fn.code[a.position]; in.op == "label" {
				fmt.Fprintf(text, "%s:\n", in.label)
				continue
			}
			for line := range strings.SplitSeq(arch.print(a, fn.code[a.position]), "; ") {
				if f := strings.Fields(line); len(f) != 3 || !strings.Contains(f[0], "MOV") || f[1] != f[2]+"," { // not a move to itself
					fmt.Fprintf(text, "\t%s\n", line)
				}
			}
		}
	}
	for i := range 2 * len(a.constants) {
		fmt.Fprintf(text, "\nDATA constants<>+%d(SB)/8, $%#x", 8*i, a.constants[i/2])
	}
	return fmt.Sprintf("#include \"textflag.h\"\n%s\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", text, 16*len(a.constants))
}

// fill adds the words that both assemblers share. # is a float's suffix.
func (a *assembly) fill(in *instruction, template string, name func(*register) string, words ...string) string {
	word := bySize(in.pattern, in.pattern<<32|in.pattern)
	if !slices.Contains(a.constants, word) {
		a.constants = append(a.constants, word)
	}
	if in.argument != nil {
		words = append(words, "{argument}", fmt.Sprintf("%s+%d(FP)", in.argument.name, in.argument.offset), "{field}", fmt.Sprint(in.argument.field))
	}
	if in.at.mask != nil {
		words = append(words, "{mask}", name(in.at.mask))
	}
	return in.fill(template, name, append(words, "#", bySize("D", "S"), "{constant}", fmt.Sprint(16*slices.Index(a.constants, word)),
		"{slot}", fmt.Sprint(in.slot), "{result}", fmt.Sprintf("ret+%d(FP)", fn.resultOffset()),
		"{condition}", map[string]string{"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}[in.relation])...)
}

func (f *function) parameterSize() int {
	last, offset := member(f.arguments, f.arguments[len(f.arguments)-1].Name())
	return offset + int(sizes.Sizeof(last))
}

func (f *function) resultOffset() int { return (f.parameterSize() + 7) &^ 7 }

// same reports whether two registers were given the same real one.
func same(a, b *register) bool { return a.class == b.class && a.n == b.n }
