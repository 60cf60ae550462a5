package postgres

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"

	"github.com/gamut-sim/gamut/internal/testkit"
)

func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// publicFolder makes a folder that any user can reach.
func publicFolder(t *testing.T, pattern string) string {
	folder := testkit.Must(os.MkdirTemp("/tmp", pattern)) //nolint:usetesting // t.TempDir lies within a private folder
	t.Cleanup(func() { os.RemoveAll(folder) })
	testkit.Check(t, os.Chmod(folder, 0o755))
	return folder
}

// seedCache hides the installed server, and leaves the cache as a download does,
// with programs that are the given script.
func seedCache(t *testing.T, script string) {
	const target = "x86_64-unknown-linux-gnu"
	module := testkit.Must(exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/fergusstrange/embedded-postgres/v2").Output())
	var builds map[string]struct{ SHA256 string }
	testkit.Check(t, json.Unmarshal(testkit.Must(os.ReadFile(strings.TrimSpace(string(module))+"/internal/binaries/manifest.json")), &builds))
	name := "postgresql-" + string(downloads[""]) + "-" + target
	digest := builds[name+".tar.gz"].SHA256
	cache := filepath.Join(publicFolder(t, "cache-"), "gamut")
	entry := filepath.Join(cache, name+"-"+digest[:16])
	testkit.Check(t, os.MkdirAll(filepath.Join(entry, name, "bin"), 0o700))
	testkit.Check(t, os.WriteFile(filepath.Join(entry, ".complete"), []byte(digest), 0o600))
	for _, program := range []string{"postgres", "initdb", "pg_ctl", "psql", "createdb"} {
		testkit.Check(t, os.WriteFile(filepath.Join(entry, name, "bin", program), []byte("#!/bin/sh\n"+script), 0o700))
	}
	replace(t, &provider, embedded.DownloadProvider{CacheDir: cache, Target: target, Offline: true})
	replace(t, &installFolders, nil)
	t.Setenv("PATH", "")
}

// One start meets all that a strange machine may have, as each takes a while.
func TestAStartOnAStrangeMachine(t *testing.T) {
	installed := testkit.Must(findBinaries(t.Context(), ""))
	major := testkit.Must(majorVersion(t.Context(), installed))
	seedCache(t, `exec "`+installed+`/${0##*/}" "$@"`)
	for name, value := range map[string]string{
		"PGSERVICE": "absent", "PGREQUIREAUTH": "scram-sha-256", "PGCHANNELBINDING": "require",
		"PGOPTIONS": "-c search_path=absent", "PGTARGETSESSIONATTRS": "standby", "PGDATA": "/absent",
	} {
		t.Setenv(name, value)
	}
	replace(t, &socketParent, publicFolder(t, "Ada Byron+"))
	dir := t.TempDir()
	replace(t, &downloads, map[string]embedded.PostgresVersion{"": downloads[""], strconv.Itoa(major): downloads[""]})
	for _, asOnWindows := range []bool{false, true} {
		replace(t, &throughControl, asOnWindows)
		server, err := Start(t.Context(), dir)
		testkit.Check(t, err)
		_, err = connect(t, server.URL).Exec(t.Context(), "CREATE TABLE IF NOT EXISTS made (n integer)")
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
		testkit.Check(t, err)
		if _, err := os.Stat(filepath.Join(dir, "postgres", "data", "postmaster.pid")); err == nil {
			t.Errorf("through pg_ctl %v: the server was left running", asOnWindows)
		}
	}
}

func TestADownloadThatCannotRunGivesTheHintToInstall(t *testing.T) {
	seedCache(t, "echo 'GLIBC_2.36 not found' >&2; exit 1")
	_, err := Start(t.Context(), t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "GLIBC_2.36") || !strings.Contains(err.Error(), "install the package postgresql") {
		t.Errorf("got %v", err)
	}
}
