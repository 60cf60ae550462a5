package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	// clusterPoints is how many points are enough to place centres by.
	clusterPoints = 2000
	restarts      = 4
)

// placesOf returns a row of places for each run. Beyond the usual range they
// grow only as a logarithm.
func placesOf(features []*feature, runs []int) rows.Matrix {
	points := rows.New(len(runs), len(features))
	for i, run := range runs {
		for j, f := range features {
			usual := min(max(f.places[run], 0), 1)
			points.Row(i)[j] = usual + math.Copysign(math.Log1p(math.Abs(f.places[run]-usual)), f.places[run]-usual)
		}
	}
	return points
}

// islands numbers the groups of points that empty space parts, in any direction.
// Points are joined through the touching cells of a coarse grid. A group counts
// if it is dense enough for the empty cells round it to mean something, and any
// other point goes with the nearest that does.
func islands(points rows.Matrix) []int {
	const across, leastDensity, mostCells = 16, 2 * leastRuns, 2000
	var (
		cells  rows.Matrix
		counts []int
	)
	cellOf, known := make([]int, points.Rows), map[string]int{}
	cell, key := make([]float64, points.Cols), make([]byte, points.Cols)
	for i := range points.Rows {
		for j, x := range points.Row(i) {
			cell[j] = math.Floor(x * across)
			key[j] = byte(int(cell[j]))
		}
		at, seen := known[string(key)]
		if !seen {
			if at = cells.Rows; at == mostCells {
				return nil
			}
			cells.Append(cell)
			known[string(key)], counts = at, append(counts, 0)
		}
		cellOf[i] = at
		counts[at]++
	}
	var shores rows.Matrix // the cells of the groups that count
	var groups []int
	for left := lists.UpTo(cells.Rows); len(left) > 0; {
		group, held := []int{left[0]}, 0
		left = left[1:]
		for k := 0; k < len(group); k++ {
			held += counts[group[k]]
			left = slices.DeleteFunc(left, func(other int) bool {
				touches := floats.Distance(cells.Row(group[k]), cells.Row(other), math.Inf(1)) <= 1
				if touches {
					group = append(group, other)
				}
				return touches
			})
		}
		if held >= leastDensity*len(group) {
			shores.Extend(cells.Pick(group))
			groups = append(groups, slices.Repeat(group[:1], len(group))...)
		}
	}
	if groups == nil {
		return nil
	}
	return lists.Pick(lists.Pick(groups, assign(shores, cells)), cellOf)
}

// slice cuts regimes up by k-means, until there are as many as were asked for.
func (s *Study) slice(regimes []*regime, features []*feature) (sliced []*regime) {
	if len(regimes) >= s.Clusters {
		return regimes
	}
	points, costs, shares := make([]rows.Matrix, len(regimes)), make([]float64, len(regimes)), slices.Repeat([]int{1}, len(regimes))
	sample := func(i int) rows.Matrix { return points[i].Pick(lists.Sample(points[i].Rows, clusterPoints)) }
	for i, r := range regimes {
		varying := slices.DeleteFunc(slices.Clone(features), func(f *feature) bool {
			return f.labels != nil || !f.covers(r.runs) || !f.varies(r.runs)
		})
		if points[i] = placesOf(varying, r.runs); len(varying) > 0 {
			costs[i] = kMeans(sample(i), 1, s.Seed).cost
		}
	}
	for range s.Clusters - len(regimes) {
		widest := floats.MaxIdx(costs)
		shares[widest]++
		costs[widest] *= float64(shares[widest]-1) / float64(shares[widest])
	}
	for i, r := range regimes {
		if shares[i] == 1 || costs[i] == 0 {
			sliced = append(sliced, r)
			continue
		}
		for _, part := range r.group(assign(kMeans(sample(i), shares[i], s.Seed).centres, points[i])) {
			part.sliced, sliced = true, append(sliced, part)
		}
	}
	return sliced
}

// clustering is a set of centres, with the sum of squared distances to them.
type clustering struct {
	centres rows.Matrix
	cost    float64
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
