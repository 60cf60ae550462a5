package space

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// block holds one unit point of a region in each lane of the evaluator.
type block struct {
	unit      []autodiff.Register // one for each coordinate
	violation autodiff.Register
}

// population is a set of points that move side by side.
type population []*block

func (r *region) newBlock() *block { return &block{unit: make([]autodiff.Register, len(r.axes))} }

// scatter fills b with uniform draws from the whole cube.
func (r *region) scatter(b *block, machine *autodiff.Machine, stream *random.Stream) {
	for j := range b.unit {
		for lane := range lanes {
			b.unit[j][lane] = stream.Float64()
		}
	}
	r.evaluate(b, machine)
}

// evaluate sets b's violations, and leaves its values in the machine's inputs.
func (r *region) evaluate(b *block, machine *autodiff.Machine) {
	for j, a := range r.axes {
		a.values(machine.Input(j), &b.unit[j])
	}
	machine.Run(lanes)
	b.violation = *machine.Output(0)
}

// feasible counts the points that are inside the region.
func (b *block) feasible() (n int) {
	for _, violation := range b.violation {
		if violation == 0 {
			n++
		}
	}
	return n
}

func (p population) size() int { return len(p) * lanes }

func (p population) clone() population {
	copied := make(population, len(p))
	for i, b := range p {
		copied[i] = &block{slices.Clone(b.unit), b.violation}
	}
	return copied
}

// violations returns those of all points, in ascending order.
func (p population) violations() []float64 {
	all := make([]float64, 0, p.size())
	for _, b := range p {
		all = append(all, b.violation[:]...)
	}
	slices.Sort(all)
	return all
}

// cull replaces the points above a level by copies of the rest, each copied
// about equally often.
func (p population) cull(level float64) {
	var kept, lost []int
	for i := range p.size() {
		if p[i/lanes].violation[i%lanes] <= level {
			kept = append(kept, i)
		} else {
			lost = append(lost, i)
		}
	}
	for n, i := range lost {
		parent := kept[n%len(kept)]
		from, to := p[parent/lanes], p[i/lanes]
		for j := range to.unit {
			to.unit[j][i%lanes] = from.unit[j][parent%lanes]
		}
		to.violation[i%lanes] = from.violation[parent%lanes]
	}
}

// autocorrelation returns the largest correlation of a coordinate with its start,
// 1 − E(u − u₀)²/(2 Var u₀).
func (p population) autocorrelation(start population) float64 {
	largest := 0.0
	for j := range p[0].unit {
		origin := start[0].unit[j][0] // spares the variance a cancellation
		var sum, squares, moved float64
		for i, b := range p {
			for lane, u := range &start[i].unit[j] {
				offset, step := u-origin, b.unit[j][lane]-u
				sum, squares, moved = sum+offset, squares+float64(offset*offset), moved+float64(step*step)
			}
		}
		if spread := squares - sum*sum/float64(p.size()); spread > 0 {
			largest = max(largest, 1-moved/(2*spread))
		}
	}
	return largest
}
