package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/table"
)

// NeededError refuses to delete what an unfinished job refers to.
type NeededError struct{ By string }

func (e *NeededError) Error() string {
	return fmt.Sprintf("job %s still needs it: wait for that job to end, or cancel it", e.By)
}

// Weigh is told the size of each dataset or file before that is read into
// memory. It may wait for room, or refuse. It may be nil.
type Weigh func(bytes int64) error

func (w Weigh) allow(bytes int64) error {
	if w == nil {
		return nil
	}
	return w(bytes)
}

// references reads the datasets and earlier jobs of one owner for a spec.
type references struct {
	store   *Store
	owner   string
	weigh   Weigh
	earlier []string
}

func (r *references) inputs() engine.Inputs { return engine.Inputs{Table: r.table, Job: r.job} }

func (r *references) table(ctx context.Context, source table.Source) ([]byte, error) {
	if source.Dataset == "" {
		return nil, fault.New("file", "the service reads no files: upload the table to /v1/datasets and give {dataset: ID}, as gamut submit does")
	}
	data, err := r.store.ReadDataset(ctx, r.owner, source.Dataset, r.weigh)
	if errors.Is(err, ErrNotFound) {
		return nil, fault.New("dataset", "you have no dataset %.64q", source.Dataset)
	}
	return data, err
}

func (r *references) job(ctx context.Context, id string) (job.Files, error) {
	files, err := r.store.Files(ctx, r.owner, id, r.weigh)
	if errors.Is(err, ErrNotFound) {
		return nil, fault.New("", "you have no job %.64q", id)
	}
	if _, none := errors.AsType[*NoResultError](err); none {
		return nil, fault.Under("", err)
	}
	r.earlier = append(r.earlier, id)
	return files, err
}

// record keeps what a new job refers to from being deleted before it ends.
func (r *references) record(ctx context.Context, tx pgx.Tx, id string, spec kind.Spec) error {
	var datasets []string
	for _, source := range kind.Tables(spec) {
		datasets = append(datasets, source.Dataset)
	}
	datasets = slices.DeleteFunc(datasets, func(id string) bool { return id == "" })
	if len(datasets)+len(r.earlier) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO needs (job_id, owner, dataset_id, earlier_id)
		SELECT $1, $2, * FROM unnest($3::text[], $4::text[])`, id, r.owner, datasets, r.earlier)
	return err
}

// remove deletes an owner's row of a table, which the given column of needs
// refers to.
func (s *Store) remove(ctx context.Context, from, column, owner, id string) error {
	ctx, cancel := context.WithTimeout(ctx, partTimeout)
	defer cancel()
	deleted, err := s.pool.Exec(ctx, `DELETE FROM `+from+` WHERE owner = $1 AND id = $2`, owner, text(id))
	if missingReference(err) {
		by, err := s.one(ctx, pgx.RowTo[string], `SELECT job_id FROM needs WHERE owner = $1 AND `+column+` = $2 LIMIT 1`, owner, id)
		if errors.Is(err, ErrNotFound) {
			return s.remove(ctx, from, column, owner, id) // that job has just ended
		} else if err != nil {
			return err
		}
		return &NeededError{by}
	}
	if err == nil && deleted.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}
