package autodiff

import (
	"unsafe"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// interpret runs instructions up to the next function call, and returns how many
// it has passed. That is none if the processor has no vector interpreter.
func (m *Machine) interpret(code []instruction, n int) int {
	switch first, registers := (*byte)(unsafe.Pointer(&code[0])), &m.registers[0][0]; {
	case isa.Best == isa.AVX512 && n <= FewLanes:
		return interpretFewAVX512(first, registers)
	case isa.Best == isa.AVX512:
		return interpretAVX512(first, registers)
	case isa.Best == isa.AVX2 && n <= FewLanes:
		return interpretFewAVX2(first, registers)
	case isa.Best == isa.AVX2:
		return interpretAVX2(first, registers)
	}
	return 0
}
