package main

import "slices"

// label is a place in the code. The zero label is none.
type label int

func newLabel() label {
	fn.labels++
	return label(fn.labels)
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

// countDown runs body and takes size from left, for as long as left has that much.
func countDown(left *register, size int, body func()) {
	while(left, ">=", size, func() {
		body()
		step(left, -size)
	})
}

// repeat runs body count times, using count up.
func repeat(count *register, body func()) { countDown(count, 1, body) }

// interleave deals out the instructions of independent formulas in turn. A
// processor looks too few instructions ahead to overlap long ones by itself.
func interleave(count int, formula func(i int)) {
	code := fn.code
	var hands [][]*instruction
	for i := range count {
		fn.code = nil
		formula(i)
		hands = append(hands, fn.code)
	}
	if fn.isX86() && len(hands[0]) < 10 { // these overlap anyway, and their loads can then be folded
		hands = [][]*instruction{slices.Concat(hands...)}
	}
	for len(hands) > 0 {
		for i, hand := range hands {
			code, hands[i] = append(code, hand[0]), hand[1:]
		}
		hands = slices.DeleteFunc(hands, func(hand []*instruction) bool { return len(hand) == 0 })
	}
	fn.code = code
}

// span is the stretch of a loop's slices that one vector covers.
type span struct {
	index, mask *register
	vector      int
}

func (s span) of(slice address) address { return slice.by(s.index).vector(s.vector).within(s.mask) }

// wholeTurns covers n elements, unroll vectors at a time, until too few are left.
// It returns where it stopped.
func wholeTurns(n *register, unroll int, body func([]span)) (index *register) {
	index = counter(0)
	while(index, "<", add(n, 1-unroll*fn.lanes), func() {
		var spans []span
		for v := range unroll {
			spans = append(spans, span{index, nil, v})
		}
		body(spans)
		step(index, unroll*fn.lanes)
	})
	return index
}

// shortSpan returns a span that stops early if fewer than a vector's elements are left.
func shortSpan(index *register, vector int, left *register) span {
	if fn.lanes == 1 {
		return span{index, nil, vector}
	}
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
	spans := func(count int, last *register) (all []span) {
		for v := range count {
			all = append(all, span{nil, either(v == count-1, last, nil), v})
		}
		return all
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
