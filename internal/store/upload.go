package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	stdhash "hash"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Upload stores a table as it is written, and holds one part of it at a time.
// Its id derives from its content, so that the same upload is stored once and
// gives the same spec. Until that is known, the parts belong to a dataset of
// negative size, which no user sees.
type Upload struct {
	store        *Store
	ctx          context.Context
	owner, draft string
	sum          stdhash.Hash
	size         int64
	part         []byte
	stored       int
	err          error
}

// NewUpload begins an upload, which must be closed.
func (s *Store) NewUpload(ctx context.Context, owner string) *Upload {
	return &Upload{store: s, ctx: ctx, owner: owner, draft: newID(), sum: sha256.New()}
}

// Write fails for good once it has failed.
func (u *Upload) Write(p []byte) (n int, err error) {
	for n < len(p) && u.err == nil {
		if len(u.part) == partSize {
			u.err = u.flush()
		}
		next := p[n:min(len(p), n+partSize-len(u.part))]
		u.sum.Write(next)
		u.part, u.size, n = append(u.part, next...), u.size+int64(len(next)), n+len(next)
	}
	return n, u.err
}

func (u *Upload) flush() error {
	ctx, cancel := context.WithTimeout(u.ctx, partTimeout)
	defer cancel()
	_, err := u.store.pool.Exec(ctx, `
		WITH draft AS (INSERT INTO datasets (owner, id, size, unzipped) VALUES ($1, $2, -1, 0) ON CONFLICT (owner, id) DO UPDATE SET uploaded_at = now())
		INSERT INTO dataset_parts VALUES ($1, $2, $3, $4)`, u.owner, u.draft, u.stored, u.part)
	u.part, u.stored = u.part[:0], u.stored+1
	return err
}

// Finish makes the dataset, which has the given size once unzipped.
func (u *Upload) Finish(unzipped int64) (dataset job.Dataset, err error) {
	if u.err != nil {
		return dataset, u.err
	}
	id := hex.EncodeToString(u.sum.Sum(nil)[:16])
	err = pgx.BeginFunc(u.ctx, u.store.pool, func(tx pgx.Tx) error {
		// The row's lock makes a second upload of the same table wait, and then find its parts.
		rows, _ := tx.Query(u.ctx, `
			INSERT INTO datasets (owner, id, size, unzipped) VALUES ($1, $2, $3, $4)
			ON CONFLICT (owner, id) DO UPDATE SET uploaded_at = now() RETURNING `+datasetColumns, u.owner, id, u.size, unzipped)
		if dataset, err = pgx.CollectOneRow(rows, toDataset); err != nil {
			return err
		}
		added, err := tx.Exec(u.ctx, `INSERT INTO dataset_parts VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, u.owner, id, u.stored, u.part)
		if err != nil || added.RowsAffected() == 0 || u.stored == 0 {
			return err
		}
		moved, err := tx.Exec(u.ctx, `UPDATE dataset_parts SET dataset_id = $3 WHERE owner = $1 AND dataset_id = $2`, u.owner, u.draft, id)
		if err == nil && moved.RowsAffected() != int64(u.stored) {
			err = errors.New("the upload took so long that its first parts were deleted")
		}
		return err
	})
	return dataset, err
}

// Close deletes the draft, and any that a process left behind when it died.
func (u *Upload) Close() {
	if u.stored == 0 {
		return
	}
	ctx, cancel := brief(u.ctx)
	defer cancel()
	_, _ = u.store.pool.Exec(ctx, // or else a later upload does it
		`DELETE FROM datasets WHERE owner = $1 AND size < 0 AND (id = $2 OR uploaded_at < now() - interval '1 day')`, u.owner, u.draft)
}
