package main

import (
	"fmt"
	"slices"
)

// label names a place in the code.
type label string

func newLabel() label {
	fn.labels++
	return label(fmt.Sprint("l", fn.labels))
}

func mark(l label) { emit(instruction{op: "label", label: l}) }
func jump(l label) { emit(instruction{op: "jump", label: l}) }

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// jumpIf jumps if two integers stand in a relation, written as in Go.
func jumpIf(a *register, relation string, b value, to label) {
	in := operation("jumpIf", a, b)
	in.result, in.relation, in.label = nil, relation, to
	emit(in)
}

// setIf copies an integer into a variable, without a branch, if the relation holds.
func setIf(variable, from, a *register, relation string, b value) {
	in := operation("setIf", a, b, from, variable)
	in.result, in.relation, variable.origin = variable, relation, nil
	emit(in)
}

// when and while are the kernel's if and for. Go's own act only while it is recorded.
func when(a *register, relation string, b value, body func()) {
	done := newLabel()
	jumpIf(a, opposites[relation], b, done)
	body()
	mark(done)
}

func while(a *register, relation string, b value, body func()) {
	again := newLabel()
	fn.depth++
	if fn.lanes == 1 { // Go's compiler drops bounds checks only if the test comes first
		mark(again)
		when(a, relation, b, func() { body(); jump(again) })
	} else {
		when(a, relation, b, func() { mark(again); body(); jumpIf(a, relation, b, again) })
	}
	fn.depth--
}

// countUp runs body with i = 0, by, 2·by and so on below limit, and returns where it stopped.
func countUp(limit value, by int, body func(i *register)) *register {
	i := counter(0)
	while(i, "<", limit, func() {
		body(i)
		step(i, by)
	})
	return i
}

// countDown runs body and takes size from left, for as long as left has that much.
func countDown(left *register, size int, body func()) {
	while(left, ">=", size, func() {
		body()
		step(left, -size)
	})
}

// repeat runs body count times, using count up.
func repeat(count *register, body func()) { countDown(count, 1, body) }

// interleave takes an instruction from each of some independent formulas in turn. A
// processor looks too few instructions ahead to overlap long ones by itself.
func interleave(count int, formula func(i int)) {
	code := fn.code
	formulas := collect(count, func(i int) []*instruction {
		fn.code = nil
		formula(i)
		return fn.code
	})
	if fn.isX86() && len(formulas[0]) < 10 { // these overlap anyway, and their loads can then be folded
		formulas = [][]*instruction{slices.Concat(formulas...)}
	}
	for len(formulas) > 0 {
		for i, rest := range formulas {
			code, formulas[i] = append(code, rest[0]), rest[1:]
		}
		formulas = slices.DeleteFunc(formulas, func(rest []*instruction) bool { return len(rest) == 0 })
	}
	fn.code = code
}

// span is the stretch of a loop's slices that one vector covers.
type span struct {
	index, mask *register
	vector      int
}

func (s span) of(slice address) address { return slice.by(s.index).vector(s.vector).within(s.mask) }

// loadSpans returns the vectors that some spans cover in a slice.
func loadSpans(spans []span, slice address) []*register {
	return collect(len(spans), func(v int) *register { return load(spans[v].of(slice)) })
}

// wholeTurns covers n elements, unroll vectors at a time, until too few are left.
// It returns where it stopped.
func wholeTurns(n *register, unroll int, body func([]span)) *register {
	return countUp(add(n, 1-unroll*fn.lanes), unroll*fn.lanes, func(index *register) {
		body(collect(unroll, func(v int) span { return span{index, nil, v} }))
	})
}

// shortSpan returns a span that stops early if fewer than a vector's elements are left.
func shortSpan(index *register, vector int, left *register) span {
	count := counter(fn.lanes)
	setIf(count, left, left, "<", fn.lanes)
	return span{index, firstLanes(count), vector}
}

// eachVector covers n elements with whole turns, and the rest a vector at a time.
func eachVector(n *register, unroll int, body func([]span)) {
	if fn.lanes == 1 {
		wholeTurns(n, 1, body)
		return
	}
	index := wholeTurns(n, unroll, body)
	while(index, "<", n, func() {
		body([]span{shortSpan(index, 0, add(negate(index), n))})
		step(index, fn.lanes)
	})
}

// eachTile covers some columns, the widest number of vectors at a time, and then
// as many as are left. It gives body the place of each vector within a row, and
// calls next to move on.
func eachTile(cols *register, widest int, body func([]span), next func()) {
	spans := func(count int, last *register) []span {
		return collect(count, func(v int) span { return span{nil, either(v == count-1, last, nil), v} })
	}
	countDown(cols, widest*fn.lanes, func() {
		body(spans(widest, nil))
		next()
	})
	done := newLabel()
	fn.depth++ // narrow matrices spend all their time here
	for count := either(fn.lanes == 1, widest-1, widest); count > 0; count-- {
		when(cols, ">", (count-1)*fn.lanes, func() {
			body(spans(count, firstLanes(add(cols, -(count-1)*fn.lanes))))
			jump(done)
		})
	}
	fn.depth--
	mark(done)
}
