package exact

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
)

const (
	// Pruning spares nearly all of a node's designs, so enumeration is worth a
	// try on very many.
	mostEnumerated     = 1e9
	workPerEnumeration = 50 * Millisecond
)

// worthEnumerating reports whether choosing size of n candidates is likely to
// cost less by [enumeration] than by relaxing and branching.
func (v *solver) worthEnumerating(n, size int) bool {
	cost := float64(size * size)
	for i := range size - 1 {
		cost *= float64(n-i) / float64(i+1)
	}
	return size <= 1 || cost < v.mostEnumerated
}

// enumeration lists designs depth first, growing a Cholesky factor as it goes.
// A candidate's gain, its log-determinant given those picked, can only fall. So
// with the candidates in order of gain, a branch ends as soon as the next few
// gains cannot make up the target.
type enumeration struct {
	Problem
	target             float64
	levels             []level
	path, found        []int
	pivot              []float64
	work, workPerEntry Work
}

// level holds the candidates that may follow the picks made so far.
type level struct {
	order []entry
	// Each entry has a record here: its conditional covariance, then its rows
	// of the Cholesky factor.
	records []float64
}

type entry struct {
	gain              float64
	candidate, record int
}

// best returns the best design and its log-determinant, or −∞ if none reaches
// the target. It gives up if that takes too long: whole says that it did not.
func (e *enumeration) best(p Problem, target float64, work *Work) (design []int, logDet float64, whole bool) {
	if p.Size == 0 {
		return nil, 0, true
	}
	n, block := p.Covariance.Rows/p.Width, p.Width*p.Width
	e.Problem, e.target, e.found = p, target, e.found[:0]
	e.work, e.workPerEntry = 0, Work(8+block*(p.Size*p.Width+4)/2)
	e.path, e.pivot, e.levels = resize(e.path, p.Size), resize(e.pivot, 2*block), resize(e.levels, p.Size)
	first := &e.levels[0]
	first.order, first.records = first.order[:0], resize(first.records, n*block)
	for j := range n {
		p.ownBlock(first.records[j*block:], j)
		first.insert(entry{e.gain(first.records[j*block:]), j, j * block})
	}
	e.descend(0, 0)
	*work += e.work
	if len(e.found) == 0 {
		return nil, math.Inf(-1), e.work < workPerEnumeration
	}
	return e.found, e.target - Tolerance, e.work < workPerEnumeration
}

// descend tries each pick at a depth, after picks whose log-determinant is sum.
func (e *enumeration) descend(depth int, sum float64) {
	order, left := e.levels[depth].order, e.Size-depth
	for ; len(order) >= left && e.work < workPerEnumeration; order = order[1:] {
		hope := sum
		for _, next := range order[:left-1] {
			hope += next.gain
		}
		// Candidates too weak to be even the last pick are out for good.
		for len(order) >= left && hope+order[len(order)-1].gain < e.target {
			order = order[:len(order)-1]
		}
		if len(order) < left {
			return
		}
		e.path[depth] = order[0].candidate
		if left == 1 {
			e.found, e.target = append(e.found[:0], e.path...), sum+order[0].gain+Tolerance
			return
		}
		e.extend(depth, order[0], order[1:], e.target-hope)
		e.descend(depth+1, sum+order[0].gain)
	}
}

// extend fills the next level with those of others whose gain, given the pick,
// is at least floor.
func (e *enumeration) extend(depth int, pick entry, others []entry, floor float64) {
	w, from, to := e.Width, &e.levels[depth], &e.levels[depth+1]
	block, known := w*w, depth*w
	size := block + w*(known+w)
	to.order, to.records = to.order[:0], resize(to.records, len(others)*size)
	e.work += Work(len(others)+2) * e.workPerEntry
	picked := from.records[pick.record:]
	if w == 1 {
		// The same steps on numbers in place of blocks.
		row, scale, least := e.Covariance.Row(pick.candidate), 1/math.Sqrt(picked[0]), math.Exp(floor)
		for i, other := range others {
			old, record := from.records[other.record:][:size-1], to.records[i*size:][:size]
			shared := row[other.candidate]
			for k := 1; k < len(old); k++ {
				shared -= old[k] * picked[k]
				record[k] = old[k]
			}
			shared *= scale
			record[0], record[size-1] = old[0]-shared*shared, shared
			if record[0] > least {
				to.insert(entry{math.Log(record[0]), other.candidate, i * size})
			}
		}
		return
	}
	pivot := e.pivot[block:]
	copy(pivot, picked[:block])
	linalg.CholeskyBlock(pivot, w)
	for i, other := range others {
		old, record := from.records[other.record:], to.records[i*size:]
		for a := range w {
			covariance := e.Covariance.Row(other.candidate*w + a)[pick.candidate*w:]
			row := record[block+a*(known+w):][:known+w]
			copy(row[:known], old[block+a*known:])
			fresh := row[known:]
			for b := range w {
				shared := covariance[b] - dot(row[:known], picked[block+b*known:])
				fresh[b] = (shared - dot(fresh[:b], pivot[b*w:])) / pivot[b*w+b]
			}
			for b := range a + 1 {
				record[a*w+b] = old[a*w+b] - dot(fresh, record[block+b*(known+w)+known:])
			}
		}
		if gain := e.gain(record); gain >= floor {
			to.insert(entry{gain, other.candidate, i * size})
		}
	}
}

func (e *enumeration) gain(record []float64) float64 {
	copy(e.pivot[:e.Width*e.Width], record)
	return linalg.CholeskyBlock(e.pivot, e.Width)
}

// insert keeps the entries in order of falling gain. They come nearly so.
func (l *level) insert(e entry) {
	at := len(l.order)
	for at > 0 && l.order[at-1].gain < e.gain {
		at--
	}
	l.order = slices.Insert(l.order, at, e)
}

// dot is for vectors too short to repay a call to a vector kernel.
func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
