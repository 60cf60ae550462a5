package autodiff

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Lanes is the number of points that a [Machine] evaluates at once.
const Lanes = 32

// FewLanes is the number up to which a run is cheaper.
const FewLanes = 8

// Register holds one value for each lane.
type Register = [Lanes]float64

// Machine runs a program, for one goroutine. Set its inputs, call
// [Machine.Run] and read its outputs; none of that allocates. A lane's results
// depend on that lane's inputs alone.
type Machine struct {
	program   *Program
	registers []Register
	scratch   Register
}

// NewMachine returns a machine whose inputs are all zero.
func (p *Program) NewMachine() *Machine {
	m := &Machine{program: p, registers: make([]Register, max(p.registers, 1))}
	for _, c := range p.constants {
		for lane := range Lanes {
			m.registers[c.register][lane] = c.value
		}
	}
	return m
}

// Input returns the register of input i. It keeps its values between runs.
func (m *Machine) Input(i int) *Register { return &m.registers[:m.program.inputs][i] }

// Inputs returns the registers of n inputs in a row, from the one numbered first.
func (m *Machine) Inputs(first, n int) []Register { return m.registers[:m.program.inputs][first:][:n] }

// Output returns the register of output i, to be read only. An output that is
// also an input shares that input's register.
func (m *Machine) Output(i int) *Register { return &m.registers[m.program.outputs[i]] }

// Run computes the outputs of the first n lanes. Those of the rest are
// undefined. Run(1) is the cheap way to evaluate a single point.
func (m *Machine) Run(n int) {
	for code := m.program.code; len(code) > 0; {
		done := 0
		switch {
		case Pow <= code[0].op && code[0].op < SkipIfNone:
		case n <= FewLanes:
			done = interpretFew(&code[0], &m.registers[0])
		default:
			done = interpret(&code[0], &m.registers[0])
		}
		if done == 0 {
			done = m.execute(&code[0], n)
		}
		code = code[done:]
	}
}

// Plain Go has no vector interpreter, and leaves every instruction to [Machine.execute].
func interpretGo(*instruction, *Register) int    { return 0 }
func interpretFewGo(*instruction, *Register) int { return 0 }

// sliceForms holds the functions of one argument that have a vector kernel.
var sliceForms = [Opaque]func(dst, x []float64){
	Exp: simd.Exp, Expm1: simd.Expm1, Log: simd.Log, Log1p: simd.Log1p, Sin: simd.Sin, Cos: simd.Cos, Tanh: simd.Tanh,
}

// execute runs one instruction without the vector interpreter, and returns how
// many that disposes of.
func (m *Machine) execute(in *instruction, n int) int {
	to, a, b, c := m.registers[in.to][:n], m.registers[in.args[0]][:n], m.registers[in.args[1]][:n], m.registers[in.args[2]][:n]
	switch op := in.op; {
	case op == MulAdd:
		simd.MulAdd(to, a, b, c)
	case op == Mul:
		simd.Mul(to, a, b)
	case op == Add:
		simd.Add(to, a, b)
	case op == Sub:
		simd.Sub(to, a, b)
	case op == Pow:
		m.power(to, a, b)
	case op >= SkipIfNone:
		if !slices.ContainsFunc(a, func(condition float64) bool { return (condition != 0) == (op == SkipIfNone) }) {
			return 1 + int(in.detail)
		}
	case op >= Opaque:
		for lane := range to {
			to[lane] = m.program.functions[in.detail].call(a[lane], b[lane], c[lane])
		}
	case sliceForms[op] != nil:
		sliceForms[op](to, a)
	default:
		for lane := range to {
			to[lane] = op.apply(a[lane], b[lane], c[lane])
		}
	}
	return 1
}

// power takes fractional powers on a vector kernel. Whole powers, which people
// expect to be exact, and the edge cases are left to scalar code.
func (m *Machine) power(to, a, b []float64) {
	quick := m.scratch[:len(to)]
	if simd.FractionalPower(quick, a, b); math.IsNaN(simd.Sum(quick)) {
		for lane, y := range quick {
			if math.IsNaN(y) {
				quick[lane] = wholePower(a[lane], b[lane])
			}
		}
	}
	copy(to, quick)
}

// wholePower is math.Pow, but quick for the exponents that models usually have.
func wholePower(base, exponent float64) float64 {
	if !(0 <= exponent && exponent <= longestPower) || float64(int(exponent)) != exponent {
		return math.Pow(base, exponent)
	}
	product := 1.0
	for bits := int(exponent); bits > 0; bits /= 2 {
		if bits%2 == 1 {
			product *= base
		}
		base *= base
	}
	return product
}

// Eval returns a row of outputs for each row of inputs.
func (p *Program) Eval(points rows.Matrix) rows.Matrix {
	result := rows.New(points.Rows, len(p.outputs))
	m := p.NewMachine()
	registers := m.registers
	for lo := 0; lo < points.Rows; lo += Lanes {
		n := min(Lanes, points.Rows-lo)
		for lane := range n {
			for i, x := range points.Row(lo + lane) {
				registers[i][lane] = x
			}
		}
		m.Run(n)
		for lane := range n {
			row := result.Row(lo + lane)
			for i, output := range p.outputs {
				row[i] = registers[output][lane]
			}
		}
	}
	return result
}
