package flow

import (
	"context"
	"errors"
	"math"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// FitOptions steers [Trainer.Fit].
type FitOptions struct {
	Steps int
	// Batch is how many points a step draws. It is rounded up to a multiple of
	// 64, which costs no more.
	Batch int
	// Seed picks the batches.
	Seed int64
	// Anneal lowers the rate from the trainer's to zero, along half a cosine.
	Anneal bool
}

// Fit takes many likelihood steps, each on a batch of rows of x drawn in
// proportion to their weights. nil weights are all equal. It returns the mean
// loss of the steps in its last quarter, which is NaN if all were skipped.
//
// It is quicker than calling [Trainer.LikelihoodStep] in a loop, above all on
// several cores.
func (t *Trainer) Fit(ctx context.Context, x rows.Matrix, weights []float64, o FitOptions) (float64, error) {
	t.flow.checkWidth(x)
	shares, err := sharesOf(x, weights)
	if err != nil {
		return 0, err
	}
	if o.Steps < 1 || o.Batch < 1 {
		return 0, errors.New("flow: a fit needs at least one step of one point")
	}
	batches := batcher{x, choose.NewPicker(shares), t.flow.outer, o}
	rate, total, counted := t.Rate, 0.0, 0
	defer func() { t.Rate = rate }()
	parallel.Team(min(tiles(o.Batch), mostShards), func(each parallel.Loop) {
		for step := 0; step < o.Steps && ctx.Err() == nil; step++ {
			if o.Anneal {
				t.Rate = rate * (1 + math.Cos(math.Pi*float64(step)/float64(o.Steps))) / 2
			}
			loss := t.gradient(each, o.Batch, func(w *worker, s *shard, i int) {
				batches.load(w, step, i)
				t.flow.likelihood(w, s)
			})
			t.descend()
			if step >= o.Steps*3/4 && numeric.Finite(loss) {
				total, counted = total+loss, counted+1
			}
		}
	})
	return total/float64(counted) + t.flow.outerVolume(), ctx.Err()
}

// batcher draws the batches of a fit.
type batcher struct {
	x      rows.Matrix
	points choose.Picker
	outer  scaling
	FitOptions
}

// load draws tile i of a step's batch. Each point comes from its own equal
// slice of the cumulative weight, which steadies the gradient.
func (b *batcher) load(w *worker, step, i int) {
	stream := random.New(b.Seed, "batch", step, i)
	share := 1 / float64(tiles(b.Batch)*lanes)
	*w.backward.volume = simd32.Filled(float32(share))
	var picked [lanes]int
	for lane := range picked {
		picked[lane] = b.x.Cols * b.points.Pick(min(1, (float64(i*lanes+lane)+stream.Float64())*share))
	}
	for j := range w.tile.values {
		column, shift, factor := &w.tile.values[j], b.outer.shift[j], 1/b.outer.scale[j]
		for lane, start := range picked {
			column[lane] = float32((b.x.Data[start+j] - shift) * factor)
		}
	}
}
