package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestDataOutlivesTheServer(t *testing.T) {
	// The path is too long for a socket, and only its owner may enter it.
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep folder ", 10)+"é")
	first, err := Start(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Start(t.Context(), dir); !errors.Is(err, ErrInUse) {
		t.Errorf("a second start gave %v", err)
	}
	url, err := URL(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := connect(t, url).Exec(t.Context(), "CREATE TABLE kept AS SELECT 7 AS n"); err != nil {
		t.Fatal(err)
	}
	if err := first.Stop(); err != nil {
		t.Fatal(err)
	}

	second, err := Start(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := second.Stop(); err != nil {
			t.Error(err)
		}
	}()
	var n int
	var addresses, durable string
	err = connect(t, second.URL).QueryRow(t.Context(),
		"SELECT n, current_setting('listen_addresses'), current_setting('fsync') FROM kept").Scan(&n, &addresses, &durable)
	if err != nil || n != 7 || addresses != "" || durable != "on" {
		t.Errorf("got %d, listening on %q, fsync %s, %v", n, addresses, durable, err)
	}
}

func TestDataOfAnotherVersionIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	marker := filepath.Join(dir, "postgres", "data", "PG_VERSION")
	if err := errors.Join(os.MkdirAll(filepath.Dir(marker), 0o700), os.WriteFile(marker, []byte("9.1\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := Start(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "postgresql-9.1") {
		t.Errorf("got %v, want the package to install", err)
	}
	if _, err := os.Stat(marker); err != nil {
		t.Error(err)
	}
}
