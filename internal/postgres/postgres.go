// Package postgres runs a private PostgreSQL server in a folder, so that Gamut
// needs no set-up on one machine. The server listens only on a Unix socket that
// no other user can reach, and its data is never deleted or made anew.
//
// The folder holds:
//
//	lock           held by the process that runs the server
//	url            how to connect, while the server runs
//	postgres.log   the server's log since its last start
//	postgres/data  the cluster
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

const superuser = "gamut"

// ErrInUse means that another process runs the folder's server.
var ErrInUse = errors.New("another Gamut is using this data folder")

// Server is a running private PostgreSQL. If it dies it is started again.
type Server struct {
	// URL is the connection string.
	URL string

	dir, bin, socket string
	account          *account
	lock             *flock.Flock
	stop             context.CancelFunc
	stopped          chan struct{}
}

// Start runs the server of dir, making both if need be, and returns once it
// takes connections. Like [URL], it clears the process's PG* variables.
func Start(ctx context.Context, dir string) (*Server, error) {
	clearEnvironment()
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "postgres"), 0o700); err != nil {
		return nil, err
	}
	s := &Server{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting PostgreSQL in %s: %w", dir, err), s.Stop())
	}
	return s, nil
}

// URL returns the connection string of the server that runs in dir.
func URL(dir string) (string, error) {
	clearEnvironment()
	text, err := os.ReadFile(filepath.Join(dir, "url"))
	return string(text), err
}

// clearEnvironment removes libpq's variables, which are meant for some other
// server. pgx reads them at every connection, and no URL can override them all.
func clearEnvironment() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToUpper(name), "PG") {
			_ = os.Unsetenv(name) // the name is valid, as it came from there
		}
	}
}

// Stop shuts the server down cleanly and frees its folder.
func (s *Server) Stop() error {
	if s.stop != nil {
		s.stop()
		<-s.stopped
	}
	return errors.Join(os.RemoveAll(s.socket), os.RemoveAll(s.path("url")), s.account.close(), s.lock.Unlock())
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) start(ctx context.Context) error {
	version, err := os.ReadFile(s.path("postgres/data/PG_VERSION"))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	if s.bin, err = findBinaries(ctx, strings.TrimSpace(string(version))); err != nil {
		return err
	}
	if s.account, err = newAccount(s.path("postgres")); err != nil {
		return err
	}
	if isNew {
		if err := s.initialise(ctx); err != nil {
			return err
		}
	}
	if err := s.stopLeftover(ctx); err != nil {
		return err
	}
	if s.socket, err = s.account.socketFolder(); err != nil {
		return err
	}
	// PostgreSQL's URLs take a + as it stands, and not for a space.
	s.URL = "postgres://" + superuser + "@/postgres?host=" + strings.ReplaceAll(url.QueryEscape(s.socket), "+", "%20") + "&port=5432&sslmode=disable"
	if err := os.WriteFile(s.path("url"), []byte(s.URL), 0o600); err != nil {
		return err
	}
	log, err := os.Create(s.path("postgres.log"))
	if err != nil {
		return err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop, s.stopped = stop, make(chan struct{})
	exits := make(chan error)
	go s.supervise(life, log, exits)
	return s.awaitReady(ctx, exits)
}

// initialise makes the cluster under another name first, so that an
// interrupted start leaves nothing that looks like data.
func (s *Server) initialise(ctx context.Context) error {
	if err := os.RemoveAll(s.path("postgres/new")); err != nil {
		return err
	}
	err := s.run(ctx, "initdb", "-D", s.account.path("new"), "--username", superuser,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C")
	if err != nil {
		return err
	}
	return os.Rename(s.path("postgres/new"), s.path("postgres/data"))
}

// stopLeftover stops a server that outlived the process that started it. Only
// an answer on its socket shows that its pid file is not stale.
func (s *Server) stopLeftover(ctx context.Context) error {
	if previous, err := URL(s.dir); err != nil || ping(ctx, previous) != nil {
		return nil
	}
	return s.shutDown(ctx)
}

func (s *Server) shutDown(ctx context.Context) error {
	return s.run(ctx, "pg_ctl", "stop", "-D", s.account.path("data"), "--mode=fast")
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	// On macOS the server refuses to start without a valid locale.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	s.account.adopt(cmd)
	return cmd
}

func (s *Server) run(ctx context.Context, program string, args ...string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if output, err := s.command(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
