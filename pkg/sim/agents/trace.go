package agents

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// trace records how many agents are in each state along a path. An entry holds
// from its time until the next entry's.
type trace struct {
	model *model
	// everyStep makes an entry at each step, and not only where agents move.
	everyStep bool
	times     []int
	counts    []int32
}

func (tr *trace) start(states []state) {
	tr.times = append(tr.times[:0], 0)
	tr.counts = append(tr.counts[:0], make([]int32, len(tr.model.states))...)
	for _, s := range states {
		tr.counts[s]++
	}
}

func (tr *trace) advance(step int, moves []move) {
	first := step
	if tr.everyStep {
		first = tr.times[len(tr.times)-1] + 1
	}
	for t := first; t <= step; t++ {
		tr.counts = append(tr.counts, tr.entry(len(tr.times)-1)...)
		tr.times = append(tr.times, t)
	}
	counts := tr.entry(len(tr.times) - 1)
	for _, mv := range moves {
		t := tr.model.transitions[mv.transition]
		counts[t.from]--
		counts[t.to]++
	}
}

func (tr *trace) entry(i int) []int32 {
	states := len(tr.model.states)
	return tr.counts[i*states : (i+1)*states]
}

// find returns the entry that holds at time t.
func (tr *trace) find(t int) int {
	next, _ := slices.BinarySearch(tr.times, t+1)
	return next - 1
}

// weight returns the share of the times 0, 1, …, steps at which entry i holds.
func (tr *trace) weight(i int) float64 {
	end := tr.model.steps + 1
	if i+1 < len(tr.times) {
		end = tr.times[i+1]
	}
	return float64(end-tr.times[i]) / float64(tr.model.steps+1)
}

// branchFrom makes tr a copy of trunk as far as time t.
func (tr *trace) branchFrom(trunk *trace, t int) {
	n := trunk.find(t) + 1
	tr.times = append(tr.times[:0], trunk.times[:n]...)
	tr.counts = append(tr.counts[:0], trunk.counts[:n*len(tr.model.states)]...)
}

// resize returns a matrix of the given shape, in m's memory if that is enough.
func resize(m rows.Matrix, height, width int) rows.Matrix {
	return rows.Matrix{Rows: height, Cols: width, Data: slices.Grow(m.Data[:0], height*width)[:height*width]}
}
