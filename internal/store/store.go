// Package store keeps jobs, their files, datasets and tokens in PostgreSQL. All
// of Gamut's SQL is here.
//
// A job's row is the only truth about its state. River carries a [Ticket] for
// each queued job, which tells some worker to try for the row's [Lease]; a
// ticket that is repeated does no harm, and one that is lost is replaced.
package store

import (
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

// sessionDefaults apply unless the connection string sets them.
var sessionDefaults = map[string]string{
	"application_name": "gamut",
	// A frozen process must not keep a job's row locked.
	"idle_in_transaction_session_timeout": "5s",
	"jit":                                 "off",
}

// Store is a connection to Gamut's database. It is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	tickets *river.Client[pgx.Tx]
	log     *slog.Logger
	watches watches
	polls   polls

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
	for name, value := range sessionDefaults {
		if _, set := connection.RuntimeParams[name]; !set {
			connection.RuntimeParams[name] = value
		}
	}
	return config, nil
}

// Queue returns a River client on the store's connections.
func (s *Store) Queue(config *river.Config) (*river.Client[pgx.Tx], error) {
	config.Logger = slog.New(&sparing{Handler: s.log.Handler()})
	config.FetchCooldown = river.FetchCooldownMin
	return river.NewClient(riverpgxv5.New(s.pool), config)
}

// Close ends the store's connections.
func (s *Store) Close() {
	s.stopListening()
	<-s.listened
	s.pool.Close()
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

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
