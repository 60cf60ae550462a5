package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

const datasetColumns = `id, size, uploaded_at`

func toDataset(row pgx.CollectableRow) (job.Dataset, error) {
	d, err := pgx.RowToStructByPos[job.Dataset](row)
	d.UploadedAt = d.UploadedAt.UTC()
	return d, err
}

// AddDataset stores a table that has size bytes once unzipped. Its id derives
// from its content, so that the same upload is stored once and gives the same spec.
func (s *Store) AddDataset(ctx context.Context, owner string, data []byte, size int64) (dataset job.Dataset, err error) {
	sum := sha256.Sum256(data)
	id := hex.EncodeToString(sum[:16])
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// The row's lock makes a second upload of the same table wait, and then find its parts.
		rows, _ := tx.Query(ctx, `
			INSERT INTO datasets (owner, id, size, unzipped) VALUES ($1, $2, $3, $4)
			ON CONFLICT (owner, id) DO UPDATE SET uploaded_at = now() RETURNING `+datasetColumns, owner, id, len(data), size)
		if dataset, err = pgx.CollectOneRow(rows, toDataset); err != nil {
			return err
		}
		for number, part := range cut(data) {
			added, err := tx.Exec(ctx, `INSERT INTO dataset_parts VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, owner, id, number, part)
			if err != nil || added.RowsAffected() == 0 {
				return err
			}
		}
		return nil
	})
	return dataset, err
}

// ReadDataset returns a table as it was uploaded.
func (s *Store) ReadDataset(ctx context.Context, owner, id string, weigh Weigh) ([]byte, error) {
	stored, err := one(ctx, s, pgx.RowToStructByPos[struct{ Size, Unzipped int64 }],
		`SELECT size, unzipped FROM datasets WHERE owner = $1 AND id = $2`, owner, text(id))
	if err == nil {
		err = weigh.allow(stored.Unzipped)
	}
	if err != nil {
		return nil, err
	}
	data := make([]byte, 0, stored.Size)
	for number := 0; int64(len(data)) < stored.Size; number++ {
		part, err := one(ctx, s, pgx.RowTo[[]byte], `SELECT data FROM dataset_parts WHERE owner = $1 AND dataset_id = $2 AND part = $3`, owner, id, number)
		if err != nil {
			return nil, err
		}
		data = append(data, part...)
	}
	return data, nil
}

// Datasets lists at most limit of an owner's datasets, from after the cursor.
func (s *Store) Datasets(ctx context.Context, owner, cursor string, limit int) (job.DatasetPage, error) {
	found, err := collect(ctx, s, toDataset, `SELECT `+datasetColumns+` FROM datasets WHERE owner = $1 AND id > $2 ORDER BY id LIMIT $3`,
		owner, text(cursor), limit+1)
	if err != nil || len(found) <= limit {
		return job.DatasetPage{Datasets: found}, err
	}
	return job.DatasetPage{Datasets: found[:limit], Next: found[limit-1].ID}, nil
}

// DeleteDataset gives a [NeededError] while an unfinished job refers to it.
func (s *Store) DeleteDataset(ctx context.Context, owner, id string) error {
	return s.remove(ctx, "datasets", "dataset_id", owner, id)
}
