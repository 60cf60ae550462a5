// Package pgtest gives tests a real PostgreSQL: one server for the test binary,
// started when first needed, and an empty database for each test.
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/postgres"
)

var (
	folder    string
	server    *postgres.Server
	databases atomic.Int64
)

var start = sync.OnceValue(func() (err error) {
	if folder, err = os.MkdirTemp("", "gamut-test-"); err == nil {
		server, err = postgres.Start(context.Background(), folder)
	}
	return err
})

// Run runs the tests, removes the server, and returns the exit code.
func Run(m *testing.M) int {
	code := m.Run()
	var err error
	if server != nil {
		err = server.Stop()
	}
	if err = errors.Join(err, os.RemoveAll(folder)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

// Database is an empty database of one test's own.
type Database struct {
	URL  string
	name string
}

// New makes a database.
func New(t testing.TB) *Database {
	t.Helper()
	if err := start(); err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprint("test", databases.Add(1))
	execute(t, server.URL, "CREATE DATABASE "+name)
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return &Database{URL: address.String(), name: name}
}

// Exec runs SQL in the database.
func (d *Database) Exec(t testing.TB, sql string, args ...any) {
	t.Helper()
	execute(t, d.URL, sql, args...)
}

// Down drops the database's connections and refuses new ones until up is called.
func (d *Database) Down(t testing.TB) (up func()) {
	t.Helper()
	execute(t, server.URL, "ALTER DATABASE "+d.name+" ALLOW_CONNECTIONS false")
	execute(t, server.URL, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", d.name)
	return func() { execute(t, server.URL, "ALTER DATABASE "+d.name+" ALLOW_CONNECTIONS true") }
}

func execute(t testing.TB, url, sql string, args ...any) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), sql, args...); err != nil {
		t.Fatal(err)
	}
}
