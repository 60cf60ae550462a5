//go:build linux

package main

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// neighbourTest is a quick stand-in for C2ST: how often a vote of its nearest
// neighbours tells which of two samples a point is from. 0.5 is best. Distances are
// in the coordinates that whiten the reference, and a point's own copies do not vote.
func neighbourTest(reference, draws rows.Matrix) float64 {
	const size, tested, voters = 4000, 2000, 75
	both := reference.Slice(0, size).Clone()
	both.Extend(draws.Slice(0, size))
	factor, across := linalg.New(both.Cols, both.Cols), linalg.New(both.Cols, both.Rows)
	for j := range both.Cols {
		for k := range j + 1 {
			factor.Set(j, k, stat.Covariance(reference.Column(j), reference.Column(k), nil))
		}
	}
	linalg.CholeskyBlock(factor.Data, both.Cols)
	white := linalg.View(both.Rows, both.Cols, both.Data)
	for i := range both.Rows {
		linalg.SolveVec(linalg.NoTrans, factor, white.Row(i))
	}
	linalg.Transpose(across, white)
	distances, ones, right := make([]float64, both.Rows), slices.Repeat([]float64{1}, both.Cols), 0.0
	var entries []choose.Entry
	for i := 0; i < both.Rows; i += both.Rows / tested {
		linalg.SquaredDistances(distances, across, both.Row(i), ones)
		entries = entries[:0]
		for k, distance := range distances {
			if distance > 0 {
				entries = append(entries, choose.Entry{Key: distance, Row: int32(k)})
			}
		}
		choose.Quickselect(entries, min(voters, len(entries)-1))
		others := slices.DeleteFunc(entries[:voters], func(e choose.Entry) bool { return int(e.Row)/size == i/size })
		if 2*len(others) < voters {
			right++
		}
	}
	return right / tested
}
