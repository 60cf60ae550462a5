package store

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// Tell stores answers to an owner's job, all or none, and wakes the job in the
// same transaction if they complete its batch. A run's first answer stands,
// whoever holds its lease. An answer to a run that was never handed out is a fault.
func (s *Store) Tell(ctx context.Context, owner, id string, answers []external.Answer) (r job.Receipt, err error) {
	r.State, err = s.exchange(ctx, owner, id, func(ctx context.Context, e *exchange) error {
		fresh, err := e.accept(ctx, answers)
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(fresh, runsPerStatement) {
			if err := e.keep(ctx, chunk); err != nil {
				return err
			}
		}
		for _, answer := range fresh {
			if r.Stored++; answer.Error != "" {
				r.Failed++
			}
		}
		e.untold -= r.Stored
		return nil
	})
	r.Ignored = len(answers) - r.Stored
	return r, err
}

// accept returns the answers that the job is still waiting for, one for each
// run, and ends those runs' leases.
func (e *exchange) accept(ctx context.Context, answers []external.Answer) (fresh []external.Answer, err error) {
	var ids []int
	for _, answer := range answers {
		if answer.ID >= e.next {
			return nil, neverAsked(answer.ID)
		}
		ids = append(ids, answer.ID)
	}
	if !e.open() {
		return nil, nil
	}
	told, rest, err := e.isolate(ctx, ids)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(told, func(s span) bool { return s.Calls == 0 }); i >= 0 {
		return nil, neverAsked(told[i].First)
	}
	awaited := idsOf(told)
	seen := make([]bool, len(awaited))
	for _, answer := range answers {
		if i, found := slices.BinarySearch(awaited, answer.ID); found && !seen[i] {
			fresh, seen[i] = append(fresh, answer), true
		}
	}
	return fresh, e.rewrite(ctx, rest, told)
}

func neverAsked(id int) error {
	return fault.New("", "run %d of this job has not been handed out, so no answer was stored: check the ids and the job", id)
}

// answerLists is a row of run_answers.
type answerLists struct {
	ids                       []int64
	outputs, jacobians        [][]byte
	errors, derivativesErrors []string
}

func (e *exchange) keep(ctx context.Context, answers []external.Answer) error {
	var l answerLists
	for _, a := range answers {
		l.ids = append(l.ids, int64(a.ID))
		l.outputs, l.jacobians = append(l.outputs, numeric.Pack(a.Outputs)), append(l.jacobians, numeric.Pack(a.Jacobian))
		l.errors, l.derivativesErrors = append(l.errors, text(a.Error)), append(l.derivativesErrors, text(a.DerivativesError))
	}
	_, err := e.Exec(ctx, `
		INSERT INTO run_answers (job_id, first, ids, outputs, jacobians, errors, derivatives_errors) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		e.job, l.ids[0], l.ids, l.outputs, l.jacobians, l.errors, l.derivativesErrors)
	return err
}

func (l *answerLists) answer(i int) external.Answer {
	return external.Answer{
		ID: int(l.ids[i]), Outputs: numeric.Unpack(l.outputs[i]), Jacobian: numeric.Unpack(l.jacobians[i]),
		Error: l.errors[i], DerivativesError: l.derivativesErrors[i],
	}
}
