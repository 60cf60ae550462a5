package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

const datasetColumns = `id, size, uploaded_at`

func toDataset(row pgx.CollectableRow) (job.Dataset, error) {
	d, err := pgx.RowToStructByPos[job.Dataset](row)
	d.UploadedAt = d.UploadedAt.UTC()
	return d, err
}

// OpenDataset opens a table as it was uploaded, and returns its size once unzipped.
func (s *Store) OpenDataset(ctx context.Context, owner, id string) (file *File, unzipped int64, err error) {
	stored, err := s.one(ctx, pgx.RowToStructByPos[struct{ Size, Unzipped int64 }],
		`SELECT size, unzipped FROM datasets WHERE owner = $1 AND id = $2 AND size >= 0`, owner, text(id))
	return &File{Size: stored.Size, part: func(ctx context.Context, number int) ([]byte, error) {
		return s.one(ctx, pgx.RowTo[[]byte], `SELECT data FROM dataset_parts WHERE owner = $1 AND dataset_id = $2 AND part = $3`, owner, id, number)
	}}, stored.Unzipped, err
}

// ReadDataset returns the whole of a table.
func (s *Store) ReadDataset(ctx context.Context, owner, id string, weigh Weigh) ([]byte, error) {
	file, unzipped, err := s.OpenDataset(ctx, owner, id)
	if err == nil {
		err = weigh.allow(unzipped)
	}
	if err != nil {
		return nil, err
	}
	return file.bytes(ctx)
}

// Datasets lists at most limit of an owner's datasets, from after the cursor.
func (s *Store) Datasets(ctx context.Context, owner, cursor string, limit int) (job.DatasetPage, error) {
	found, err := s.collect(ctx, toDataset, `SELECT `+datasetColumns+` FROM datasets WHERE owner = $1 AND id > $2 AND size >= 0 ORDER BY id LIMIT $3`,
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
