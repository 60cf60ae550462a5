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
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/gamut-sim/gamut/migrations"
)

// ErrNotFound means that the owner has no such job, file, dataset or token.
var ErrNotFound = errors.New("not found")

const (
	defaultConnections = 12
	// briefTimeout bounds statements that move little data, so that a database
	// that has stopped answering counts as down.
	briefTimeout = 10 * time.Second
)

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

// Unavailable reports whether err came of the database being out of reach, or
// of a clash within it, so that the same call may work later.
func Unavailable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Faults of connection, transaction and resources, and interventions.
		return refusal.SeverityUnlocalized == "FATAL" || hasClass(refusal, "08", "40", "53", "57")
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || pgconn.SafeToRetry(err) || pgconn.Timeout(err) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// Misconfigured reports whether the database refused our user, password or
// database name, which waiting does not mend.
func Misconfigured(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && hasClass(refusal, "28", "3D", "42")
}

func hasClass(err *pgconn.PgError, classes ...string) bool {
	for _, class := range classes {
		if strings.HasPrefix(err.Code, class) {
			return true
		}
	}
	return false
}

// missingReference reports whether err is the violation of a foreign key.
func missingReference(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "23503"
}

// brief is the context of a short statement. It outlives a caller that hangs
// up, since interrupting a statement costs its connection.
func brief(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
}

func notFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// text makes a user's string one that PostgreSQL takes. No id or name of ours
// holds the replacement, so looking such a string up finds nothing.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// collect runs a brief query and scans each row.
func collect[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	ctx, cancel := brief(ctx)
	defer cancel()
	rows, err := s.pool.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// one is collect for a query of one row, and gives ErrNotFound if there is none.
func one[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) (T, error) {
	found, err := collect(ctx, s, scan, sql, args...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return *new(T), err
	}
	return found[0], nil
}
