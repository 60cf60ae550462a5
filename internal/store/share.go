package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// HelpQueue is the River queue of calls for help.
const HelpQueue Queue = "help"

// Call is the River job that asks a free worker to help with a running job. A
// worker that takes one leaves another in its place, and so all hear of it.
type Call struct {
	Job   string `json:"job"`
	Owner string `json:"owner"`
}

// Kind names calls to River.
func (Call) Kind() string { return "call" }

// sharing is the batch of the job $1, if its present lease has put one on offer.
// The upper half of a shared run's id is the epoch of that lease.
const sharing = `SELECT batches.* FROM batches JOIN jobs ON id = job_id
	WHERE id = $1 AND state = 'running' AND terms IS NOT NULL AND first >> 32 = epoch`

// free lists the first runs of the batch open that nobody holds: at most $4, and
// a quarter of those left if that is fewer, but at least $3. The last runs of a
// batch thus end together.
const free = `
	free AS (` + unheld + `
		LIMIT greatest($3::integer, (SELECT count(*) / 4 FROM (` + unheld + ` LIMIT 4 * $4::integer) AS enough))
		FOR UPDATE SKIP LOCKED)`

const unheld = `SELECT id FROM runs WHERE job_id = $1 AND id >= (SELECT first FROM open) AND told::integer = 0 AND lease_until <= now() ORDER BY id`

// FirstSharedID is where the ids of the runs that are shared under l start.
func (l *Lease) FirstSharedID() int64 { return int64(l.epoch) << 32 }

// Offer implements shared.Exchange.
func (l *Lease) Offer(ctx context.Context, terms job.Terms, from int64, runs []job.SharedRun) error {
	err := l.write(ctx, ours+`, dropped AS (
			DELETE FROM runs WHERE job_id = $1 AND id IN (SELECT id FROM runs WHERE job_id = (SELECT id FROM ours) AND id < $3 FOR UPDATE SKIP LOCKED)),
		written AS (
			INSERT INTO batches (job_id, spec, planned, first, next, untold, spare, terms) SELECT id, '{}', 0, $3, 0, 0, 0, $4 FROM ours
			ON CONFLICT (job_id) DO UPDATE SET (first, terms) = (excluded.first, excluded.terms))
		SELECT FROM ours`, from, terms)
	if err == nil {
		err = l.store.CallForHelp(ctx, Call{l.Job, l.owner})
	}
	if err != nil {
		return err
	}
	return l.addRuns(ctx, runs)
}

// addRuns stores runs that have not been stored before.
func (l *Lease) addRuns(ctx context.Context, runs []job.SharedRun) error {
	for chunk := range slices.Chunk(runs, runsPerStatement) {
		var (
			ids    []int64
			seeds  []int32
			points [][]byte
		)
		for _, run := range chunk {
			ids, seeds, points = append(ids, run.ID), append(seeds, run.Seed), append(points, run.Point)
		}
		err := l.write(ctx, ours+`, written AS (
			INSERT INTO runs (job_id, id, seed, point)
			SELECT ours.id, run.* FROM ours, unnest($3::bigint[], $4::integer[], $5::bytea[]) AS run
			ON CONFLICT DO NOTHING)
			SELECT FROM ours`, ids, seeds, points)
		if err != nil {
			return err
		}
	}
	return nil
}

// Take implements shared.Exchange.
func (l *Lease) Take(ctx context.Context, least, most int) (answers []job.SharedAnswer, runs []job.SharedRun, err error) {
	var batch pgx.Batch
	batch.Queue(`WITH open AS (`+sharing+` AND epoch = $2), `+free+`, answered AS (
			SELECT id FROM runs WHERE job_id = $1 AND id >= (SELECT first FROM open) AND told FOR UPDATE SKIP LOCKED), taken AS (
			DELETE FROM runs WHERE job_id = $1 AND id = ANY (ARRAY(TABLE free UNION ALL TABLE answered)) RETURNING id, seed, point, answer)
		SELECT * FROM taken ORDER BY id`, l.Job, l.epoch, least, max(least, most)).Query(func(rows pgx.Rows) error {
		var (
			run     job.SharedRun
			encoded []byte
		)
		_, err := pgx.ForEachRow(rows, []any{&run.ID, &run.Seed, &run.Point, &encoded}, func() error {
			if encoded == nil {
				runs = append(runs, run)
				return nil
			}
			answers = append(answers, job.SharedAnswer{})
			return json.Unmarshal(encoded, &answers[len(answers)-1])
		})
		return err
	})
	err = l.store.sendOnRuns(ctx, &batch)
	return answers, runs, err
}

// sendOnRuns runs statements on the runs as one transaction, in one round trip.
func (s *Store) sendOnRuns(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := brief(ctx)
	defer cancel()
	batch.QueuedQueries = slices.Insert(batch.QueuedQueries, 0, &pgx.QueuedQuery{SQL: byIndex})
	return s.pool.SendBatch(ctx, batch).Close()
}

// ErrOtherBuild refuses a helper whose answers might differ in their last bits.
var ErrOtherBuild = errors.New("the job runs on another build of Gamut")

// Trade serves one who helps with an owner's job. A run's first answer stands.
// With [ErrOtherBuild] the share's terms name the job's build.
func (s *Store) Trade(ctx context.Context, owner, id string, t job.Trade) (share job.Share, err error) {
	const open = `WITH open AS (` + sharing + ` AND owner = $2 AND terms->>'build' = $5)`
	const untold = `job_id = $1 AND id = ANY ($3::bigint[]) AND id >= (SELECT first FROM open) AND told::integer = 0`
	id = text(id)
	build := text(t.Build)
	var batch pgx.Batch
	batch.Queue(`SELECT state FROM jobs WHERE id = $1 AND owner = $2`, id, owner).
		QueryRow(func(row pgx.Row) error { return notFound(row.Scan(&share.State)) })
	if len(t.Answers) > 0 {
		ids, encoded := make([]int64, len(t.Answers)), make([][]byte, len(t.Answers))
		for i, answer := range t.Answers {
			ids[i] = answer.ID
			encoded[i], _ = json.Marshal(answer) // bytes and text always encode
		}
		batch.Queue(open+` UPDATE runs SET told = true, answer = ($4::bytea[])[array_position($3, id)] WHERE `+untold, id, owner, ids, encoded, build)
	}
	if len(t.Holding) > 0 {
		batch.Queue(open+`, held AS (UPDATE runs SET lease_until = now() + $4 WHERE `+untold+` RETURNING id) SELECT count(*) FROM held`,
			id, owner, t.Holding, t.Lease, build).QueryRow(func(row pgx.Row) error { return row.Scan(&share.Held) })
	}
	// One statement gives the terms and the runs, so both are of one batch.
	batch.Queue(open+`, `+free+`, leased AS (
			UPDATE runs SET lease_until = now() + $6 WHERE job_id = $1 AND id = ANY (ARRAY(TABLE free)) RETURNING id, seed, encode(point, 'base64') AS point)
		SELECT (SELECT terms FROM (`+sharing+` AND owner = $2) AS any_build), (SELECT json_agg(leased ORDER BY id) FROM leased)`,
		id, owner, min(t.Least, t.Most), t.Most, build, t.Lease).QueryRow(func(row pgx.Row) error { return row.Scan(&share.Terms, &share.Runs) })
	if err = s.sendOnRuns(ctx, &batch); err == nil && share.Terms != nil && share.Terms.Build != t.Build {
		err = ErrOtherBuild
	}
	return share, err
}

// CallForHelp leaves a call, unless the job is not sharing or has one waiting.
func (s *Store) CallForHelp(ctx context.Context, call Call) error {
	needed, err := s.one(ctx, pgx.RowTo[bool], `SELECT EXISTS (`+sharing+`)
		AND NOT EXISTS (SELECT FROM river_job WHERE state = 'available' AND queue = $2 AND args->>'job' = $1)`, call.Job, HelpQueue)
	if err != nil || !needed {
		return err
	}
	ctx, cancel := brief(ctx)
	defer cancel()
	_, err = s.tickets.Insert(ctx, call, &river.InsertOpts{Queue: string(HelpQueue)})
	return err
}

// Restore plans an owner's job again, for one who helps with it.
func (s *Store) Restore(ctx context.Context, owner, id string) (*engine.Plan, error) {
	spec, err := s.Spec(ctx, owner, id)
	if err != nil {
		return nil, err
	}
	return engine.Restore(ctx, spec, (&references{store: s, owner: owner}).inputs())
}
