package autodiff

import "slices"

// Program computes outputs from inputs, on registers that each hold one value
// for every lane. It is safe for concurrent use.
type Program struct {
	code      []instruction
	registers int
	// The inputs come first among the registers.
	inputs    int
	outputs   []int32
	constants []constant
	opaque    []func(a, b, c float64) float64
}

// instruction sets register to from the registers in args.
type instruction struct {
	op Op
	// function is the position of an opaque function.
	function int32
	to       int32
	args     [3]int32
}

type constant struct {
	register int32
	value    float64
}

// Compile returns the program that computes outputs. inputs must list every
// input that they depend on, and may list more.
func (g *Graph) Compile(inputs, outputs []Node) *Program {
	order := g.Reach(outputs...)
	p := &Program{registers: len(inputs), inputs: len(inputs), opaque: slices.Clip(g.opaque)}
	// lastUse is the last node that reads each node, or 0 if it must be kept.
	lastUse := make([]Node, len(g.nodes))
	for _, n := range order {
		for _, arg := range g.Args(n) {
			if g.Op(arg).Arity() > 0 {
				lastUse[arg] = n
			}
		}
	}
	for _, n := range outputs {
		lastUse[n] = 0
	}
	register := slices.Repeat([]int32{-1}, len(g.nodes))
	for i, n := range inputs {
		register[n] = int32(i)
	}
	var free []int32
	for _, n := range order {
		if register[n] >= 0 {
			continue
		}
		if g.Op(n) == Input {
			panic("autodiff: the input " + g.Name(n) + " is not listed")
		}
		if value, ok := g.Value(n); ok {
			register[n] = p.newRegister()
			p.constants = append(p.constants, constant{register[n], value})
			continue
		}
		next := instruction{op: g.Op(n), function: int32(g.nodes[n].detail)}
		for i, arg := range g.Args(n) {
			next.args[i] = register[arg]
			if lastUse[arg] == n {
				lastUse[arg] = 0
				free = append(free, register[arg])
			}
		}
		// The register freed last is the likeliest to be in the cache.
		if last := len(free) - 1; last >= 0 {
			next.to, free = free[last], free[:last]
		} else {
			next.to = p.newRegister()
		}
		register[n] = next.to
		p.code = append(p.code, next)
	}
	for _, n := range outputs {
		p.outputs = append(p.outputs, register[n])
	}
	return p
}

func (p *Program) newRegister() int32 {
	p.registers++
	return int32(p.registers - 1)
}

// Len returns the number of instructions, a measure of a run's cost.
func (p *Program) Len() int { return len(p.code) }

// Bytes returns the memory that one of the program's machines takes.
func (p *Program) Bytes() int64 { return int64(p.registers) * Lanes * 8 }
