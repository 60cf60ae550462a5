package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	// MaxClusters is the most behaviours that a user may ask for.
	MaxClusters = 50
	// maxChosen is the most that are chosen unasked: a list that one can read.
	maxChosen = 10
	// unexplained is the share of variance that chosen clusters may leave.
	unexplained = 0.16
	// clusterPoints is how many points are enough to place centres by.
	clusterPoints = 2000
	restarts      = 4
)

// clustering is a set of centres, with the sum of squared distances to them.
type clustering struct {
	centres rows.Matrix
	cost    float64
}

// cluster returns the centres of k-means on points, with k chosen if it is 0.
//
// A good proposal fills its outputs evenly, so there are often no gaps to count
// clusters by. k is then the least that explains most of the variance. Where
// there are gaps, the cost falls much faster on reaching their number than
// that of even points ever does, which is as 1/k², and that k is taken.
func cluster(points rows.Matrix, k int, seed int64) rows.Matrix {
	points = points.Slice(0, min(points.Rows, clusterPoints)) // the draws are independent
	if k > 0 {
		return kMeans(points, k, seed).centres
	}
	fits := make([]clustering, maxChosen+1)
	parallel.Each(maxChosen, 1, func(_, i, _ int) { fits[maxChosen-i] = kMeans(points, maxChosen-i, seed) })
	for k = 1; k < maxChosen-2 && fits[k].cost > unexplained*fits[1].cost; {
		k++
	}
	for more := k + 1; more <= maxChosen; more++ {
		even := math.Pow(float64(more-1)/float64(more), 2)
		if fits[more].cost < 0.4*even*fits[more-1].cost {
			k = more
		}
	}
	return fits[k].centres
}

// kMeans is the best of a few runs of Lloyd's algorithm. It returns fewer than
// k centres if there are fewer distinct points.
func kMeans(points rows.Matrix, k int, seed int64) clustering {
	best := clustering{cost: math.Inf(1)}
	for restart := range restarts {
		stream := random.New(seed, "clusters", k, restart)
		c := clustering{seedCentres(points, k, &stream), math.Inf(1)}
		for previous := c.cost; c.improve(points) < 0.998*previous; {
			previous = c.cost
		}
		if c.cost < best.cost {
			best = c
		}
	}
	return best
}

func seedCentres(points rows.Matrix, k int, stream *random.Stream) (centres rows.Matrix) {
	distances := slices.Repeat([]float64{1e30}, points.Rows)
	choose.KMeansPlusPlus(distances, k, stream, func(centre int) {
		centres.Append(points.Row(centre))
		for i := range distances {
			distances[i] = min(distances[i], squaredDistance(points.Row(i), points.Row(centre)))
		}
	})
	return centres
}

// improve moves each centre to the mean of its points, and returns the cost
// before the move.
func (c *clustering) improve(points rows.Matrix) float64 {
	sums, counts := rows.New(c.centres.Rows, points.Cols), make([]float64, c.centres.Rows)
	c.cost = 0
	for i := range points.Rows {
		point := points.Row(i)
		at, distance := nearest(c.centres, point)
		for j, x := range point {
			sums.Data[at*len(point)+j] += x
		}
		counts[at]++
		c.cost += distance
	}
	for at, count := range counts {
		if count > 0 {
			floats.ScaleTo(c.centres.Row(at), 1/count, sums.Row(at))
		}
	}
	return c.cost
}

// assign returns the nearest centre to each point.
func assign(centres, points rows.Matrix) []int {
	labels := make([]int, points.Rows)
	parallel.Each(points.Rows, 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			labels[i], _ = nearest(centres, points.Row(i))
		}
	})
	return labels
}

// nearest returns the row of among that is nearest to point, and its squared
// distance.
func nearest(among rows.Matrix, point []float64) (row int, distance float64) {
	distance = math.Inf(1)
	for i := range among.Rows {
		if d := squaredDistance(point, among.Data[i*len(point):]); d < distance {
			row, distance = i, d
		}
	}
	return row, distance
}

func squaredDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for j, x := range a {
		sum += (x - b[j]) * (x - b[j])
	}
	return sum
}
