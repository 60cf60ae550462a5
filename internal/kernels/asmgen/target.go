// Package asmgen lets one generator text describe a vector kernel for every
// instruction set. It is a thin layer over avo, and only generators import it.
//
// Arithmetic is written with values, as in t.MulAdd(a, x, y): each call emits
// its instructions and returns a fresh virtual register. Run on the target of
// [Scalar], the same text emits plain Go that gives the same bits.
package asmgen

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// Value is a vector of numbers, or the mask that a comparison gives.
type Value = operand.Op

// Target is an instruction set and an element type.
type Target struct {
	Level  isa.Level
	Size   int // of an element, in bytes: 8 or 4
	source *source
	// pause, if set, lets another formula emit an instruction.
	pause func()
}

// The vector targets for each element type.
var (
	Float64 = []Target{{Level: isa.AVX2, Size: 8}, {Level: isa.AVX512, Size: 8}}
	Float32 = []Target{{Level: isa.AVX2, Size: 4}, {Level: isa.AVX512, Size: 4}}
)

// Wide reports whether the target has 32 registers of 64 bytes, and mask
// registers. Otherwise it has 16 of 32 bytes.
func (t Target) Wide() bool { return t.Level == isa.AVX512 }

// Bytes returns the size of a vector.
func (t Target) Bytes() int { return 16 << t.Level }

// Lanes returns the number of elements in a vector.
func (t Target) Lanes() int { return t.Bytes() / t.Size }

// Vector returns a new virtual register.
func (t Target) Vector() reg.VecVirtual {
	if t.Wide() {
		return build.ZMM()
	}
	return build.YMM()
}

// Function starts the function nameAVX2 or nameAVX512.
func (t Target) Function(name, signature string) {
	build.TEXT(name+strings.ToUpper(t.Level.String()), attr.NOSPLIT, signature)
	build.Pragma("noescape")
}

// Return ends a function.
func Return() {
	build.VZEROUPPER()
	build.RET()
}

// Pointer loads the address of a slice argument's first element.
func Pointer(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// Length loads the length of a slice argument.
func Length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// Integer loads an int or pointer argument.
func Integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// Argument returns the place of a scalar argument in the frame.
func Argument(name string) operand.Mem {
	resolved, err := build.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return resolved.Addr
}

var tables = map[string]operand.Mem{}

// table returns read-only data, which is emitted once however often it is asked for.
func table(name string, words ...uint64) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = build.GLOBL(name, attr.RODATA|attr.NOPTR)
		for i, word := range words {
			build.DATA(8*i, operand.U64(word))
		}
	}
	return tables[name]
}

// Bits returns a vector whose every element has the given bit pattern.
func (t Target) Bits(pattern uint64) Value {
	if t.source != nil {
		return t.source.define("math.Float64frombits(%#x)", pattern)
	}
	return t.Broadcast(table(fmt.Sprintf("x%x", pattern), pattern))
}

// Const returns a vector whose every element is v.
func (t Target) Const(v float64) Value {
	if t.source != nil && v != 0 && v-v == 0 {
		return t.source.define("float64(%v)", v)
	}
	return t.Bits(t.pattern(v))
}

func (t Target) pattern(v float64) uint64 {
	return bySize(t, math.Float64bits(v), uint64(math.Float32bits(float32(v))))
}

func bySize[T any](t Target, double, single T) T {
	if t.Size == 8 {
		return double
	}
	return single
}

// Generate writes the files named by avo's -out and -stubs flags. It fails if
// a kernel ran out of AVX2's registers: avo would quietly go on to AVX-512's.
func Generate() {
	build.Generate()
	text, err := os.ReadFile(flag.Lookup("out").Value.String())
	if err != nil {
		log.Fatal(err)
	}
	upper := regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`)
	for function := range strings.SplitSeq(string(text), "\nTEXT ·") {
		if name, _, _ := strings.Cut(function, "("); strings.HasSuffix(name, "AVX2") && upper.MatchString(function) {
			log.Fatalf("%s needs more than 16 vector registers", name)
		}
	}
}
