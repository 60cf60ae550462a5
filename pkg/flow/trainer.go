package flow

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Trainer trains a flow's layers in place, and leaves its base and outer map
// alone. Those may be set between steps. A step whose gradient is not finite
// is skipped.
type Trainer struct {
	Optimiser

	flow    *Flow
	adam    adamW
	skipped int
	shards  []*shard
	workers []*worker
	pushed  rows.Matrix // the z of the last Push
}

// shard is a fixed part of a batch. Adding up the shards in order makes a step
// the same on any number of cores.
type shard struct {
	grad []row // by the weights
	loss float64
	tile *tile // as Push left it
}

const mostShards = 16

// worker is one goroutine's scratch space.
type worker struct {
	tile     *tile
	backward *backward
}

// NewTrainer returns a trainer that changes f.
func NewTrainer(f *Flow, o Optimiser) *Trainer {
	return &Trainer{Optimiser: o, flow: f, adam: newAdamW(f)}
}

// Flow returns the flow being trained: itself, not a copy.
func (t *Trainer) Flow() *Flow { return t.flow }

// Skipped counts the steps skipped so far.
func (t *Trainer) Skipped() int { return t.skipped }

// LikelihoodStep takes one step down the weighted mean of −ln p(x), and returns
// that loss as it was before the step. nil weights are all equal. With points
// or weights that [FitMixture] would refuse, it skips the step and returns NaN.
func (t *Trainer) LikelihoodStep(x rows.Matrix, weights []float64) float64 {
	f := t.flow
	f.checkWidth(x)
	shares, err := sharesOf(x, weights)
	if err != nil {
		t.skipped++
		return math.NaN()
	}
	loss := t.gradient(parallel.Each, x.Rows, func(w *worker, s *shard, i int) {
		f.outer.load(w.tile.values, tileOf(x, i))
		loadShares(w.backward.volume, shares, i)
		f.likelihood(w, s)
	})
	t.descend()
	return loss + f.outerVolume()
}

// likelihood adds one tile's loss and gradient to s. The points are in the
// worker's tile, and their weights in its derivative by the volume.
func (f *Flow) likelihood(w *worker, s *shard) {
	t, b := w.tile, w.backward
	f.pull(t)
	f.density.evaluate(t.base, t.values, b.volume)
	f.density.differentiate(t.base, t.values, b.values)
	for i := range f.layers {
		f.layers[i].differentiatePull(simd32.Flat(f.weights), simd32.Flat(s.grad), b, t.records[i])
	}
	var losses row
	for lane, weight := range b.volume {
		losses[lane] = weight * (t.volume[lane] - t.base.logDensity[0][lane])
	}
	s.loss += losses.Sum()
}

// Push is [Flow.Push], and remembers the way for [Trainer.PathStep].
func (t *Trainer) Push(z rows.Matrix) rows.Matrix {
	f := t.flow
	f.checkWidth(z)
	t.pushed = z.Clone()
	if !t.keepsTiles() {
		return f.Push(z)
	}
	x := rows.New(z.Rows, f.arch.Dim)
	t.eachTile(parallel.Each, z.Rows, func(_ *worker, s *shard, i int) {
		if s.tile == nil {
			s.tile = f.newTile(true)
		}
		f.plain.load(s.tile.values, tileOf(z, i))
		f.push(s.tile)
		f.outer.store(tileOf(x, i), s.tile.values)
	})
	return x
}

// keepsTiles reports whether each pushed tile has a shard to stay in. A larger
// batch crosses the flow again, which bounds the memory.
func (t *Trainer) keepsTiles() bool { return tiles(t.pushed.Rows) <= mostShards }

// PathStep takes one step down
//
//	loss(x) − volumeWeight · mean ln det dx/dz
//
// given grad, the derivative of loss by each x of the last [Trainer.Push]. So
// a positive volumeWeight rewards the flow's entropy. It returns the mean
// ln det dx/dz. No other step may come between Push and PathStep.
func (t *Trainer) PathStep(grad rows.Matrix, volumeWeight float64) (meanVolume float64) {
	f, z := t.flow, t.pushed
	f.checkWidth(grad)
	if z.Rows == 0 || grad.Rows != z.Rows {
		panic(fmt.Sprintf("flow: derivatives for %d points after a push of %d", grad.Rows, z.Rows))
	}
	chain := identityScaling(f.arch.Dim) // loading through it multiplies by the outer scale
	for j, scale := range f.outer.scale {
		chain.scale[j] = 1 / scale
	}
	volume := t.gradient(parallel.Each, z.Rows, func(w *worker, s *shard, i int) {
		pushed, b, points := s.tile, w.backward, tileOf(z, i)
		if !t.keepsTiles() {
			pushed = w.tile
			f.plain.load(pushed.values, points)
			f.push(pushed)
		}
		chain.load(b.values, tileOf(grad, i))
		*b.volume = simd32.Filled(float32(-volumeWeight / float64(z.Rows)))
		clear(b.volume[points.Rows:])
		clear(pushed.volume[points.Rows:])
		for l := range slices.Backward(f.layers) {
			f.layers[l].differentiatePush(simd32.Flat(f.weights), simd32.Flat(s.grad), b, pushed.records[l])
		}
		s.loss += pushed.volume.Sum()
	})
	t.descend()
	return volume/float64(z.Rows) + f.outerVolume()
}

// eachTile calls body for every tile of a batch, and returns the shards used.
func (t *Trainer) eachTile(each parallel.Loop, points int, body func(w *worker, s *shard, i int)) []*shard {
	n := tiles(points)
	used := min(n, mostShards)
	for len(t.shards) < used {
		t.shards = append(t.shards, &shard{grad: make([]row, len(t.flow.weights))})
	}
	for len(t.workers) < parallel.Workers() {
		t.workers = append(t.workers, nil)
	}
	each(used, 1, func(w, s, _ int) {
		if t.workers[w] == nil {
			t.workers[w] = &worker{t.flow.newTile(true), t.flow.newBackward()}
		}
		for i := s * n / used; i < (s+1)*n/used; i++ {
			body(t.workers[w], t.shards[s], i)
		}
	})
	return t.shards[:used]
}

// gradient sums a batch's gradient into the first shard, and returns its loss.
func (t *Trainer) gradient(each parallel.Loop, points int, body func(w *worker, s *shard, i int)) (loss float64) {
	shards := t.eachTile(each, points, body)
	for i, s := range shards {
		if i > 0 {
			simd32.Drain(shards[0].grad, s.grad)
		}
		loss += s.loss
		s.loss = 0
	}
	return loss
}

// descend uses up the gradient.
func (t *Trainer) descend() {
	if !t.adam.step(t.Optimiser, t.flow.weights, t.shards[0].grad) {
		t.skipped++
	}
	clear(t.shards[0].grad)
	t.pushed = rows.Matrix{}
}
