// Package store keeps jobs, their files, datasets and tokens in PostgreSQL. All
// of Gamut's SQL is here.
//
// A job's row is the only truth about its state. River carries a [Ticket] for
// each queued job, which tells some worker to try for a row's [Lease]; a
// ticket that is repeated does no harm, and one that is lost is replaced.
package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/gamut-sim/gamut/migrations"
)

const defaultConnections = 12

// sessionDefaults apply unless the connection string sets them. They follow the
// connection, as a pooler refuses them within it. The timeout keeps a frozen
// process from holding a job's row locked.
const sessionDefaults = `
	SELECT set_config(name, value, false) FROM pg_settings
	JOIN (VALUES ('idle_in_transaction_session_timeout', '5s'), ('jit', 'off')) AS ours (name, value) USING (name)
	WHERE source <> 'client'`

// Store is a connection to Gamut's database. It is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	tickets *river.Client[pgx.Tx]
	log     *slog.Logger
	watches watches
	polls   polls
	disk    disk

	stopListening context.CancelFunc
	listened      chan struct{}
}

// Open connects to the database and migrates it. If password is not empty it
// replaces any in url.
func Open(ctx context.Context, url, password string, log *slog.Logger) (*Store, error) {
	config, err := poolConfig(url, password)
	if err != nil {
		return nil, err
	}
	s := &Store{log: log, listened: make(chan struct{})}
	config.ConnConfig.OnPgError = s.watchingDisk(config.ConnConfig.OnPgError)
	if s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err = migrations.Apply(ctx, s.pool); err == nil {
		s.tickets, err = s.Queue(&river.Config{})
	}
	if err != nil {
		s.pool.Close()
		return nil, err
	}
	ctx, s.stopListening = context.WithCancel(context.WithoutCancel(ctx))
	go s.listen(ctx)
	return s, nil
}

func poolConfig(url, password string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("the database URL is not a PostgreSQL connection string, or names a file that cannot be read")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	if config.MaxConns < 2 {
		return nil, errors.New("pool_max_conns in the database URL must be at least 2")
	}
	connection := config.ConnConfig
	if password != "" {
		connection.Password = password
	}
	if connection.ConnectTimeout == 0 {
		connection.ConnectTimeout = briefTimeout / 2
	}
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "gamut")
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionDefaults)
		return err
	}
	return config, nil
}

// Queue returns a River client on the store's connections.
func (s *Store) Queue(config *river.Config) (*river.Client[pgx.Tx], error) {
	config.Logger = slog.New(&riverLog{Handler: s.log.Handler()})
	config.FetchCooldown = river.FetchCooldownMin
	return river.NewClient(riverpgxv5.New(s.pool), config)
}

// Close ends the store's connections.
func (s *Store) Close() {
	s.stopListening()
	<-s.listened
	s.pool.Close()
}

// Unbroken calls do, and gives an error too if the database went away meanwhile.
func (s *Store) Unbroken(ctx context.Context, do func() error) error {
	witness, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer witness.Close(ctx)
	if err := do(); err != nil {
		return err
	}
	return witness.Ping(ctx)
}
