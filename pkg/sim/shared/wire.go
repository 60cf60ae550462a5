// Package shared spreads the runs of a model over machines. A job's own process
// wraps its model in a [Simulator], which puts runs on offer once they prove
// slow, and other processes each run a [Helper].
//
// A run's answer depends on its parameters and seed alone, so it does not matter
// who makes it, or how often. The job needs no helper, and loses only time to one
// that dies.
package shared

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Build names all that the last bits of an answer may depend on. Only processes
// of one build share runs.
var Build = sync.OnceValue(func() string {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	build := fmt.Sprintf("%s, %s, %s", version, runtime.Version(), runtime.GOARCH)
	if cpu.X86.HasFMA {
		build += " with FMA"
	}
	return build
})

func termsOf(batch *sim.Batch) job.Terms {
	return job.Terms{Build: Build(), Derivatives: string(batch.Derivatives), By: batch.By, Temperature: batch.Temperature}
}

// answer makes the runs of a share.
func answer(run func(*sim.Batch) (*sim.Answers, error), share job.Share) ([]job.SharedAnswer, error) {
	terms := share.Terms
	batch := &sim.Batch{Derivatives: sim.Derivatives(terms.Derivatives), By: terms.By, Temperature: terms.Temperature}
	for _, r := range share.Runs {
		batch.Points.Extend(row(r.Point))
		batch.Seeds = append(batch.Seeds, r.Seed)
	}
	all, err := run(batch)
	if err != nil {
		return nil, err
	}
	answers := make([]job.SharedAnswer, len(share.Runs))
	for i, r := range share.Runs {
		answers[i] = job.SharedAnswer{
			ID: r.ID, Outputs: packed(all.Outputs, i), Jacobian: packed(all.Jacobians, i), Scores: packed(all.Scores, i),
			Notes: all.Notes, Approximations: all.Approximations,
		}
		if all.Work != nil {
			answers[i].Work = all.Work[i : i+1]
		}
		if reason, failed := all.Failures[i]; failed {
			answers[i].Failure = &reason
		}
	}
	return answers, nil
}

// unpacked returns the answers to a batch of one run.
func unpacked(a job.SharedAnswer) *sim.Answers {
	answers := &sim.Answers{Outputs: row(a.Outputs), Jacobians: row(a.Jacobian), Scores: row(a.Scores), Work: a.Work, Notes: a.Notes, Approximations: a.Approximations}
	if a.Failure != nil {
		answers.Failures = map[int]string{0: *a.Failure}
	}
	return answers
}

func packed(m rows.Matrix, i int) []byte {
	if m.Rows == 0 {
		return nil
	}
	return numeric.Pack(m.Row(i))
}

func row(packed []byte) rows.Matrix {
	numbers := numeric.Unpack(packed)
	return rows.Matrix{Rows: min(len(numbers), 1), Cols: len(numbers), Data: numbers}
}
