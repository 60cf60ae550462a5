package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// runsPerStatement keeps a statement on runs short.
const runsPerStatement = 2000

// byIndex opens a transaction on runs, whose table swells and empties faster than
// its statistics follow.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)`

// Post puts a batch's runs on offer for when the job waits, unless they already
// are, and reports whether they have all been told. The job's checkpoint must
// hold the answers to its earlier batches, which are dropped.
func (l *Lease) Post(ctx context.Context, plan *engine.Plan, batch *sim.Batch, runs []external.Run) (told bool, err error) {
	told, err = one(ctx, l.store, pgx.RowTo[bool], `SELECT untold = 0 FROM batches WHERE job_id = $1 AND first = $2`, l.Job, batch.First)
	if !errors.Is(err, ErrNotFound) {
		return told, err
	}
	const ours = `WITH ours AS (SELECT id FROM jobs WHERE ` + held + `)`
	packed := make([]job.SharedRun, len(runs))
	for i, run := range runs {
		packed[i] = job.SharedRun{ID: int64(run.ID), Seed: run.Seed, Point: numeric.Pack(run.Point)}
	}
	if err := l.addRuns(ctx, packed); err != nil {
		return false, err
	}
	spec, err := json.Marshal(kind.Common{Parameters: plan.Parameters, Model: plan.Model})
	if err != nil {
		return false, err
	}
	// The batch's row comes last, and so stands for all its runs.
	return false, l.write(ctx, ours+`, dropped AS (DELETE FROM runs WHERE job_id = (SELECT id FROM ours) AND id < $5), written AS (
		INSERT INTO batches AS old (job_id, spec, planned, first, next, untold, spare, wanted)
		SELECT id, $3, $4, $5, $5::bigint + $6, $6, $7, $8 FROM ours
		ON CONFLICT (job_id) DO UPDATE SET (first, next, untold, spare, wanted) =
			(excluded.first, excluded.next, excluded.untold, excluded.spare, excluded.wanted)
		WHERE old.first < excluded.first)
		SELECT FROM ours`, spec, plan.Runs, batch.First, len(runs), external.Spare(batch), runs[0].By)
}

// Answers returns an answer for each of a batch's runs, and the calls that were
// counted for it. If none has been told it returns nothing.
func (l *Lease) Answers(ctx context.Context, batch *sim.Batch) (answers []external.Answer, calls int, err error) {
	answers = make([]external.Answer, batch.Points.Rows)
	for i := range answers {
		answers[i] = external.Unanswered(batch.First + i)
	}
	rows, err := l.store.pool.Query(ctx, `SELECT id, calls, told, outputs, jacobian, error FROM runs WHERE job_id = $1 AND id >= $2 AND id < $3`,
		l.Job, batch.First, batch.First+len(answers))
	if err != nil {
		return nil, 0, err
	}
	var (
		answer            external.Answer
		made              int
		told, anyTold     bool
		outputs, jacobian []byte
	)
	_, err = pgx.ForEachRow(rows, []any{&answer.ID, &made, &told, &outputs, &jacobian, &answer.Error}, func() error {
		if calls += made; told {
			answer.Outputs, answer.Jacobian = numeric.Unpack(outputs), numeric.Unpack(jacobian)
			answers[answer.ID-batch.First], anyTold = answer, true
		}
		return nil
	})
	if err != nil || !anyTold {
		return nil, 0, err
	}
	return answers, calls, nil
}

// Protocol returns that of an owner's job, or [external.ErrNotExternal].
func (s *Store) Protocol(ctx context.Context, owner, id string) (*external.Protocol, error) {
	encoded, err := one(ctx, s, pgx.RowTo[[]byte],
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
