package main

// This file is a small language for formulas that treat every lane alike. A
// formula is a Go function that calls the operations below; it is run once for
// each target, which writes out the code as it goes.

// value is an operand: a Go number, a [place], or the result of an operation.
// A place is read anew at each use, and so takes up no register.
type value = any

// place is an argument of the kernel, or a row of one.
type place struct {
	argument string
	row      int
	moving   bool // row counts from the current step of [forRows]
}

func arg(name string) place { return place{argument: name} }

// at is a fixed row of an argument; next is a row counted from the loop's.
func (p place) at(row int) place   { return place{p.argument, row, false} }
func (p place) next(row int) place { return place{p.argument, row, true} }

// target writes out a formula for one instruction set.
type target interface {
	apply(operation string, operands ...value) value
	store(to place, v value)
	assign(variable, v value)
	loop(stride int, body func())
}

// out is the target being written. It is global, as avo's own state is.
var out target

func add(a, b value) value     { return out.apply("add", a, b) }
func sub(a, b value) value     { return out.apply("sub", a, b) }
func mul(a, b value) value     { return out.apply("mul", a, b) }
func div(a, b value) value     { return out.apply("div", a, b) }
func larger(a, b value) value  { return out.apply("larger", a, b) }  // b if either is NaN
func smaller(a, b value) value { return out.apply("smaller", a, b) } // b if either is NaN
func abs(a value) value        { return out.apply("abs", a) }
func sqrt(a value) value       { return out.apply("sqrt", a) }
func exp(a value) value        { return out.apply("exp", a) }
func log(a value) value        { return out.apply("log", a) }

// mulAdd is a·b + c.
func mulAdd(a, b, c value) value { return out.apply("mulAdd", a, b, c) }

// ifLess is then where a < b, and elsewhere otherwise.
func ifLess(a, b, then, otherwise value) value { return out.apply("ifLess", a, b, then, otherwise) }

func square(a value) value        { return mul(a, a) }
func clamp(lo, hi, a value) value { return smaller(hi, larger(lo, a)) }
func store(to place, v value)     { out.store(to, v) }
func increase(sum place, v value) { store(sum, add(sum, v)) }

// variable returns a copy of v, which [set] may change.
func variable(v value) value { return out.apply("copy", v) }
func set(variable, v value)  { out.assign(variable, v) }

// forRows repeats body for each whole group of stride rows in the kernel's
// first slice.
func forRows(stride int, body func()) { out.loop(stride, body) }

// formula is a kernel that treats every lane alike. Its slices must all be as
// long as the first.
type formula struct {
	name, parameters string
	doc              string // follows the name in the doc comment
	body             func()
}
