package explore

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// countWork notes the work of rows that are about to join the pool, if the model counts it.
func (e *Exploration) countWork(answered Rows, answers *sim.Answers) {
	st, replicates := &e.state, e.problem.Replicates
	if len(answers.Work) < answered.Len()*replicates {
		return
	}
	st.Work = append(st.Work, make([]float64, st.Pool.Len()-len(st.Work))...)
	for _, row := range answered.where(answered.made) {
		st.Work = append(st.Work, floats.Sum(answers.Work[row*replicates:][:replicates]))
	}
}

// slowness returns the logarithm of a factor for each run's weight. It is below 0
// for a run that took far more work than the quicker of those with like outputs.
func slowness(work []float64, near entropy.Neighbours) []float64 {
	const tolerated, power = 4, 2
	logs, others := make([]float64, len(work)), make([]float64, near.K)
	for i, own := range work {
		neighbours, _ := near.Of(i)
		for k, other := range neighbours {
			others[k] = work[other]
		}
		if quick := choose.Ranked(others, near.K/4); quick > 0 && own > tolerated*quick {
			logs[i] = power * math.Log(tolerated*quick/own)
		}
	}
	return logs
}

// derivativesCostTooMuch reports whether Auto's epochs, going on as they have,
// would take more work than all the runs before them.
func (e *Exploration) derivativesCostTooMuch() bool {
	st, first := &e.state, e.sampledRows().Hi
	if e.problem.Method != Auto || len(st.Work) <= first {
		return false
	}
	before := floats.Sum(st.Work[:first])
	return before > 0 && floats.Sum(st.Work[first:])*float64(e.planned.epochs)/float64(st.Step) > before
}

// declinePathwise goes back to reweighting, with the rows that the epochs had left.
func (e *Exploration) declinePathwise() {
	st := &e.state
	st.Flow, st.LatestRows, st.LatestFlow = st.Pathwise.Rival, span{}, nil
	st.Pathwise = pathwiseState{Declined: st.Pool.Len() - e.sampledRows().Hi}
	st.Stage, st.Step = reweighting, e.planned.rounds
}
