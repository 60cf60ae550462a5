package explore

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

const (
	// kernelStep is the width of a kernel over that of its component, for two outputs.
	kernelStep = 0.3
	// kernelNumbers bounds the kernels times the parameters, and so the proposal's size.
	kernelNumbers = 20_000
)

// fill adds kernels where the smooth mixture's outputs are too few. A fit is
// smoother than its target, so it gives too many of the outputs that are easy to
// come by. The places of draws from the latest fits show by how much. It adds at
// most the given number.
func (f *fit) fill(drawn rows.Matrix, most int, r *rand.Rand) {
	w := f.runs
	if w.boxes == nil || drawn.Rows < 2*leastBatch {
		return
	}
	first := w.boxes.leaves()
	lacking := shortfall(w.boxes.weights[first:], w.boxes.shares(drawn))
	if f.kernelShare = floats.Sum(lacking); f.kernelShare == 0 {
		return
	}
	// Taken box by box, the runs that are picked spread evenly.
	var weights []float64
	for box, members := range w.boxes.members[first:] {
		shares := lists.Pick(w.covering, members)
		floats.AddConst(1e-200, shares)
		floats.Scale(lacking[box]/floats.Sum(shares), shares)
		weights = append(weights, shares...)
	}
	count := min(most, flow.MaxComponents-len(f.smooth()), kernelNumbers/w.probits.Cols+leastBatch)
	centres := w.probits.Pick(lists.Pick(w.boxes.members[1], sampler.Resample(weights, count, r)))
	// The more outputs, the wider kernels must be to leave no gaps between them.
	step := math.Pow(kernelStep, 2/float64(max(w.places.Cols, 2)))
	f.kernels = sampler.Kernels(f.smooth(), centres, step)
}

// shares estimates the share in each leaf of the distribution that some points
// come from. At each level, it believes their departures from the partition's
// own weights only as far as chance does not explain them.
func (p *partition) shares(points rows.Matrix) []float64 {
	counts, shares := p.count(points), make([]float64, len(p.members))
	shares[1] = 1
	for first := 1; first < p.leaves(); first *= 2 {
		expected := func(node int) float64 { return p.weights[2*node] / max(p.weights[node], 1e-300) }
		excess := -math.Sqrt(2 * float64(first)) // of χ² over its mean, less one deviation
		for node := first; node < 2*first; node++ {
			if e, n := expected(node), counts[node]; n > 0 && e > 0 && e < 1 {
				departure := counts[2*node] - n*e
				excess += departure*departure/(n*e*(1-e)) - 1
			}
		}
		trust := max(excess, 0) / counts[1] // in each point, against 1 in the weights
		for node := first; node < 2*first; node++ {
			half := (expected(node) + trust*counts[2*node]) / (1 + trust*counts[node])
			shares[2*node], shares[2*node+1] = shares[node]*half, shares[node]*(1-half)
		}
	}
	return shares[p.leaves():]
}

// shortfall returns the share of all draws to add to each box, so that the given
// shares come near the wanted ones. It adds as little as it can, to the boxes
// that lack most.
func shortfall(wanted, given []float64) []float64 {
	const nearEnough, mostShare = 0.005, 0.6 // the first in nats
	lacking, total := make([]float64, len(wanted)), make([]float64, len(wanted))
	// Every box is raised to a level, and then all are scaled down to make room.
	for level := 0.0; ; level = max(level*1.03, 0.05) {
		for box, share := range wanted {
			total[box] = max(given[box], level*share)
			lacking[box] = total[box] - given[box]
		}
		scale := 1 / floats.Sum(total)
		floats.Scale(scale, total)
		floats.Scale(scale, lacking)
		if !(stat.KullbackLeibler(total, wanted) > nearEnough) || floats.Sum(lacking) >= mostShare {
			return lacking
		}
	}
}
