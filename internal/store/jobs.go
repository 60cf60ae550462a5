package store

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

const statusColumns = `id, kind, state, priority, progress, error, cancelling, epoch, created_at, started_at, finished_at, title, model, summary`

// scanStatus reads statusColumns, and any that follow them into more.
func scanStatus(row pgx.Row, more ...any) (job.Status, error) {
	var (
		s                 job.Status
		priority          int
		started, finished pgtype.Timestamptz
	)
	columns := []any{&s.ID, &s.Kind, &s.State, &priority, &s.Progress, &s.Error, &s.Cancelling, &s.Starts, &s.CreatedAt, &started, &finished,
		&s.Name, &s.Model, &s.Summary}
	if err := row.Scan(append(columns, more...)...); err != nil {
		return s, err
	}
	s.Priority = job.Priorities[priority-1]
	s.Cancelling = s.Cancelling && !s.State.Ended()
	s.CreatedAt, s.StartedAt, s.FinishedAt = s.CreatedAt.UTC(), started.Time.UTC(), finished.Time.UTC()
	return s, nil
}

func toStatus(row pgx.CollectableRow) (job.Status, error) { return scanStatus(row) }

// Spec returns a job's spec as JSON, with its defaults filled in.
func (s *Store) Spec(ctx context.Context, owner, id string) ([]byte, error) {
	return s.one(ctx, pgx.RowTo[[]byte], `SELECT spec FROM jobs WHERE id = $1 AND owner = $2`, text(id), owner)
}

// Submitted returns a job's spec as it was sent. For a job from before that was
// kept, it returns the spec with its defaults.
func (s *Store) Submitted(ctx context.Context, owner, id string) ([]byte, error) {
	return s.one(ctx, pgx.RowTo[[]byte], `SELECT coalesce(submitted, spec) FROM jobs WHERE id = $1 AND owner = $2`, text(id), owner)
}

// Jobs lists an owner's jobs. Its time depends on f.Limit, which must be
// positive, and not on how many jobs there are.
func (s *Store) Jobs(ctx context.Context, owner string, f job.Filter) (job.Page, error) {
	end, err := parseCursor(f.Cursor)
	if err != nil {
		return job.Page{}, err
	}
	if !f.Before.IsZero() && !f.Before.After(end.created) {
		end = cursor{created: f.Before}
	}
	jobs, err := s.collect(ctx, toStatus, `
		SELECT `+statusColumns+` FROM jobs WHERE id = ANY (ARRAY(
			SELECT id FROM unnest($2::text[]) AS s, unnest($3::text[]) AS k, LATERAL (
				SELECT created_at, id FROM jobs
				WHERE owner = $1 AND state = s AND kind = k AND created_at >= $4 AND (created_at, id) < ($5, $6)
				ORDER BY created_at DESC, id DESC LIMIT $7) AS newest
			ORDER BY created_at DESC, id DESC LIMIT $7))
		ORDER BY created_at DESC, id DESC`,
		pgx.QueryExecModeCacheDescribe, // plans afresh, as a plan kept from when the table was small would read it all
		owner, among(job.States, f.States), among(kinds.All.Names(), f.Kinds), f.Since, end.created, end.id, f.Limit+1)
	if err != nil || len(jobs) <= f.Limit {
		return job.Page{Jobs: jobs}, err
	}
	last := jobs[f.Limit-1]
	return job.Page{Jobs: jobs[:f.Limit], Next: cursor{last.CreatedAt, last.ID}.String()}, nil
}

// among returns those of all that are wanted, each once, or all if none is.
func among[S ~string](all, wanted []S) (names []string) {
	for _, name := range all {
		if len(wanted) == 0 || slices.Contains(wanted, name) {
			names = append(names, string(name))
		}
	}
	return names
}

// cursor is a place in a listing. It holds even if that job is deleted.
type cursor struct {
	created time.Time
	id      string
}

func (c cursor) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Append(nil, c.created.UnixMicro(), " ", c.id))
}

func parseCursor(encoded string) (cursor, error) {
	endOfTime := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	if encoded == "" {
		return cursor{created: endOfTime}, nil
	}
	var micros int64
	var id string
	plain, err := base64.RawURLEncoding.DecodeString(encoded)
	if err == nil {
		_, err = fmt.Sscan(string(plain), &micros, &id)
	}
	if err != nil || micros < 0 || micros > endOfTime.UnixMicro() {
		return cursor{}, fault.New("cursor", "is not the next of any page")
	}
	return cursor{time.UnixMicro(micros), text(id)}, nil
}

// Cancel stops a job for good, and does nothing to one that has ended. A job
// that has made progress ends once a worker has written its best result. Any
// other ends at once, and Cancel then returns its kind.
func (s *Store) Cancel(ctx context.Context, owner, id string) (ended job.Kind, err error) {
	err = s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		var state job.State
		var cancelling, hasProgress bool
		err := tx.QueryRow(ctx, `SELECT state, cancelling, checkpoint > 0 FROM jobs WHERE id = $1 AND owner = $2 FOR NO KEY UPDATE`,
			text(id), owner).Scan(&state, &cancelling, &hasProgress)
		switch {
		case err != nil || state.Ended() || cancelling:
		case state == job.Running:
			_, err = tx.Exec(ctx, `UPDATE jobs SET cancelling = true WHERE id = $1`, id)
		case hasProgress:
			_, err = s.requeue(ctx, tx, `cancelling = true, lane = 'short' WHERE id = $1`, id)
		default:
			err = tx.QueryRow(ctx, `UPDATE jobs SET state = 'cancelled', finished_at = now() WHERE id = $1 RETURNING kind`, id).Scan(&ended)
		}
		return notFound(err)
	})
	return ended, err
}

// Wake queues a waiting job again. If the job is running it is queued as soon
// as it would wait, so that a wake is never lost to a worker about to give up.
func (s *Store) Wake(ctx context.Context, id string) error {
	return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error { return s.wake(ctx, tx, id) })
}

// wake belongs in the transaction that stores what the job waits for.
func (s *Store) wake(ctx context.Context, tx pgx.Tx, id string) error {
	// This locks the row in any state, which orders the wake against a claim too.
	if _, err := tx.Exec(ctx, `UPDATE jobs SET woken = true WHERE id = $1 AND finished_at IS NULL`, id); err != nil {
		return err
	}
	_, err := s.requeue(ctx, tx, `lane = 'short' WHERE id = $1 AND state = 'waiting'`, id)
	return err
}

// Delete removes a job and its files, and stops it if it is running. It gives a
// [NeededError] while an unfinished job refers to it.
func (s *Store) Delete(ctx context.Context, owner, id string) error {
	return s.remove(ctx, "jobs", "earlier_id", owner, id)
}
