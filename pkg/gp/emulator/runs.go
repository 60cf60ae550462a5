package emulator

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Runs holds the observations of one output in the kernel's coordinates. A
// value y stands as (Transform(y) − Centre)/Scale.
type Runs struct {
	Transform Transform `json:"transform,omitempty"`
	Centre    float64   `json:"centre"`
	Scale     float64   `json:"scale"`
	// Coordinates has a row a run.
	Coordinates cells `json:"coordinates"`
	// Slopes holds the coordinates along which derivatives were observed.
	Slopes []int `json:"slopes,omitempty"`
	// Observed has a row a run: its value, then its derivatives.
	Observed cells `json:"observed"`
	// Errors holds their standard errors, or is empty.
	Errors cells `json:"errors,omitzero"`
	// Counts, if set, holds how many replicates each run is the mean of.
	Counts []float64 `json:"counts,omitempty"`

	source []int // the row of each run in the data
	// folds holds the first run of each group that is left out together, and
	// the end. A group is the runs at one place, or in one cluster.
	folds []int
	// leaders holds the runs that are left once each cluster is cut to its first place.
	leaders []int
}

func (r *Runs) seen(run, kind int) bool { return !math.IsNaN(r.Observed.at(run, kind)) }

func (r *Runs) standardError(run, kind int) float64 {
	if r.Errors.Rows == 0 || math.IsNaN(r.Errors.at(run, kind)) {
		return 0
	}
	return r.Errors.at(run, kind)
}

func (r *Runs) replicates(run int) float64 {
	if r.Counts == nil {
		return 1
	}
	return r.Counts[run]
}

// count returns the number of observations.
func (r *Runs) count() int { return len(known(r.Observed.Data)) }

func (r *Runs) values() []float64 { return known(rows.Matrix(r.Observed).Column(0)) }

func known(x []float64) []float64 { return slices.DeleteFunc(slices.Clone(x), math.IsNaN) }

// pick returns some of the runs with some of their kinds of observation.
func (r *Runs) pick(runs, kinds []int) *Runs {
	picked := &Runs{Transform: r.Transform, Centre: r.Centre, Scale: r.Scale, Coordinates: cells(rows.Matrix(r.Coordinates).Pick(runs))}
	picked.Observed = r.Observed.pick(runs, kinds)
	if r.Errors.Rows > 0 {
		picked.Errors = r.Errors.pick(runs, kinds)
	}
	if r.Counts != nil {
		picked.Counts = lists.Pick(r.Counts, runs)
	}
	for _, kind := range kinds[1:] {
		picked.Slopes = append(picked.Slopes, r.Slopes[kind-1])
	}
	for _, run := range runs {
		picked.source = append(picked.source, r.source[run])
	}
	return picked
}

// compacted returns the runs without blank rows and columns, and with those of one
// fold side by side. Where the runs at a place all agree, one stands for the
// rest: repeating a deterministic run is no evidence. spacing gives that of so
// many random places.
func (r *Runs) compacted(derivatives bool, spacing func(places int) float64) *Runs {
	kinds := []int{0}
	for kind := 1; derivatives && kind <= len(r.Slopes); kind++ {
		if len(known(rows.Matrix(r.Observed).Column(kind))) > 0 {
			kinds = append(kinds, kind)
		}
	}
	places := r.places(kinds)
	var firsts, order, leaders []int
	for i, place := range places {
		if !slices.ContainsFunc(place, func(run int) bool { return !r.agree(place[0], run, kinds) }) {
			places[i] = place[:1]
		}
		firsts = append(firsts, place[0])
	}
	starts := []int{0}
	for _, fold := range folds(rows.Matrix(r.Coordinates).Pick(firsts), spacing(len(places))) {
		kept := fold
		if len(fold) >= smallestCluster {
			kept = fold[:1]
		}
		for i := range slices.Concat(lists.Pick(places, kept)...) {
			leaders = append(leaders, len(order)+i)
		}
		order = append(order, slices.Concat(lists.Pick(places, fold)...)...)
		starts = append(starts, len(order))
	}
	tidied := r.pick(order, kinds)
	tidied.folds, tidied.leaders = starts, leaders
	return tidied
}

// Fewer places than smallestCluster often fall together by chance.
const smallestCluster = 4

func (r *Runs) clustered() bool { return len(r.leaders) < r.Observed.Rows }

// thinned returns the runs with one place for each cluster.
func (r *Runs) thinned() *Runs { return r.pick(r.leaders, lists.UpTo(1+len(r.Slopes))) }

// places groups the runs that have any of some kinds of observation, by their
// coordinates to six decimals.
func (r *Runs) places(kinds []int) [][]int {
	var (
		sites [][]int
		key   []byte
	)
	found := map[string]int{}
	for run := range r.Coordinates.Rows {
		if !slices.ContainsFunc(kinds, func(kind int) bool { return r.seen(run, kind) }) {
			continue
		}
		key = key[:0]
		for _, u := range rows.Matrix(r.Coordinates).Row(run) {
			key = binary.BigEndian.AppendUint64(key, math.Float64bits(math.Floor(u*1e6+0.5)))
		}
		site, ok := found[string(key)]
		if !ok {
			site, found[string(key)], sites = len(sites), len(sites), append(sites, nil)
		}
		sites[site] = append(sites[site], run)
	}
	return sites
}

func (r *Runs) agree(first, second int, kinds []int) bool {
	const rounding = 1e-9
	return !slices.ContainsFunc(kinds, func(kind int) bool {
		return r.seen(first, kind) != r.seen(second, kind) ||
			math.Abs(r.Observed.at(first, kind)-r.Observed.at(second, kind)) > rounding
	})
}

// standardise brings the values to unit spread, about their mean if centred.
func (r *Runs) standardise(centred bool) {
	values := r.values()
	if centred && len(values) > 0 {
		// Offsets from the first value make the mean of a constant exact.
		first := values[0]
		floats.AddConst(-first, values)
		r.Centre = first + stat.Mean(values, nil)
	}
	for run := range r.Observed.Rows {
		rows.Matrix(r.Observed).Row(run)[0] -= r.Centre
	}
	r.Scale = cmp.Or(rootMeanSquare(r.values()), rootMeanSquare(known(r.Observed.Data)), 1)
	for _, part := range [][]float64{r.Observed.Data, r.Errors.Data} {
		for i := range part {
			part[i] /= r.Scale
		}
	}
}

func rootMeanSquare(x []float64) float64 {
	return floats.Norm(x, 2) / math.Sqrt(float64(max(len(x), 1)))
}

// Hyperparameters are fitted on at most maxBlocks blocks of neighbouring runs,
// as if these were independent. Neighbours say the most about smoothness, and
// the cost of a block is cubic.
const (
	maxBlocks = 6
	blockSize = 800 // observations
)

// blocks halves the runs along their widest coordinate until each part is small.
func (r *Runs) blocks() []*Runs {
	count := r.count()
	if count <= blockSize {
		return []*Runs{r}
	}
	parts := [][]int{lists.UpTo(r.Observed.Rows)}
	for count > blockSize*len(parts) && len(parts[0]) > 3 {
		var halves [][]int
		for _, part := range parts {
			r.sortAlongWidest(part)
			halves = append(halves, part[:len(part)/2], part[len(part)/2:])
		}
		parts = halves
	}
	blocks := make([]*Runs, min(len(parts), maxBlocks))
	for i := range blocks {
		blocks[i] = r.pick(parts[i*len(parts)/len(blocks)], lists.UpTo(1+len(r.Slopes)))
	}
	return blocks
}

func (r *Runs) sortAlongWidest(runs []int) {
	part := rows.Matrix(r.Coordinates).Pick(runs)
	spreads := make([]float64, part.Cols)
	for c := range spreads {
		spreads[c] = stat.Variance(part.Column(c), nil)
	}
	widest := floats.MaxIdx(spreads)
	slices.SortStableFunc(runs, func(a, b int) int {
		return cmp.Compare(r.Coordinates.at(a, widest), r.Coordinates.at(b, widest))
	})
}

// extent returns the widest range of the coordinates from first up to next, or
// 1 if they do not vary.
func (r *Runs) extent(first, next int) (extent float64) {
	for c := first; c < next; c++ {
		column := rows.Matrix(r.Coordinates).Column(c)
		extent = max(extent, slices.Max(column)-slices.Min(column))
	}
	return cmp.Or(extent, 1)
}

// constant reports whether the runs leave nothing to explain.
func (r *Runs) constant() bool {
	return !slices.ContainsFunc(known(r.Observed.Data), func(y float64) bool { return y != 0 })
}
