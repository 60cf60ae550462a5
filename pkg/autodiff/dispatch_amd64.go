package autodiff

import (
	"unsafe"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// runArithmetic runs a stretch of instructions that all come before Pow. The
// interpreter finds its end by the instruction after it.
func (m *Machine) runArithmetic(code []instruction, n int) {
	switch first, registers := (*byte)(unsafe.Pointer(&code[0])), &m.registers[0][0]; {
	case isa.Best == isa.AVX512 && n <= FewLanes:
		interpretFewAVX512(first, registers)
	case isa.Best == isa.AVX512:
		interpretAVX512(first, registers)
	case isa.Best == isa.AVX2 && n <= FewLanes:
		interpretFewAVX2(first, registers)
	case isa.Best == isa.AVX2:
		interpretAVX2(first, registers)
	default:
		m.runEach(code, n)
	}
}
