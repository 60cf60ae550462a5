package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

const datasetColumns = `id, length(data), uploaded_at`

func toDataset(row pgx.CollectableRow) (job.Dataset, error) {
	d, err := pgx.RowToStructByPos[job.Dataset](row)
	d.UploadedAt = d.UploadedAt.UTC()
	return d, err
}

// AddDataset stores a table that has size bytes once unzipped. Its id derives
// from its content, so that the same upload is stored once and gives the same spec.
func (s *Store) AddDataset(ctx context.Context, owner string, data []byte, size int64) (job.Dataset, error) {
	sum := sha256.Sum256(data)
	id := hex.EncodeToString(sum[:16])
	dataset, err := one(ctx, s, toDataset, `UPDATE datasets SET uploaded_at = now() WHERE owner = $1 AND id = $2 RETURNING `+datasetColumns, owner, id)
	if !errors.Is(err, ErrNotFound) {
		return dataset, err
	}
	rows, err := s.pool.Query(ctx, `
		INSERT INTO datasets (owner, id, data, unzipped) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, id) DO UPDATE SET uploaded_at = now() RETURNING `+datasetColumns, owner, id, data, size)
	if err != nil {
		return dataset, err
	}
	return pgx.CollectOneRow(rows, toDataset)
}

// ReadDataset returns a table as it was uploaded.
func (s *Store) ReadDataset(ctx context.Context, owner, id string, weigh Weigh) (data []byte, err error) {
	size, err := one(ctx, s, pgx.RowTo[int64], `SELECT unzipped FROM datasets WHERE owner = $1 AND id = $2`, owner, text(id))
	if err == nil {
		err = weigh.allow(size)
	}
	if err != nil {
		return nil, err
	}
	err = s.pool.QueryRow(ctx, `SELECT data FROM datasets WHERE owner = $1 AND id = $2`, owner, text(id)).Scan(&data)
	return data, notFound(err)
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
