package space

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	// cullTo says that one point in this many survives a level.
	cullTo = 4
	// patience is the number of levels over which progress is judged.
	patience = 8
	// A descent gives up after this many levels, or evaluator steps on a block.
	maxLevels = 1000
	maxWork   = 1 << 31
)

// descend returns a population spread evenly over the region, by subset
// simulation (Au and Beck, 2001). Points drawn from the whole cube are culled
// to those of least violation, copied, and mixed below that level, until the
// level is zero. A region of volume V takes about log₄(1/V) levels.
func (r *region) descend(ctx context.Context, stream *random.Stream) (population, error) {
	// Many points keep small, separate parts of a region; few are quick when
	// there are many coordinates.
	p := make(population, min(max(1024/len(r.axes), 16), 128))
	machine := r.violation.NewMachine()
	for i := range p {
		p[i] = r.newBlock()
		r.scatter(p[i], machine, stream)
	}
	work := len(p) * within.sweeps * 2 * len(r.axes) * (r.violation.Len() + lanes)
	levels := []float64{math.Inf(1)}
	for len(levels) < min(maxLevels, maxWork/work) && !stalled(levels) {
		level := nextLevel(p.violations(), levels[len(levels)-1])
		p.cull(level)
		r.mix(ctx, p, level, within, stream)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case level == 0 && r.hasVolume(p[0], stream):
			return p, nil
		case level == 0:
			return nil, r.blame(r.clauses[:1], "%.200q leaves no room%s: it acts as an equality; fix or eliminate a parameter instead")
		}
		levels = append(levels, level)
	}
	if !stalled(levels) {
		return nil, r.blame(r.unmet(p), "the search ended before it found a point that meets %.200q%s; narrow the ranges, or tie fewer parameters together")
	}
	return nil, r.blame(r.unmet(p), "no point within the parameters' ranges was found to meet %.200q%s")
}

// nextLevel returns the quantile that survives. Discrete parameters make
// ties, and then it is the first violation below the last level, if any is.
func nextLevel(violations []float64, last float64) float64 {
	below, _ := slices.BinarySearch(violations, last)
	return violations[max(0, min(len(violations)/cullTo, below-1))]
}

// stalled reports whether the levels are settling above zero: their fall is
// slowing, and is small beside what is left.
func stalled(levels []float64) bool {
	n := len(levels) - 1
	if n <= 2*patience {
		return false
	}
	now, before, earlier := levels[n], levels[n-patience], levels[n-2*patience]
	return now < 1e-100 || before-now <= earlier-before && before-now < 0.02*now
}

// hasVolume reports whether feasible points stay so when nudged. They do not
// where only rounding lets them in, as with a + b <= 1 and a + b >= 1.
func (r *region) hasVolume(b *block, stream *random.Stream) bool {
	nudged := r.newBlock()
	for j := range b.unit {
		for lane, u := range b.unit[j] {
			nudged.unit[j][lane] = u * (1 - 1e-13*stream.Float64())
		}
	}
	r.evaluate(nudged, r.violation.NewMachine())
	return nudged.feasible() > lanes/2
}

// unmet returns the clauses that the population's best point fails.
func (r *region) unmet(p population) []clause {
	p.cull(p.violations()[0])
	point := make([]float64, len(r.axes))
	for j, a := range r.axes {
		point[j] = a.value(p[0].unit[j][0])
	}
	var unmet []clause
	for c, truth := range r.truths.Eval(rows.Of(point)).Data {
		if truth == 0 {
			unmet = append(unmet, r.clauses[c])
		}
	}
	if unmet == nil { // too few feasible points to go on from
		return r.clauses[:1]
	}
	return unmet
}

// blame returns a fault for each culprit's constraint. format takes its text,
// and then a mention of the region's other constraints.
func (r *region) blame(culprits []clause, format string) error {
	same := func(a, b clause) bool { return a.constraint == b.constraint }
	var faults fault.List
	for _, culprit := range slices.CompactFunc(slices.Clone(culprits), same) {
		var others []string
		for _, c := range slices.CompactFunc(slices.Clone(r.clauses), same) {
			if !same(c, culprit) {
				others = append(others, fault.Index("constraints", c.constraint))
			}
		}
		const most = 4
		if len(others) > most {
			others = append(others[:most], fmt.Sprintf("%d more", len(others)-most))
		}
		company := ""
		if len(others) > 0 {
			company = " together with " + strings.Join(others, ", ")
		}
		faults.Add(fault.Index("constraints", culprit.constraint), format, culprit.text, company)
	}
	return faults
}
