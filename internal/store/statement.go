package store

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// briefTimeout bounds statements that move little data, so that a database
// that has stopped answering counts as down.
const briefTimeout = 10 * time.Second

// brief is the context of a short statement. It outlives a caller that hangs
// up, since interrupting a statement costs its connection.
func brief(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
}

// text makes a user's string one that PostgreSQL takes. No id or name of ours
// holds the replacement, so looking such a string up finds nothing.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// collect runs a brief query and scans each row.
func (s *Store) collect[T any](ctx context.Context, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	ctx, cancel := brief(ctx)
	defer cancel()
	rows, err := s.pool.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// one is collect for a query of one row, and gives ErrNotFound if there is none.
func (s *Store) one[T any](ctx context.Context, scan pgx.RowToFunc[T], sql string, args ...any) (T, error) {
	found, err := s.collect(ctx, scan, sql, args...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return *new(T), err
	}
	return found[0], nil
}

// transact runs a brief transaction.
func (s *Store) transact(ctx context.Context, body func(context.Context, pgx.Tx) error) error {
	ctx, cancel := brief(ctx)
	defer cancel()
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return body(ctx, tx) })
}
