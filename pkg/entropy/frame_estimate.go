package entropy

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Estimate returns the entropy of runs in the user's units, from each one's
// k-th neighbour. The frame must have an axis, and there must be more than k
// runs. The seed places values within their resolution. The terms stay in the
// frame's units, so that those of an output change them by not even a rounding.
//
// A ball counts only as far as the support bounds. Whole balls would overstate the room
// at an edge, and with several outputs so much that crowding it would pass for
// a gain.
func (f *Frame) Estimate(ctx context.Context, runs rows.Matrix, k int, seed int64) (Entropy, error) {
	c := f.newPlaced(runs, seed)
	radii, err := radiiOf(ctx, c.points, k)
	if err != nil {
		return Entropy{}, err
	}
	return f.entropyOf(c, radii, k), nil
}

// placed is runs in the coordinates that their neighbours are found in.
type placed struct {
	points rows.Matrix
	// support holds the bounds of each coordinate, or is nil on a surface, which a ball follows.
	support [][2]float64
	// logVolumes holds the frame's volume for a unit of these coordinates, at each point.
	logVolumes []float64
}

// rankedDim is the dimension from which balls are too wide to see a thin layer
// along an edge, so that each axis is first evened out on its own.
const rankedDim = 3

func (f *Frame) newPlaced(runs rows.Matrix, seed int64) placed {
	c := placed{logVolumes: make([]float64, runs.Rows)}
	if f.Dim < len(f.Axes) {
		c.points = f.Dequantise(runs, seed)
		return c
	}
	c.points = f.Place(runs)
	f.blur(c.points, seed)
	for j, a := range f.Axes {
		c.support = append(c.support, [2]float64{min(a.bounds[0], -a.Resolution/2), max(a.bounds[1], 1+a.Resolution/2)})
		if f.Dim >= rankedDim {
			c.rank(j)
		}
	}
	return c
}

// rank takes one coordinate through a piecewise linear estimate of its own
// distribution function.
func (c *placed) rank(j int) {
	n := c.points.Rows
	pieces, sorted := int(math.Sqrt(float64(n))/2), c.points.Column(j)
	choose.Sort(sorted)
	knots := make([]float64, pieces+1)
	for i := range knots {
		knots[i] = sorted[i*(n-1)/pieces]
	}
	for i := range n {
		x := &c.points.Row(i)[j]
		piece, _ := slices.BinarySearch(knots[1:pieces], *x)
		width := max(knots[piece+1]-knots[piece], tie)
		*x = (float64(piece) + (*x-knots[piece])/width) / float64(pieces)
		c.logVolumes[i] += math.Log(width * float64(pieces))
	}
	c.support[j] = [2]float64{0, 1}
}

func (f *Frame) entropyOf(c placed, radii []float64, k int) Entropy {
	if c.support != nil {
		trimToSupport(c.points, radii, c.support)
	}
	e := fromRadii(radii, k, float64(f.Dim))
	if floats.Add(e.Terms, c.logVolumes); c.support == nil {
		f.floorToResolution(e.Terms, c.points)
	}
	e.Nats = stat.Mean(e.Terms, nil) + f.logVolume()
	return e
}
