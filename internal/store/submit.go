package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

var (
	// ErrQueueFull means that the owner has as many queued jobs as allowed.
	ErrQueueFull = errors.New("too many queued jobs")
	// ErrKeyReused means that an idempotency key came before with another request.
	ErrKeyReused = errors.New("the key was already used with another spec or priority")
)

// Submission is a request for a job.
type Submission struct {
	Owner string
	// Spec is the user's text, in YAML or JSON.
	Spec     []byte
	Priority job.Priority
	// Key, if set, makes a repeat of the request return the first one's job.
	Key string
	// MaxQueued caps the owner's queued jobs. Submissions that are in flight at
	// the same moment do not count each other.
	MaxQueued int
	// Admit, if set, may refuse a job once its size is known.
	Admit func(*engine.Plan) error
	Weigh Weigh
}

// Submit checks a spec and queues its job, which is on disk when Submit
// returns. It reports false if the job is that of an earlier, equal request.
func (s *Store) Submit(ctx context.Context, sub Submission) (status job.Status, created bool, err error) {
	if status, err = s.repeated(ctx, sub); !errors.Is(err, ErrNotFound) {
		return status, false, err
	}
	refs := &references{store: s, owner: sub.Owner, weigh: sub.Weigh}
	plan, err := engine.Read(ctx, sub.Spec, refs.inputs())
	if err == nil && sub.Admit != nil {
		err = sub.Admit(plan)
	}
	if err != nil {
		return status, false, err
	}
	status, err = s.insert(ctx, sub, plan, refs)
	switch {
	case missingReference(err):
		err = fault.New("", "a job or dataset that the spec refers to has just been deleted")
	case errors.Is(err, pgx.ErrNoRows):
		if status, err = s.repeated(ctx, sub); errors.Is(err, ErrNotFound) {
			err = ErrQueueFull
		}
	default:
		created = err == nil
	}
	return status, created, err
}

// Plan checks a spec against the owner's datasets and jobs, and stores nothing.
func (s *Store) Plan(ctx context.Context, owner string, spec []byte, weigh Weigh) (*engine.Plan, error) {
	return engine.Read(ctx, spec, (&references{store: s, owner: owner, weigh: weigh}).inputs())
}

// hashes returns those of the key and the request, or nil if there is no key.
func (sub Submission) hashes() (key, request []byte) {
	if sub.Key == "" {
		return nil, nil
	}
	spec := sha256.Sum256(sub.Spec)
	return hash(sub.Key), append(spec[:], sub.Priority...)
}

func hash(s string) []byte {
	sum := sha256.Sum256([]byte(s))
	return sum[:]
}

// repeated returns the job that has the submission's key.
func (s *Store) repeated(ctx context.Context, sub Submission) (job.Status, error) {
	key, request := sub.hashes()
	if key == nil {
		return job.Status{}, ErrNotFound
	}
	var first []byte
	status, err := s.one(ctx, func(row pgx.CollectableRow) (job.Status, error) { return scanStatus(row, &first) },
		`SELECT `+statusColumns+`, request FROM jobs WHERE owner = $1 AND idempotency_key = $2`, sub.Owner, key)
	if err == nil && !bytes.Equal(first, request) {
		err = ErrKeyReused
	}
	return status, err
}

// insert gives pgx.ErrNoRows if the queue is full or the key has been taken.
func (s *Store) insert(ctx context.Context, sub Submission, plan *engine.Plan, refs *references) (status job.Status, err error) {
	spec, err := json.Marshal(plan.Spec)
	if err != nil {
		return status, err
	}
	key, request := sub.hashes()
	id, queue, priority := newID(), queueOf(plan), slices.Index(job.Priorities, sub.Priority)+1
	err = s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		status, err = scanStatus(tx.QueryRow(ctx, `
			INSERT INTO jobs (id, owner, kind, spec, priority, lane, memory, idempotency_key, request, submitted, title, model)
			SELECT $1::text, $2::text, $3::text, $4::bytea, $5::smallint, $6::text, $7::bigint, $8::bytea, $9::bytea, $11::bytea, $12::text, $13::text
			WHERE (SELECT count(*) FROM jobs WHERE owner = $2 AND state = 'queued') < $10
			ON CONFLICT DO NOTHING
			RETURNING `+statusColumns,
			id, sub.Owner, plan.Kind, spec, priority, queue, plan.Bytes, key, request, sub.MaxQueued, sub.Spec, plan.Name, plan.Model.Label()))
		if err != nil {
			return err
		}
		if err := refs.record(ctx, tx, id, plan.Spec); err != nil {
			return err
		}
		return s.issue(ctx, tx, id, queue)
	})
	return status, err
}

// newID returns 80 random bits as letters and digits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }
