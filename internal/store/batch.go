package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// runsPerStatement keeps a statement on runs short.
const runsPerStatement = 2000

// byIndex opens a transaction on runs, whose table swells and empties faster than
// its statistics follow.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)`

// ours opens a statement that does nothing unless the lease is held.
const ours = `WITH ours AS (SELECT id FROM jobs WHERE ` + held + `)`

// Post puts a batch's runs on offer for when the job waits, unless they already
// are, and reports whether they have all been told. The job's checkpoint must
// hold the answers to its earlier batches, which are dropped. wanted lists the
// parameters whose derivatives are asked for.
func (l *Lease) Post(ctx context.Context, plan *engine.Plan, batch *sim.Batch, wanted []int) (told bool, err error) {
	told, err = l.store.one(ctx, pgx.RowTo[bool], `SELECT untold = 0 FROM batches WHERE job_id = $1 AND first = $2`, l.Job, batch.First)
	if !errors.Is(err, ErrNotFound) {
		return told, err
	}
	if err := l.addPoints(ctx, batch); err != nil {
		return false, err
	}
	spec, err := json.Marshal(kind.Common{Parameters: plan.Parameters, Model: plan.Model})
	if err != nil {
		return false, err
	}
	// The batch's row comes last, and so stands for all its runs.
	return false, l.write(ctx, ours+`, written AS (
			INSERT INTO batches AS old (job_id, spec, planned, first, next, untold, spare, wanted)
			SELECT id, $3, $4, $5, $5::bigint + $6, $6, $7, $8 FROM ours
			ON CONFLICT (job_id) DO UPDATE SET (first, next, untold, calls, spare, wanted) =
				(excluded.first, excluded.next, excluded.untold, 0, excluded.spare, excluded.wanted)
			WHERE old.first < excluded.first RETURNING job_id, first, next),
		offered AS (INSERT INTO run_leases (job_id, first, next) TABLE written),
		old_points AS (DELETE FROM run_points WHERE job_id = (SELECT id FROM ours) AND first < $5),
		old_answers AS (DELETE FROM run_answers WHERE job_id = (SELECT id FROM ours) AND first < $5)
		SELECT FROM ours`, spec, plan.Runs, batch.First, batch.Points.Rows, external.Spare(batch), wanted)
}

// block is a row of run_points.
type block struct {
	First  int
	Seeds  []int32
	Points []byte
}

// numbersPerBlock bounds what an ask for a single run has to read.
const numbersPerBlock = 8 << 10

// addPoints stores those of a batch's blocks that have not been stored before.
func (l *Lease) addPoints(ctx context.Context, batch *sim.Batch) error {
	size := max(numbersPerBlock/(batch.Points.Cols+1), 1)
	for lo := 0; lo < batch.Points.Rows; lo += size {
		hi := min(lo+size, batch.Points.Rows)
		err := l.write(ctx, ours+`, written AS (
				INSERT INTO run_points (job_id, first, seeds, points) SELECT id, $3, $4, $5 FROM ours ON CONFLICT DO NOTHING)
			SELECT FROM ours`, batch.First+lo, batch.Seeds[lo:hi], numeric.Pack(batch.Points.Slice(lo, hi).Data))
		if err != nil {
			return err
		}
	}
	return nil
}

// Answers returns an answer for each of a batch's runs, and the calls that were
// counted for it. If none has been told it returns nothing.
func (l *Lease) Answers(ctx context.Context, batch *sim.Batch) (answers []external.Answer, calls int, err error) {
	answers = make([]external.Answer, batch.Points.Rows)
	for i := range answers {
		answers[i] = external.Unanswered(batch.First + i)
	}
	// One statement sees the whole batch or, if another worker has moved on, none of it.
	rows, err := l.store.pool.Query(ctx, `
		SELECT calls, ids, outputs, jacobians, errors, derivatives_errors FROM batches LEFT JOIN run_answers USING (job_id)
		WHERE job_id = $1 AND batches.first = $2 AND untold < next - batches.first`, l.Job, batch.First)
	if err != nil {
		return nil, 0, err
	}
	var told answerLists
	read, err := pgx.ForEachRow(rows, []any{&calls, &told.ids, &told.outputs, &told.jacobians, &told.errors, &told.derivativesErrors}, func() error {
		for i, id := range told.ids {
			answers[int(id)-batch.First] = told.answer(i)
		}
		return nil
	})
	if err != nil || read.RowsAffected() == 0 {
		return nil, 0, err
	}
	return answers, calls, nil
}

// Protocol returns that of an owner's job, or [external.ErrNotExternal].
func (s *Store) Protocol(ctx context.Context, owner, id string) (*external.Protocol, error) {
	encoded, err := s.one(ctx, pgx.RowTo[[]byte],
		`SELECT coalesce(batches.spec, jobs.spec) FROM jobs LEFT JOIN batches ON job_id = id WHERE id = $1 AND owner = $2`, text(id), owner)
	if err != nil {
		return nil, err
	}
	var spec kind.Common
	if err := json.Unmarshal(encoded, &spec); err != nil {
		return nil, err
	}
	return external.NewProtocol(spec.Parameters, spec.Model)
}
