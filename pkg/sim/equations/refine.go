package equations

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// An SDE without steps of its own has them halved until that no longer changes
// its outputs. Pilot runs decide that.
// A run that finds its own steps too long halves them further.
const (
	pilotPoints, pilotRuns = 10, 32
	maxPilotHalvings       = 6
	maxHalvings            = 10
	// weakTolerance is how far a halving may move an output's mean or its standard
	// deviation, in standard deviations. The error is about twice that.
	weakTolerance = 0.01
	// weakFloor is the same as a share of the output's size, for one with little noise.
	weakFloor = 5e-4
	// significance is how many standard errors a change must exceed that by.
	significance = 3
)

// halved returns the system with its steps halved so many times.
func (s *simulator) halved(halvings int) (*system, error) {
	if halvings == 0 {
		return s.system, nil
	}
	model := s.model
	model.Steps = new(s.steps << halvings)
	finer, err := parse(&model, s.space, s.inputs)
	if err != nil {
		return nil, err
	}
	finer.ownSteps, finer.halvings = false, halvings
	return finer, nil
}

// chooseSteps returns how often the steps of every run are halved.
func (s *simulator) chooseSteps(ctx context.Context) (halvings int, notes []string, err error) {
	batch := s.pilotBatch(pilotPoints, pilotRuns)
	// Points whose outputs have settled take no part in finer trials.
	unsettled := count(0, batch.Points.Rows/pilotRuns)
	run := func(halvings int) (rows.Matrix, error) {
		w := s.newWork(batch, attempt{halvings: halvings})
		w.isPilot = true
		return w.values, parallel.For(ctx, len(unsettled), 1, func(_, lo, hi int) {
			for _, point := range unsettled[lo:hi] {
				w.solve(ctx, w.first, count(point*pilotRuns, (point+1)*pilotRuns), nil)
			}
		})
	}
	var sizes []float64
	coarse, err := run(0)
	for ; err == nil; halvings++ {
		var fine rows.Matrix
		if fine, err = run(halvings + 1); err != nil {
			break
		}
		column := -1
		if halvings == 0 {
			sizes = typicalSizes(fine)
		}
		unsettled = slices.DeleteFunc(unsettled, func(point int) bool {
			lo, hi := point*pilotRuns, (point+1)*pilotRuns
			changed := firstChanged(coarse.Slice(lo, hi), fine.Slice(lo, hi), sizes)
			column = max(column, changed)
			return changed < 0
		})
		switch {
		case column < 0:
			return halvings, nil, nil
		case halvings+1 == maxPilotHalvings:
			return maxPilotHalvings, []string{fmt.Sprintf("at some parameters the output %s still changed when the steps were doubled to %d; "+
				"give steps to try more", s.outputName(column), s.steps<<maxPilotHalvings)}, nil
		}
		coarse = fine
	}
	return 0, nil, err
}

// typicalSizes returns the median size of each output, which stands in for its
// own at a point where it vanishes.
func typicalSizes(values rows.Matrix) []float64 {
	sizes := make([]float64, values.Cols)
	for column := range sizes {
		finite := slices.DeleteFunc(values.Column(column), math.IsNaN)
		for i, y := range finite {
			finite[i] = math.Abs(y)
		}
		if slices.Sort(finite); len(finite) > 0 {
			sizes[column] = finite[len(finite)/2]
		}
	}
	return sizes
}

// firstChanged returns the first column whose mean or spread clearly differs
// between two sets of runs with the same noise, or −1.
func firstChanged(coarse, fine rows.Matrix, sizes []float64) int {
	for column := range coarse.Cols {
		var before, after []float64
		for run := range coarse.Rows {
			if a, b := coarse.At(run, column), fine.At(run, column); numeric.Finite(a + b) {
				before, after = append(before, a), append(after, b)
			}
		}
		if len(before) < pilotRuns/2 {
			continue
		}
		meanBefore := stat.Mean(before, nil)
		mean, sd := stat.MeanStdDev(after, nil)
		shifts, spreads := make([]float64, len(before)), make([]float64, len(before))
		for i := range before {
			shifts[i], spreads[i] = after[i]-before[i], math.Abs(after[i]-mean)-math.Abs(before[i]-meanBefore)
		}
		for _, changes := range [][]float64{shifts, spreads} {
			change, scatter := stat.MeanStdDev(changes, nil)
			if math.Abs(change)-significance*stat.StdErr(scatter, float64(len(changes))) > weakTolerance*sd+weakFloor*max(math.Abs(mean), sizes[column]) {
				return column
			}
		}
	}
	return -1
}
