package autodiff

import (
	"math"
	"slices"
)

// Program computes outputs from inputs, on registers that each hold one value
// for every lane. It is safe for concurrent use.
type Program struct {
	code      []instruction
	registers int
	// The inputs come first among the registers.
	inputs    int
	outputs   []int32
	constants []constant
	functions []foreign
}

// instruction sets register to from the registers in args. The operator Input
// copies. The generator of the vector interpreter knows this layout.
type instruction struct {
	op    Op
	flags Flags
	to    int32
	args  [3]int32
	// detail is the position of a foreign function, the bits of a constant factor, or
	// how many instructions to skip.
	detail uint64
}

// Flags are ways to spare loads, which are what limits the interpreter. It keeps
// each result in vector registers.
type Flags uint8

const (
	// Follows says that the operator's main argument is the result before.
	Follows Flags = 1 << iota
	// Fleeting says that only the next instruction reads the result, so that it need not go to memory.
	Fleeting
	// Scales marks a product whose second factor is a constant, which is read once
	// and not for every lane.
	Scales
	// Turns says that what follows is the operator's second choice of argument.
	Turns
)

type constant struct {
	register int32
	value    float64
}

// Compile returns the program that computes outputs. inputs must list every
// input that they depend on, and may list more. It may also list an expression,
// whose value the caller then supplies.
func (g *Graph) Compile(inputs, outputs []Node) *Program {
	c := g.newCompiler(inputs, outputs)
	c.emitAll()
	for _, n := range outputs {
		c.outputs = append(c.outputs, c.register[n])
	}
	return c.finish()
}

// CompileLoop returns a program without outputs. Each time that it runs, it
// replaces its first inputs by next, all at once.
func (g *Graph) CompileLoop(inputs, next []Node) *Program {
	c := g.newCompiler(inputs, next)
	// A new value goes straight to its place if the old one is dead by then.
	turn := make([]int, g.Len())
	for i, t := range c.order {
		if t.guard == Const {
			turn[t.node] = i
		}
	}
	for i, n := range next {
		if last := c.lastUse[inputs[i]]; last != forever && turn[last] <= turn[n] {
			c.home[n] = int32(i)
		}
	}
	c.emitAll()
	var moves []instruction
	for i, n := range next {
		from := c.register[n]
		if from == int32(i) {
			continue
		}
		if int(from) < len(next) && inputs[from] == n {
			// A lag: its source may be overwritten before it is read.
			saved := c.newRegister()
			c.code = append(c.code, move(saved, from))
			from = saved
		}
		moves = append(moves, move(int32(i), from))
	}
	c.code = append(c.code, moves...)
	return c.finish()
}

func move(to, from int32) instruction { return instruction{op: Input, to: to, args: [3]int32{from}} }

// compiler gives each node a register, and takes it back after its last use.
type compiler struct {
	*Program
	graph    *Graph
	order    []task
	register []int32 // by node, or −1
	lastUse  []Node  // by node: the last node that reads it
	home     map[Node]int32
	free     []int32
	last     Node // that was emitted
}

const forever = Node(math.MaxInt32)

func (g *Graph) newCompiler(inputs, results []Node) *compiler {
	c := &compiler{
		Program:  &Program{registers: len(inputs), inputs: len(inputs), functions: slices.Clip(g.functions)},
		graph:    g,
		register: slices.Repeat([]int32{-1}, g.Len()),
		lastUse:  make([]Node, g.Len()),
		home:     map[Node]int32{},
	}
	for i, n := range inputs {
		c.register[n] = int32(i)
	}
	given := func(n Node) bool { return c.register[n] >= 0 }
	c.order = g.schedule(slices.DeleteFunc(g.reach(results, given), given), results)
	for _, t := range c.order {
		// What a guard reads, the choice after it reads too.
		if t.guard == Const {
			for _, arg := range g.Args(t.node) {
				c.lastUse[arg] = t.node
			}
		}
	}
	for _, n := range results {
		c.lastUse[n] = forever
	}
	return c
}

func (c *compiler) emitAll() {
	for _, t := range c.order {
		n := t.node
		if t.guard != Const {
			c.code, c.last = append(c.code, instruction{op: t.guard, args: [3]int32{c.register[n]}, detail: uint64(t.skips)}), Zero
			continue
		}
		if c.graph.Op(n) == Input {
			panic("autodiff: the input " + c.graph.Name(n) + " is not listed")
		}
		if value, ok := c.graph.Value(n); ok {
			c.register[n], c.lastUse[n] = c.newRegister(), forever
			c.constants = append(c.constants, constant{c.register[n], value})
		} else {
			c.emit(n)
		}
	}
}

func (c *compiler) emit(n Node) {
	next := instruction{op: c.graph.Op(n), detail: c.graph.nodes[n].detail}
	args := slices.Clone(c.graph.Args(n))
	if next.op.commutes() && args[1] == c.last {
		args[0], args[1] = args[1], args[0]
	}
	if next.op == Mul || next.op == MulAdd {
		if c.graph.Op(args[0]) == Const {
			args[0], args[1] = args[1], args[0]
		}
		if c.graph.Op(args[1]) == Const {
			next.flags, next.detail = Scales, c.graph.nodes[args[1]].detail
		}
	}
	main, atHand := next.op.Main(), c.last != Zero && max(next.op, c.graph.Op(c.last)) < Pow
	if second := next.op.Second(); atHand && next.flags != Scales && args[main] != c.last && args[second] == c.last {
		next.flags, main = Turns, second
	}
	if atHand && args[main] == c.last {
		next.flags |= Follows
		readsAgain := slices.Contains(slices.Delete(slices.Clone(args), main, main+1), c.last)
		if c.lastUse[c.last] == n && !readsAgain {
			c.code[len(c.code)-1].flags |= Fleeting
		}
	}
	c.last = n
	for i, arg := range args {
		next.args[i] = c.register[arg]
		if c.lastUse[arg] == n && int(c.register[arg]) >= c.inputs {
			c.lastUse[arg] = forever // so that x·x frees x once
			c.free = append(c.free, c.register[arg])
		}
	}
	if home, ok := c.home[n]; ok {
		next.to = home
	} else if last := len(c.free) - 1; last >= 0 {
		// The register freed last is the likeliest to be in the cache.
		next.to, c.free = c.free[last], c.free[:last]
	} else {
		next.to = c.newRegister()
	}
	c.register[n] = next.to
	c.code = append(c.code, next)
}

func (c *compiler) finish() *Program {
	// An operator that is no instruction stands past the end, to stop the interpreter.
	c.code = append(c.code, instruction{op: Const})[:len(c.code)]
	return c.Program
}

func (p *Program) newRegister() int32 {
	p.registers++
	return int32(p.registers - 1)
}

// Len returns the number of instructions, a measure of a run's cost.
func (p *Program) Len() int { return len(p.code) }
