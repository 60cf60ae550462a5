package space

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	lanes = autodiff.Lanes

	// pilotDraws is how many draws measure a region's share of the cube.
	pilotDraws = 8192
	// leastForRejection is the share below which Markov chains cost less than rejection.
	leastForRejection = 1.0 / 256

	// A clause that fails with no margin, as 1 < 1 does, still counts. One
	// whose margin is NaN counts for more than any other.
	leastViolation = 1e-200
	mostViolation  = 1e100
)

// region is where a group of clauses holds, in the coordinates that they use.
type region struct {
	clauses     []clause
	coordinates []int
	axes        []*axis
	violation   *autodiff.Program // 0 inside the region, and growing away from it
	truths      *autodiff.Program // of each clause

	mutex    sync.Mutex // guards the survey
	surveyed bool
	share    float64    // of the pilot's draws
	chains   population // feasible points, if the region is too small for rejection
	fault    error
}

// compile builds the violation, Σ max(0, −margin)/scale over the clauses. The
// scale is a margin's median size, so that no clause's units outweigh another's.
func (r *region) compile(g *autodiff.Graph, inputs []autodiff.Node) {
	var conditions, margins []autodiff.Node
	for _, c := range r.clauses {
		conditions, margins = append(conditions, c.condition), append(margins, g.Margin(c.condition))
	}
	probes, stream := rows.New(2*lanes, len(inputs)), random.New(0, "margins")
	for i := range probes.Data {
		probes.Data[i] = r.axes[i%len(inputs)].value(stream.Float64())
	}
	sizes, total := g.Compile(inputs, margins).Eval(probes), autodiff.Zero
	for c, margin := range margins {
		excess := g.Mul(margin, g.Const(-1/medianSize(sizes.Column(c))))
		excess = g.If(g.Apply(autodiff.Less, excess, g.Const(mostViolation)),
			g.Apply(autodiff.Max, excess, g.Const(leastViolation)), g.Const(mostViolation))
		total = g.Add(total, g.If(conditions[c], autodiff.Zero, excess))
	}
	r.violation, r.truths = g.Compile(inputs, []autodiff.Node{total}), g.Compile(inputs, conditions)
}

func medianSize(values []float64) float64 {
	sizes := []float64{}
	for _, x := range values {
		if size := math.Abs(x); size > leastViolation && !math.IsInf(size, 0) {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 1
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// survey finds out, once, how to draw from the region. It uses no job's seed,
// so a spec is accepted or refused whatever that is.
func (r *region) survey(ctx context.Context) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.surveyed {
		return r.fault
	}
	stream, hits := random.New(0, "survey"), 0
	machine, b := r.violation.NewMachine(), r.newBlock()
	for range pilotDraws / lanes {
		r.scatter(b, machine, &stream)
		hits += b.feasible()
	}
	if r.share = float64(hits) / pilotDraws; r.share < leastForRejection {
		r.chains, r.fault = r.descend(ctx, &stream)
	}
	r.surveyed = ctx.Err() == nil
	return r.fault
}

// fill overwrites the region's coordinates of unit with uniform draws from it.
func (r *region) fill(ctx context.Context, unit rows.Matrix, seed int64) error {
	if r.share < leastForRejection {
		return r.fillByChains(ctx, unit, random.New(seed, "chains", r.coordinates[0]))
	}
	return parallel.For(ctx, unit.Rows, pointsPerTask, func(_, lo, hi int) {
		stream := random.New(seed, "rejection", r.coordinates[0], lo)
		machine, b := r.violation.NewMachine(), r.newBlock()
		for lo < hi && ctx.Err() == nil {
			r.scatter(b, machine, &stream)
			for lane, violation := range b.violation {
				if violation == 0 && lo < hi {
					r.store(unit.Row(lo), b, lane)
					lo++
				}
			}
		}
	})
}

// fillByChains hands out one population after another, mixing it in between.
// Where the chains cannot forget their start, as on a thin ring, each
// population comes from a descent of its own.
func (r *region) fillByChains(ctx context.Context, unit rows.Matrix, stream random.Stream) error {
	p, mixes := r.chains.clone(), true
	for row := 0; row < unit.Rows; {
		if mixes {
			mixes = r.mix(ctx, p, 0, between, &stream)
		}
		if !mixes {
			fresh, err := r.descend(ctx, &stream)
			if err == nil { // the survey found the region, so a failure is bad luck
				p = fresh
			}
			r.mix(ctx, p, 0, after, &stream)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := 0; i < p.size() && row < unit.Rows; i, row = i+1, row+1 {
			r.store(unit.Row(row), p[i/lanes], i%lanes)
		}
	}
	return nil
}

func (r *region) store(point []float64, b *block, lane int) {
	for j, k := range r.coordinates {
		point[k] = b.unit[j][lane]
	}
}
