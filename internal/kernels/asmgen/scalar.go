package asmgen

import (
	"fmt"
	"strings"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// Expression is a [Value] of the scalar target: Go source for a float64.
type Expression string

// Asm returns the source.
func (e Expression) Asm() string { return string(e) }

// source collects Go statements, one for each operation.
type source struct {
	strings.Builder
	variables int
}

func (s *source) define(format string, operands ...any) Value {
	s.variables++
	name := Expression(fmt.Sprint("v", s.variables))
	fmt.Fprintf(s, "%s := %s\n", name, fmt.Sprintf(format, operands...))
	return name
}

// Scalar runs formula on single float64s. It returns the Go statements that
// do its work, and the variable that then holds the result. The statements
// need package math and the declarations of [ScalarSupport].
func Scalar(formula func(Target) Value) (statements string, result Value) {
	t := Target{Level: isa.Go, Size: 8, source: &source{}}
	result = formula(t)
	return t.source.String(), result
}

// ScalarSupport declares the functions that the statements of [Scalar] call.
const ScalarSupport = `
func toBits(x float64) uint64   { return math.Float64bits(x) }
func fromBits(b uint64) float64 { return math.Float64frombits(b) }

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
`
