package store

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

// NoResultError says why a job has no files.
type NoResultError struct{ Status job.Status }

func (e *NoResultError) Error() string {
	switch s := e.Status; s.State {
	case job.Failed:
		return fmt.Sprintf("job %s failed: %s", s.ID, s.Error)
	case job.Cancelled:
		return fmt.Sprintf("job %s was cancelled before it had a result", s.ID)
	default:
		return fmt.Sprintf("job %s is %s, and has no result yet", s.ID, s.State)
	}
}

// finalFiles are the parts of the finished job $1 of the owner $2.
const finalFiles = `files JOIN jobs ON id = job_id AND jobs.epoch = files.epoch
	WHERE id = $1 AND owner = $2 AND finished_at IS NOT NULL AND state <> 'failed'`

// FileList returns the stored files of a job, or a [NoResultError].
func (s *Store) FileList(ctx context.Context, owner, id string) ([]job.File, error) {
	list := func() ([]job.File, error) {
		return s.collect(ctx, pgx.RowToStructByPos[job.File],
			`SELECT name, sum(length(data)) FROM `+finalFiles+` GROUP BY name ORDER BY name`, text(id), owner)
	}
	files, err := list()
	if err != nil || len(files) > 0 {
		return files, err
	}
	status, err := s.Job(ctx, owner, id)
	if err == nil && status.State.Ended() {
		files, err = list() // it may have ended just now
	}
	if err == nil && len(files) == 0 {
		err = &NoResultError{status}
	}
	return files, err
}

// Files returns a reader of a job's files, or a [NoResultError].
func (s *Store) Files(ctx context.Context, owner, id string, weigh Weigh) (job.Files, error) {
	if _, err := s.FileList(ctx, owner, id); err != nil {
		return nil, err
	}
	return s.FileReader(ctx, owner, id, weigh), nil
}

// FileReader is [Store.Files] for a job that is known to have a result.
func (s *Store) FileReader(ctx context.Context, owner, id string, weigh Weigh) job.Files {
	return func(name string) ([]byte, error) {
		file, err := s.OpenFile(ctx, owner, id, name)
		if err == nil {
			err = weigh.allow(file.Size)
		}
		if err != nil {
			return nil, err
		}
		return file.bytes(ctx)
	}
}

// File is a stored file, open for reading.
type File struct {
	Size int64
	part func(ctx context.Context, number int) ([]byte, error)
}

// OpenFile gives [fs.ErrNotExist] if the job has a result but no such file.
func (s *Store) OpenFile(ctx context.Context, owner, id, name string) (*File, error) {
	open := func() ([]*File, error) {
		return s.collect(ctx, func(row pgx.CollectableRow) (*File, error) {
			var short []byte // comes at once, which saves most files a query
			f := &File{part: func(ctx context.Context, number int) ([]byte, error) {
				if short != nil && number == 0 {
					return short, nil
				}
				return s.one(ctx, pgx.RowTo[[]byte], `SELECT data FROM `+finalFiles+` AND name = $3 AND part = $4`, id, owner, name, number)
			}}
			return f, row.Scan(&short, &f.Size)
		}, `SELECT CASE WHEN length(data) < 1 << 18 THEN data END, (SELECT sum(length(data)) FROM files WHERE job_id = id AND epoch = jobs.epoch AND name = $3)
			FROM `+finalFiles+` AND name = $3 AND part = 0`, text(id), owner, text(name))
	}
	found, err := open()
	if err == nil && len(found) == 0 {
		if _, err = s.FileList(ctx, owner, id); err == nil {
			found, err = open() // the job may have ended just now
		}
	}
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return found[0], nil
}

// Copy writes the file to w. It holds no connection while w is slow.
func (f *File) Copy(ctx context.Context, w io.Writer) error {
	for number, left := 0, f.Size; left > 0; number++ {
		part, err := f.part(ctx, number)
		if err == nil {
			_, err = w.Write(part)
		}
		if left -= int64(len(part)); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) bytes(ctx context.Context) ([]byte, error) {
	whole := bytes.NewBuffer(make([]byte, 0, f.Size))
	err := f.Copy(ctx, whole)
	return whole.Bytes(), err
}
