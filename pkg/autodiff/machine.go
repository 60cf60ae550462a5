package autodiff

import "github.com/gamut-sim/gamut/pkg/rows"

// Lanes is the number of points that a [Machine] evaluates at once.
const Lanes = 32

// Register holds one value for each lane.
type Register = [Lanes]float64

// Machine runs a program, for one goroutine. Set its inputs, call
// [Machine.Run] and read its outputs; none of that allocates. A lane's results
// depend on that lane's inputs alone.
type Machine struct {
	program   *Program
	registers []Register
}

// NewMachine returns a machine whose inputs are all zero.
func (p *Program) NewMachine() *Machine {
	m := &Machine{p, make([]Register, max(p.registers, 1))}
	for _, c := range p.constants {
		for lane := range Lanes {
			m.registers[c.register][lane] = c.value
		}
	}
	return m
}

// Input returns the register of input i. It keeps its values between runs.
func (m *Machine) Input(i int) *Register { return &m.registers[:m.program.inputs][i] }

// Output returns the register of output i, to be read only. An output that is
// also an input shares that input's register.
func (m *Machine) Output(i int) *Register { return &m.registers[m.program.outputs[i]] }

// Run computes the outputs of the first n lanes. Those of the rest are
// undefined. Run(1) is the cheap way to evaluate a single point.
func (m *Machine) Run(n int) {
	for i := range m.program.code {
		in := &m.program.code[i]
		to, a, b, c := &m.registers[in.to], &m.registers[in.args[0]], &m.registers[in.args[1]], &m.registers[in.args[2]]
		for lane := range n {
			if in.op == Opaque {
				to[lane] = m.program.opaque[in.function](a[lane], b[lane], c[lane])
			} else {
				to[lane] = in.op.apply(a[lane], b[lane], c[lane])
			}
		}
	}
}

// Eval returns a row of outputs for each row of inputs.
func (p *Program) Eval(points rows.Matrix) rows.Matrix {
	result := rows.New(points.Rows, len(p.outputs))
	m := p.NewMachine()
	for lo := 0; lo < points.Rows; lo += Lanes {
		n := min(Lanes, points.Rows-lo)
		for lane := range n {
			for i, x := range points.Row(lo + lane) {
				m.Input(i)[lane] = x
			}
		}
		m.Run(n)
		for lane := range n {
			row := result.Row(lo + lane)
			for i := range row {
				row[i] = m.Output(i)[lane]
			}
		}
	}
	return result
}
