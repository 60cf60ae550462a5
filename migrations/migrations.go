// Package migrations holds the database's schema, and brings a database up to
// it. A released migration is never edited: a change is a new numbered file.
package migrations

import (
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed *.sql
var files embed.FS

// Apply runs the migrations that the database lacks. Several processes may
// call it at once. It refuses a database that a later release has migrated.
func Apply(ctx context.Context, pool *pgxpool.Pool) error {
	const secondsToWaitForLock = 3600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, secondsToWaitForLock))
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithSessionLocker(locker), goose.WithGoMigrations(createQueue(pool)))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("the database has schema %d, and this release knows only up to %d: run a later release", current, known)
	}
	return err
}
