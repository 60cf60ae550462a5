package main

import (
	"go/types"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// class is a kind of register.
type class int

const (
	integers   class = iota // pointers too
	vectors                 // of one lane, in plain Go
	masks                   // where a comparison does not give a vector
	immediates              // a number within the instruction
	memory                  // the instruction's own address, in place of a register
)

// register is a virtual register.
type register struct {
	class class
	// n is an immediate's value or, after allocation, which real register this is.
	n int
	// origin, if set, is an instruction that makes the value again from nothing.
	origin *instruction
	// slice is the argument that a pointer points into. In plain Go a pointer is an index.
	slice *argument
	// first and last are the instructions between which the register is live.
	first, last int
}

// instruction sets result, if that is not nil, from operands and from memory.
type instruction struct {
	op       string
	result   *register
	operands []*register
	at       address
	relation string // of a comparison
	label    label
	pattern  uint64 // of a constant
	argument *argument
	slot     int // on the stack, in bytes
	depth    int // of loops
}

// reads returns where the instruction keeps each register that it reads.
func (in *instruction) reads() (all []**register) {
	for i := range in.operands {
		all = append(all, &in.operands[i])
	}
	all = append(all, &in.at.base, &in.at.index, &in.at.mask)
	return slices.DeleteFunc(all, func(r **register) bool { return *r == nil || (*r).class >= immediates })
}

// mentions returns the registers that the instruction reads or writes.
func (in *instruction) mentions() (all []*register) {
	for _, r := range in.reads() {
		all = append(all, *r)
	}
	if in.result != nil {
		all = append(all, in.result)
	}
	return all
}

// function is a kernel's instructions for one level.
type function struct {
	kernel
	scope     *types.Package
	arguments []*types.Var
	level     isa.Level
	size      int // of an element, in bytes
	lanes     int
	// invariants are made once, at the start, and code follows them.
	invariants, code []*instruction
	shared           map[any]*register // the invariants, by bit pattern or by name
	labels, depth    int
	frame            int // bytes of stack for spilled registers
}

// fn is the function being recorded or printed. It is global so that kernels read as formulas.
var fn *function

func record(k kernel, scope *types.Package, level isa.Level, size int) *function {
	fn = &function{kernel: k, scope: scope, level: level, size: size, shared: map[any]*register{}}
	fn.lanes = max(1, [...]int{isa.NEON: 16, isa.AVX2: 32, isa.AVX512: 64}[level]/size)
	fn.arguments = slices.Collect(k.parse(scope).Params().Variables())
	if k.body(); k.result == "" {
		emit(instruction{op: "return"})
	}
	fn.code = append(fn.invariants, fn.code...)
	fn.simplify()
	return fn
}

func (f *function) isX86() bool { return f.level >= isa.AVX2 }

// registers returns how many vector registers a kernel may count on.
func (f *function) registers() int {
	return either(f.level == isa.NEON || f.level == isa.AVX512, 32, 16)
}

func emit(in instruction) *register {
	in.depth = fn.depth
	fn.code = append(fn.code, &in)
	return in.result
}

// invariant returns the vector that an instruction makes from nothing. If
// registers run short, it is made again at each use.
func invariant(key any, in instruction) *register {
	if fn.shared[key] == nil {
		in.result = &register{class: vectors, origin: &in}
		fn.shared[key], fn.invariants = in.result, append(fn.invariants, &in)
	}
	return fn.shared[key]
}

// bySize returns the first for float64 elements, and the second for float32.
func bySize[T any](double, single T) T { return either(fn.size == 8, double, single) }

// countMentions returns how often each register is read to make something else, and how often written.
func (f *function) countMentions() (reads, writes map[*register]int) {
	reads, writes = map[*register]int{}, map[*register]int{}
	for _, in := range f.code {
		for _, r := range in.reads() {
			if *r != in.result {
				reads[*r]++
			}
		}
		writes[in.result]++
	}
	return reads, writes
}

// simplify drops what nothing reads, and the copy of a result that was made only to be copied.
func (f *function) simplify() {
	for before := 0; before != len(f.code); {
		before = len(f.code)
		reads, writes := f.countMentions()
		kept := f.code[:0]
		for _, in := range f.code {
			if in.result != nil && reads[in.result] == 0 {
				continue
			}
			if in.op == "copy" && len(kept) > 0 {
				if last, from := kept[len(kept)-1], in.operands[0]; last.result == from && reads[from] == 1 && writes[from] == 1 {
					last.result = in.result
					continue
				}
			}
			kept = append(kept, in)
		}
		f.code = kept
	}
}
