package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Load returns the job's last whole checkpoint, or nil if it has none.
func (l *Lease) Load(ctx context.Context) ([]byte, error) {
	if l.checkpoint == 0 {
		return nil, nil
	}
	// One statement sees all the parts or, if another worker has moved on, none.
	rows, err := l.store.pool.Query(ctx, `SELECT data FROM checkpoints WHERE job_id = $1 AND serial = $2 ORDER BY part`, l.Job, l.checkpoint)
	if err != nil {
		return nil, err
	}
	var whole []byte
	var part pgtype.DriverBytes
	read, err := pgx.ForEachRow(rows, []any{&part}, func() error {
		whole = append(whole, part...)
		return nil
	})
	if err == nil && read.RowsAffected() == 0 {
		err = ErrLeaseLost
	}
	return whole, err
}

// Save replaces the job's checkpoint, wholly or not at all.
func (l *Lease) Save(ctx context.Context, checkpoint []byte) error {
	const insert = `written AS (INSERT INTO checkpoints (job_id, serial, part, data) SELECT id, $3, $4, $5 FROM ours)`
	// Serials rise from one attempt to the next, and from one lease to the next.
	l.saves++
	serial := int64(l.epoch)<<32 + l.saves
	parts := cut(checkpoint)
	last := len(parts) - 1
	for number, part := range parts[:last] {
		err := l.write(ctx, ours+`, `+insert+` SELECT FROM ours`, serial, number, part)
		if err != nil {
			return err
		}
	}
	err := l.write(ctx, `
		WITH ours AS (UPDATE jobs SET checkpoint = $3, lapses = 0 WHERE `+held+` AND checkpoint < $3 RETURNING id), `+insert+`,
			dropped AS (DELETE FROM checkpoints USING ours WHERE job_id = ours.id AND serial < $3)
		SELECT FROM ours`, serial, last, parts[last])
	if err == nil {
		l.checkpoint = serial
	}
	return err
}
