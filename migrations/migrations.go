// Package migrations holds the database's schema, and brings a database up to
// it. A released migration is never edited: a change is a new numbered file.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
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
		goose.WithSessionLocker(locker), goose.WithGoMigrations(riverSchema(pool, 1, 8)))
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

// riverSchema is the migration that takes River's own tables to riverVersion.
func riverSchema(pool *pgxpool.Pool, number int64, riverVersion int) *goose.Migration {
	up := func(ctx context.Context, _ *sql.DB) error {
		migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion})
		return err
	}
	return goose.NewGoMigration(number, &goose.GoFunc{RunDB: up}, nil)
}
