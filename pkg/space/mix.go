package space

import (
	"context"
	"math"
	"math/bits"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// effort says when mixing stops: once the population's correlation with its start is
// this low, or after this many sweeps.
type effort struct {
	autocorrelation float64
	sweeps          int
}

var (
	within  = effort{0.6, 4}  // at each level of a descent
	after   = effort{0.2, 8}  // after a descent, to part the last copies
	between = effort{0.2, 64} // between the populations that are handed out
)

const (
	jointMoves    = 4 // in a sweep
	blocksPerTask = 4
)

// mix moves p's points by Metropolis steps that keep the uniform distribution
// on {violation ≤ level}, and reports whether they forgot their start.
//
// Every step is a multiple of the difference between two points of the
// population as it stood at the start (differential evolution: ter Braak,
// 2006). So proposals are symmetric, a step is accepted if it stays inside,
// and steps take the region's size and direction with no tuning.
func (r *region) mix(ctx context.Context, p population, level float64, e effort, stream *random.Stream) bool {
	start, walkers := p.clone(), make([]*walker, parallel.Workers())
	for range e.sweeps {
		seed := int64(stream.Uint64())
		err := parallel.For(ctx, len(p), blocksPerTask, func(worker, lo, hi int) {
			if walkers[worker] == nil {
				walkers[worker] = r.newWalker(start, level)
			}
			for i := lo; i < hi; i++ {
				walkers[worker].sweep(p[i], random.New(seed, "sweep", i))
			}
		})
		if err != nil {
			return false
		}
		if p.autocorrelation(start) <= e.autocorrelation {
			return true
		}
	}
	return false
}

// walker moves one block at a time. Between steps its machine's inputs hold
// the block's values.
type walker struct {
	region  *region
	guides  population // whose differences are the steps
	level   float64
	machine *autodiff.Machine
	stream  random.Stream
	block   *block
	trials  []trial
	escaped uint64 // a bit for each lane whose trial left the cube
}

// trial is a proposed change to one coordinate.
type trial struct {
	coordinate     int
	unit, oldValue autodiff.Register
}

func (r *region) newWalker(guides population, level float64) *walker {
	return &walker{region: r, guides: guides, level: level, machine: r.violation.NewMachine(), trials: make([]trial, 0, len(r.axes))}
}

// sweep tries three kinds of move. One coordinate alone mixes well in the
// corners of a simplex. A transfer from one parameter to another keeps their
// sum. A move in all coordinates follows a band in any direction and, at full
// length, carries a point between separate parts of the region.
func (w *walker) sweep(b *block, stream random.Stream) {
	w.block, w.stream = b, stream
	w.region.evaluate(b, w.machine)
	axes := w.region.axes
	for j, a := range axes {
		w.propose(j, w.pair(), j, w.scale(1))
		w.decide()
		if len(axes) > 1 {
			k := (j + 1 + w.stream.IntN(len(axes)-1)) % len(axes)
			guides, scale := w.pair(), w.scale(1)
			w.propose(j, guides, j, scale)
			w.propose(k, guides, j, -scale*a.span/axes[k].span)
			w.decide()
		}
	}
	for move := range jointMoves {
		guides, scale := w.pair(), 1.0
		if move > 0 {
			scale = w.scale(1 / math.Sqrt(float64(len(axes))))
		}
		for j := range axes {
			w.propose(j, guides, j, scale)
		}
		w.decide()
	}
}

// scale returns about the usual size three times in four, and else one of any
// smaller order, for where the region is narrower than its spread.
func (w *walker) scale(usual float64) float64 {
	size := usual * (0.5 + w.stream.Float64())
	if w.stream.IntN(4) > 0 {
		return size
	}
	return math.Ldexp(size, -1-w.stream.IntN(1+w.stream.IntN(40)))
}

// pair is two guides for each lane: two blocks, each with its lanes rotated.
type pair struct {
	from, to         *block
	fromTurn, toTurn uint
}

func (w *walker) pair() pair {
	from, to := uint(w.stream.IntN(w.guides.size())), uint(w.stream.IntN(w.guides.size()))
	return pair{w.guides[from/lanes], w.guides[to/lanes], from, to}
}

// propose shifts a coordinate by scale times the guides' difference in another.
func (w *walker) propose(coordinate int, guides pair, along int, scale float64) {
	w.trials = w.trials[:len(w.trials)+1]
	t, value := &w.trials[len(w.trials)-1], w.machine.Input(coordinate)
	t.coordinate, t.oldValue = coordinate, *value
	unit, from, to := &w.block.unit[coordinate], &guides.from.unit[along], &guides.to.unit[along]
	var escaped uint64
	for lane := range uint(lanes) {
		u := unit[lane] + float64(scale*(to[(lane+guides.toTurn)%lanes]-from[(lane+guides.fromTurn)%lanes]))
		t.unit[lane] = u
		// In the order of their bits, NaN and negative numbers come after 1.
		escaped |= bit(math.Float64bits(u) >= math.Float64bits(1)) << lane
	}
	w.escaped |= escaped
	w.region.axes[coordinate].values(value, &t.unit)
}

// decide keeps the trials in the lanes where they stay below the level.
// Whether they do is a coin toss, so masks serve better than branches.
func (w *walker) decide() {
	w.machine.Run(lanes)
	violation := w.machine.Output(0)
	var accepted uint64
	for lane := range uint(lanes) {
		accepted |= bit(violation[lane] <= w.level) << lane
	}
	accepted &^= w.escaped
	copyLanes(&w.block.violation, violation, accepted)
	for i := range w.trials {
		t := &w.trials[i]
		copyLanes(&w.block.unit[t.coordinate], &t.unit, accepted)
		value := w.machine.Input(t.coordinate)
		copyLanes(&t.oldValue, value, accepted)
		*value = t.oldValue
	}
	w.trials, w.escaped = w.trials[:0], 0
}

func copyLanes(dst, src *autodiff.Register, mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		lane := uint(bits.TrailingZeros64(mask)) % lanes
		dst[lane] = src[lane]
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
