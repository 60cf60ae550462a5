package local

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func TestPredictionsAreThoseOfAnExactProcessOnTheNearestRows(t *testing.T) {
	const n, near = 300, 20
	data, stream := Data{Coordinates: rows.New(n, 2)}, random.New(1, "test")
	for i := range n {
		x := data.Coordinates.Row(i)
		x[0], x[1] = stream.Float64(), stream.Float64()
		data.Values, data.Noise = append(data.Values, math.Sin(5*x[0]*x[1])), append(data.Noise, 0.01*x[0])
	}
	distance := func(a, b int) float64 {
		return 9*math.Pow(data.Coordinates.At(a, 0)-data.Coordinates.At(b, 0), 2) + math.Pow(data.Coordinates.At(a, 1)-data.Coordinates.At(b, 1), 2)
	}
	k := testkit.Must(New(t.Context(), gp.KernelSpec{Type: gp.Gaussian, Theta: gp.Theta{9, 1}}, []int{1, 1}, data))
	got := testkit.Must(k.Predict(t.Context(), Query{At: data.Coordinates.Slice(0, 1), Neighbours: near, Without: []int{0}}))[0]

	order, distances := make([]int, n), make([]float64, n)
	for i := range n {
		distances[i] = distance(0, i)
	}
	floats.Argsort(distances, order)
	nearest, covariance, cross := order[1:1+near], mat.NewDense(near, near, nil), mat.NewVecDense(near, nil)
	for i, a := range nearest {
		for j, b := range nearest {
			covariance.Set(i, j, math.Exp(-distance(a, b)))
		}
		covariance.Set(i, i, 1+data.Noise[a])
		cross.SetVec(i, math.Exp(-distance(0, a)))
	}
	var weights mat.VecDense
	testkit.Must(0, weights.SolveVec(covariance, cross))
	testkit.Near(t, "mean", got.Mean, floats.Dot(weights.RawVector().Data, lists.Pick(data.Values, nearest)), 1e-7)
	testkit.Near(t, "variance", got.Variance, 1-mat.Dot(&weights, cross), 1e-7)

	centre := lists.Sample(n, 1)[0]
	for i := range n {
		distances[i] = distance(centre, i)
	}
	floats.Argsort(distances, order)
	found := testkit.Must(Neighbourhoods(t.Context(), gp.ByColumn(data.Coordinates), []float64{3, 1}, 1, 5))[0]
	if !slices.Equal(lists.Distinct(found), lists.Distinct(order[:5])) {
		t.Errorf("the neighbourhood is %v, want %v", found, order[:5])
	}
}
