package main

import (
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// vectorTarget writes a formula as assembly: a loop over the vectors of a row.
type vectorTarget struct {
	signature
	set         asmgen.Target
	bases       map[string]reg.Register // each points at the current vector of its first row
	row, offset reg.Register            // the step of a loop, in rows and in bytes
}

func writeVector(set asmgen.Target, f formula) {
	t := &vectorTarget{signature: parse(f.parameters), set: set, bases: map[string]reg.Register{}}
	out = t
	function(set, private(f.name), f.parameters)
	var stepped []reg.Register
	for _, name := range t.names {
		kind, component := t.types[name], build.Param(name)
		if kind == "float32" {
			continue
		} else if kind[0] == '[' {
			component = component.Base()
		}
		t.bases[name] = build.Load(component, build.GP64())
		if kind != "[]float32" {
			stepped = append(stepped, t.bases[name])
		}
	}
	asmgen.Repeat(asmgen.Constant(lanes/set.Lanes()), func() {
		f.body()
		for _, base := range stepped {
			asmgen.Advance(base, set.Bytes())
		}
	})
	asmgen.Return()
}

func (t *vectorTarget) address(p place) operand.Mem {
	switch kind := t.types[p.argument]; {
	case kind == "float32":
		return asmgen.Argument(p.argument)
	case kind == "[]float32":
		return operand.Mem{Base: t.bases[p.argument], Index: t.row, Scale: 4}
	case p.moving:
		return operand.Mem{Base: t.bases[p.argument], Index: t.offset, Scale: 1, Disp: p.row * rowBytes}
	default:
		return operand.Mem{Base: t.bases[p.argument], Disp: p.row * rowBytes}
	}
}

// register brings an operand into a register.
func (t *vectorTarget) register(v value) asmgen.Value {
	switch v := v.(type) {
	case int:
		return t.set.Const(float64(v))
	case float64:
		return t.set.Const(v)
	case place:
		if strings.HasSuffix(t.types[v.argument], "float32") {
			return t.set.Broadcast(t.address(v))
		}
		return t.set.Load(t.address(v), nil)
	}
	return v.(asmgen.Value)
}

func (t *vectorTarget) apply(operation string, operands ...value) value {
	r := make([]asmgen.Value, len(operands))
	for i, operand := range operands {
		r[i] = t.register(operand)
	}
	set := t.set
	switch len(r) {
	case 1:
		return map[string]func(asmgen.Value) asmgen.Value{
			"copy": set.Copy, "abs": set.Abs, "sqrt": set.Sqrt, "exp": set.Exp, "log": set.Log,
		}[operation](r[0])
	case 2:
		return map[string]func(a, b asmgen.Value) asmgen.Value{
			"add": set.Add, "sub": set.Sub, "mul": set.Mul, "div": set.Div, "larger": set.Max, "smaller": set.Min,
		}[operation](r[0], r[1])
	case 3:
		return set.MulAdd(r[0], r[1], r[2])
	}
	return selectLess(set, r[0], r[1], r[2], r[3])
}

func (t *vectorTarget) store(to place, v value) { t.set.Store(t.address(to), t.register(v), nil) }

func (t *vectorTarget) assign(variable, v value) { t.set.Assign(t.register(variable), t.register(v)) }

func (t *vectorTarget) loop(stride int, body func()) {
	t.row, t.offset = asmgen.Constant(0), asmgen.Constant(0)
	left := asmgen.Length(t.slices[0])
	while(left, stride, func() {
		body()
		asmgen.Advance(t.row, stride)
		asmgen.Advance(t.offset, stride*rowBytes)
	})
}
