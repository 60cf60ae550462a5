package design

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// chain returns readings of sites with the correlations ρ^|i − j|, and variances of 4.
func chain(times, sites int, rho float64) rows.Matrix {
	r, readings := rand.New(rand.NewPCG(3, 4)), rows.New(times, sites)
	for i := range times {
		x := 2 * r.NormFloat64()
		for j := range sites {
			readings.Row(i)[j], x = 10+x, rho*x+2*math.Sqrt(1-rho*rho)*r.NormFloat64()
		}
	}
	return readings
}

// Complete pairs alone would give the second site a variance of about 2.4.
func TestGapsThatFollowAnotherSiteLeaveNoBias(t *testing.T) {
	readings := chain(20_000, 3, 0.8)
	for i := range readings.Rows {
		if readings.At(i, 0) > 10 {
			readings.Row(i)[1] = math.NaN()
		}
	}
	got := testkit.Must(EstimateCovariance(t.Context(), readings))
	for i := range 3 {
		for j := range 3 {
			testkit.Near(t, fmt.Sprint("entry ", i, j), got.At(i, j), 4*math.Pow(0.8, math.Abs(float64(i-j))), 0.15)
		}
	}
}

func TestFewerTimesThanSitesStillGiveACovariance(t *testing.T) {
	got := testkit.Must(EstimateCovariance(t.Context(), chain(10, 30, 0.9)))
	if err := linalg.Cholesky(t.Context(), got); err != nil {
		t.Error(err)
	}
}
