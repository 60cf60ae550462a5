package entropy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// clouds each draw one coordinate of a kind of point set.
var clouds = map[string]func(r *rand.Rand) float64{
	"normal":     (*rand.Rand).NormFloat64,
	"lattice":    func(r *rand.Rand) float64 { return float64(r.IntN(4)) },
	"point mass": func(r *rand.Rand) float64 { return max(0, r.Float64()-0.97) },
	"constant":   func(*rand.Rand) float64 { return 7 },
	"heavy tail": func(r *rand.Rand) float64 { return math.Exp(10 * r.NormFloat64()) },
	"huge":       func(r *rand.Rand) float64 { return 1e300 * r.NormFloat64() },
	"tiny":       func(r *rand.Rand) float64 { return 1e-290 * r.NormFloat64() },
}

func cloud(kind string, n, dim int) rows.Matrix {
	r := rand.New(rand.NewPCG(uint64(n), uint64(dim)))
	points := rows.New(n, dim)
	for i := range points.Data {
		points.Data[i] = clouds[kind](r)
	}
	return points
}

func indexOf(t testing.TB, points rows.Matrix) *Index {
	index, err := NewIndex(t.Context(), points)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

// checkByEnumeration compares some of the queries' neighbours with a full sort.
func checkByEnumeration(t *testing.T, found Neighbours, points, queries rows.Matrix, own bool) {
	t.Helper()
	for i := queries.Rows - 1; i >= 0; i -= 1 + queries.Rows/30 {
		var all []float64
		for j := range points.Rows {
			if !own || j != i {
				all = append(all, floats.Distance(queries.Row(i), points.Row(j), 2))
			}
		}
		slices.Sort(all)
		indices, distances := found.Of(i)
		for rank, j := range indices {
			actual := floats.Distance(queries.Row(i), points.Row(int(j)), 2)
			if math.Abs(distances[rank]-all[rank]) > 1e-13*all[rank] || !scalar.EqualWithinRel(actual, all[rank], 1e-13) ||
				own && int(j) == i || slices.Index(indices, j) != rank {
				t.Fatalf("query %d has neighbours %v at %v, want distances %v", i, indices, distances, all[:found.K])
			}
		}
	}
}

func TestSearchAgreesWithEnumerationAtEveryLevel(t *testing.T) {
	for kind := range clouds {
		for _, size := range [][3]int{{2, 1, 1}, {9, 2, 8}, {501, 1, 3}, {700, 2, 4}, {333, 3, 64}, {400, 8, 5}, {150, 50, 2}} {
			n, dim, k := size[0], size[1], size[2]
			points, queries := cloud(kind, n, dim), cloud(kind, 21, dim)
			var first Neighbours
			t.Run(fmt.Sprint(kind, size), func(t *testing.T) {
				isatest.Each(t, func(t *testing.T) {
					index := indexOf(t, points)
					index.blocks, index.boxes = isatest.Fenced(t, index.blocks), isatest.Fenced(t, index.boxes)
					own, err1 := index.Neighbours(t.Context(), k)
					outside, err2 := index.Query(t.Context(), queries, k+1)
					radii, err3 := index.Radii(t.Context(), k)
					if err := errors.Join(err1, err2, err3); err != nil {
						t.Fatal(err)
					}
					for i, r := range radii {
						if _, distances := own.Of(i); r != distances[k-1] {
							t.Fatalf("point %d has radius %v and distances %v", i, r, distances)
						}
					}
					checkByEnumeration(t, outside, points, queries, false)
					if first.K == 0 {
						first = own
						checkByEnumeration(t, own, points, points, true)
					} else if !reflect.DeepEqual(own, first) {
						t.Error("the neighbours differ from plain Go's")
					}
				})
			})
		}
	}
}

// Each point is nearer than all before it, which fills the list of hits.
func TestAPacketStaysWithinItsSlices(t *testing.T) {
	const points, slots = largeLeaf * lanes, 3
	isatest.Each(t, func(t *testing.T) {
		p, blocks := newPacket(1, slots, true), isatest.Fenced(t, floats.Span(make([]float64, points), points, 1))
		p.queries, p.squares, p.hits = isatest.Fenced(t, p.queries), isatest.Fenced(t, p.squares), isatest.Fenced(t, p.hits)
		p.positions = isatest.Fenced(t, p.positions)
		p.load(make([]float64, lanes), lanes)
		p.scan(blocks, 100, 1<<(lanes-1))
		for rank := range slots {
			if at := (rank+1)*lanes - 1; p.squares[at] != float64((rank+1)*(rank+1)) || p.positions[at] != int64(100+points-1-rank) {
				t.Errorf("rank %d has position %d at a squared distance of %v", rank, p.positions[at], p.squares[at])
			}
		}
	})
}

func TestImpossibleSearchesAreRefused(t *testing.T) {
	ctx := t.Context()
	ended, cancel := context.WithCancel(ctx)
	cancel()
	index := indexOf(t, cloud("normal", 5, 2))
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"NaN":             second(NewIndex(ctx, rows.Of([]float64{1, math.NaN()}))),
		"no coordinates":  second(NewIndex(ctx, rows.New(3, 0))),
		"no points":       second(Estimate(ctx, rows.Matrix{}, 1)),
		"too few points":  second(index.Neighbours(ctx, 5)),
		"no neighbours":   second(index.Radii(ctx, 0)),
		"other dimension": second(index.Query(ctx, rows.New(1, 3), 1)),
		"infinite query":  second(index.Query(ctx, rows.Of([]float64{1, math.Inf(1)}), 1)),
		"distant query":   second(index.Query(ctx, rows.Of([]float64{1, 1e300}), 1)),
		"ended context":   second(index.Radii(ended, 1)),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func BenchmarkNewIndex(b *testing.B) {
	points := cloud("normal", 100_000, 3)
	for b.Loop() {
		indexOf(b, points)
	}
}
