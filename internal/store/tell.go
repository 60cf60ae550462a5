package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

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
		for chunk := range slices.Chunk(answers, runsPerStatement) {
			fresh, err := e.sift(ctx, chunk)
			if err == nil && len(fresh) > 0 {
				err = e.keep(ctx, fresh)
			}
			if err != nil {
				return err
			}
			for _, answer := range fresh {
				if r.Stored++; answer.Error != "" {
					r.Failed++
				}
			}
		}
		e.untold -= r.Stored
		return nil
	})
	r.Ignored = len(answers) - r.Stored
	return r, err
}

// sift returns the answers that the job is still waiting for, one for each run.
func (e *exchange) sift(ctx context.Context, answers []external.Answer) (fresh []external.Answer, err error) {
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
	rows, err := e.Query(ctx, `SELECT id, told, calls FROM runs WHERE job_id = $1 AND id = ANY ($2)`, e.job, ids)
	if err != nil {
		return nil, err
	}
	var (
		id, calls int
		told      bool
		awaited   = map[int]bool{}
	)
	_, err = pgx.ForEachRow(rows, []any{&id, &told, &calls}, func() error {
		if awaited[id] = !told; !told && calls == 0 {
			return neverAsked(id)
		}
		return nil
	})
	for _, answer := range answers {
		if awaited[answer.ID] {
			fresh, awaited[answer.ID] = append(fresh, answer), false
		}
	}
	return fresh, err
}

func neverAsked(id int) error {
	return fault.New("", "run %d of this job has not been handed out, so no answer was stored: check the ids and the job", id)
}

// keep stores answers to runs that exist. Unlike a join, an upsert reaches each
// row by its key whatever the planner believes.
func (e *exchange) keep(ctx context.Context, answers []external.Answer) error {
	var (
		ids                []int
		outputs, jacobians [][]byte
		errors             []string
	)
	for _, a := range answers {
		ids, errors = append(ids, a.ID), append(errors, text(a.Error))
		outputs, jacobians = append(outputs, numeric.Pack(a.Outputs)), append(jacobians, numeric.Pack(a.Jacobian))
	}
	_, err := e.Exec(ctx, `
		INSERT INTO runs (job_id, id, outputs, jacobian, error)
		SELECT $1, * FROM unnest($2::bigint[], $3::bytea[], $4::bytea[], $5::text[])
		ON CONFLICT (job_id, id) DO UPDATE SET (told, outputs, jacobian, error) = (true, excluded.outputs, excluded.jacobian, excluded.error)`,
		e.job, ids, outputs, jacobians, errors)
	return err
}
