package store

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const anySpec = `{kind: design, size: 2, parameters: [{name: a, min: 0, max: 1}], candidates: {grid: 4}}`

var quiet = slog.New(slog.DiscardHandler)

// fixture is a store whose helpers fail the test on any error.
type fixture struct {
	*Store
	t *testing.T
}

func open(t *testing.T) fixture {
	t.Helper()
	s, err := Open(t.Context(), pgtest.New(t).URL, "", quiet)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return fixture{s, t}
}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.pool.Exec(f.t.Context(), sql, args...)
	f.check(err)
}

func (f fixture) count(from string, args ...any) int {
	f.t.Helper()
	n, err := f.one(f.t.Context(), pgx.RowTo[int], "SELECT count(*) FROM "+from, args...)
	f.check(err)
	return n
}

func (f fixture) submit(spec string) string {
	f.t.Helper()
	status, _, err := f.Submit(f.t.Context(), Submission{Owner: LocalOwner, Spec: []byte(spec), Priority: job.Normal, MaxQueued: 1000})
	f.check(err)
	return status.ID
}

// take does what River does for a worker: it takes the job's one open ticket.
func (f fixture) take(id string) (Queued, int64) {
	f.t.Helper()
	job := Queued{Job: id}
	taken, err := f.collect(f.t.Context(), func(row pgx.CollectableRow) (ticket int64, err error) {
		err = row.Scan(&ticket, &job.Queue)
		return ticket, err
	}, `UPDATE river_job SET state = 'running', attempted_at = now() WHERE state = 'available' AND kind = 'ticket' AND args->>'job' = $1 RETURNING id, queue`, id)
	if err != nil || len(taken) != 1 {
		f.t.Fatalf("the job has the tickets %v, %v", taken, err)
	}
	return job, taken[0]
}

func (f fixture) claim(id string) *Lease {
	f.t.Helper()
	job, ticket := f.take(id)
	lease, err := f.Claim(f.t.Context(), job, ticket, time.Hour)
	f.check(err)
	return lease
}

// lapse lets the job's lease run out, and rescues it.
func (f fixture) lapse(id string) Rescue {
	f.t.Helper()
	f.exec(`UPDATE jobs SET lease_until = now() WHERE id = $1`, id)
	rescue, err := f.Rescue(f.t.Context(), 0)
	f.check(err)
	return rescue
}

func (f fixture) want(id string, state job.State) job.Status {
	f.t.Helper()
	status, err := f.Job(f.t.Context(), LocalOwner, id)
	if err != nil || status.State != state {
		f.t.Fatalf("the job is %q, not %s: %v", status.State, state, err)
	}
	return status
}

func TestManyProcessesMigrateAtOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error {
			s, err := Open(t.Context(), database.URL, "", quiet)
			if err == nil {
				s.Close()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	database.Exec(t, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	if _, err := Open(t.Context(), database.URL, "", quiet); err == nil || !strings.Contains(err.Error(), "later release") {
		t.Errorf("a later release's database gave %v", err)
	}
}

func TestABadURLIsNotRepeated(t *testing.T) {
	_, err := Open(t.Context(), "postgres://me:hunter2@[oops/db", "", quiet)
	if err == nil || strings.Contains(err.Error(), "hunter2") || Unavailable(err) {
		t.Errorf("got %v", err)
	}
}

func TestOneKeyMakesOneJob(t *testing.T) {
	f := open(t)
	sub := Submission{Owner: "ann", Spec: []byte(anySpec), Priority: job.Normal, Key: "k\x00\xff", MaxQueued: 100}
	var ids [8]string
	var group errgroup.Group
	for i := range ids {
		group.Go(func() error {
			status, _, err := f.Submit(t.Context(), sub)
			ids[i] = status.ID
			return err
		})
	}
	f.check(group.Wait())
	if f.count("jobs WHERE id = ALL ($1)", ids[:]) != 1 || f.count("jobs") != 1 || f.count("river_job") != 1 {
		t.Errorf("got the jobs %v", ids)
	}
	sub.Priority = job.High
	if _, _, err := f.Submit(t.Context(), sub); !errors.Is(err, ErrKeyReused) {
		t.Errorf("another request under the key gave %v", err)
	}
	sub.Owner = "bob"
	if _, created, err := f.Submit(t.Context(), sub); err != nil || !created {
		t.Errorf("another owner's use of the key gave %v, %v", created, err)
	}
}

func TestRetentionSparesWhatIsYoungUnfinishedOrNeeded(t *testing.T) {
	f, ctx := open(t), t.Context()
	old, young, needed, queued := f.submit(anySpec), f.submit(anySpec), f.submit(anySpec), f.submit(anySpec)
	for _, id := range []string{old, young, needed} {
		f.check(f.claim(id).Finish(ctx, Ending{State: job.Succeeded, Files: map[string][]byte{"a": {1}}}))
	}
	unused, err := f.upload([]byte("a\n1\n"))
	f.check(err)
	used, err := f.upload([]byte("a\n0\n0.5\n1\n"))
	f.check(err)
	f.submit(`{kind: design, size: 2, candidates: {table: {dataset: "` + used.ID + `"}, columns: [a]}}`)
	f.exec(`INSERT INTO needs (job_id, owner, earlier_id) VALUES ($1, $2, $3)`, queued, LocalOwner, needed)
	f.exec(`UPDATE jobs SET created_at = now() - interval '9 days', finished_at = finished_at - interval '2 days' WHERE id <> $1`, young)
	f.exec(`UPDATE datasets SET uploaded_at = now() - interval '2 days'`)

	deleted, err := f.Expire(ctx, 24*time.Hour)
	f.check(err)
	if deleted != 2 || f.count("jobs WHERE id = $1", old)+f.count("files WHERE job_id = $1", old)+f.count("datasets WHERE id = $1", unused.ID) != 0 {
		t.Errorf("deleted %d, and not just the old job and the unused dataset", deleted)
	}
}
