package emulator

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// spacing returns the median distance from a point of a region to the nearest
// of n others.
func (in *Inputs) spacing(g *Region, n int) float64 {
	const probes = 32
	each := (n + replicates - 1) / replicates
	others, second := g.draw(each)
	if each*replicates == probes { // the first sample is then the probes themselves
		others = second
	}
	among, from := in.Scaling.Coordinates(others.points), in.Scaling.Coordinates(g.points(probes))
	distances := slices.Repeat([]float64{math.Inf(1)}, probes)
	for i := range probes {
		for j := range n {
			distances[i] = min(distances[i], squaredDistance(from.Row(i), among.Row(j), distances[i]))
		}
	}
	slices.Sort(distances)
	return math.Sqrt(distances[probes/2])
}

// squaredDistance stops adding once it has passed a limit.
func squaredDistance(a, b []float64, limit float64) (sum float64) {
	for c := 0; c < len(a) && sum <= limit; c++ {
		sum += (a[c] - b[c]) * (a[c] - b[c])
	}
	return sum
}

// clusters puts each point with the first leader within a radius of it, or else
// makes it a leader. A cluster lists its leader first.
func clusters(points rows.Matrix, radius float64) (found [][]int) {
	limit := radius * radius
	for i := range points.Rows {
		near := func(cluster []int) bool {
			return squaredDistance(points.Row(i), points.Row(cluster[0]), limit) <= limit
		}
		if at := slices.IndexFunc(found, near); at >= 0 {
			found[at] = append(found[at], i)
		} else {
			found = append(found, []int{i})
		}
	}
	return found
}

// folds groups places that cross-validation must leave out together. A near
// neighbour gives a run away, so where the places are clearly more crowded than
// random ones with some spacing, each cluster is a fold. Otherwise each place is.
func folds(places rows.Matrix, spacing float64) [][]int {
	const crowded = 0.75 // random points keep 85% or more at half their spacing
	if float64(len(clusters(places, spacing/2))) < crowded*float64(places.Rows) {
		// With too few clusters to fit a kernel to, all runs lie in one small part.
		if found := clusters(places, spacing); len(found) >= 2*(fewestToCompare+1) {
			return found
		}
	}
	return slices.Collect(slices.Chunk(lists.UpTo(places.Rows), 1))
}
