package migrations

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// createQueue is the first migration. It is Go and not SQL because River makes
// its own tables.
func createQueue(pool *pgxpool.Pool) *goose.Migration { return riverSchema(pool, 1, 8) }

// riverSchema is the migration that takes River's own tables to riverVersion.
// The version is pinned, so a newer River needs a migration of its own.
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
