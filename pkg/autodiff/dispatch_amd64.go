package autodiff

import (
	"unsafe"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// runArithmetic runs a stretch of instructions that all come before Pow. The
// interpreter finds its end by the instruction after it.
func (m *Machine) runArithmetic(code []instruction, n int) {
	switch first := (*byte)(unsafe.Pointer(&code[0])); isa.Best {
	case isa.AVX512:
		interpretAVX512(first, &m.registers[0][0])
	case isa.AVX2:
		interpretAVX2(first, &m.registers[0][0])
	default:
		m.runEach(code, n)
	}
}
