package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gamut-sim/gamut/internal/clock"
)

const (
	// A server that dies is started again after this pause.
	restartPause = 250 * time.Millisecond
	// A server that was killed leaves processes that bar a new one until they
	// notice, so a failed start is final only after this long.
	startPatience = 5 * time.Second
	// statusInterval is how often a server that is not our child is looked for.
	statusInterval = 2 * time.Second
)

// throughControl starts the server with pg_ctl. On Windows the server refuses an
// administrator's token, and pg_ctl gives it one without those rights.
var throughControl = runtime.GOOS == "windows"

var serverOptions = []string{"-p", "5432", "-c", "listen_addresses=", "-c", "log_checkpoints=off", "-c", "log_min_error_statement=panic"}

// supervise keeps the server running until ctx ends.
func (s *Server) supervise(ctx context.Context, log *os.File, exits chan<- error) {
	// The server is told to stop when the thread that started it ends.
	runtime.LockOSThread()
	defer close(s.stopped)
	defer log.Close()
	serve := s.serveAsChild
	if throughControl {
		serve = s.serveThroughControl
	}
	for ctx.Err() == nil {
		select {
		case exits <- serve(ctx, log):
		default:
		}
		clock.Pause(ctx, restartPause)
	}
}

// serveAsChild runs the server until it dies or ctx ends.
func (s *Server) serveAsChild(ctx context.Context, log *os.File) error {
	cmd := s.command(ctx, "postgres", append([]string{"-D", s.account.path("data"), "-k", s.socket}, serverOptions...)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd.Run()
}

// serveThroughControl is serveAsChild for a server that pg_ctl starts.
func (s *Server) serveThroughControl(ctx context.Context, log *os.File) error {
	lasting, data := context.WithoutCancel(ctx), s.account.path("data")
	// pg_ctl hands the options to a shell, and both systems' shells take these quotes.
	options := fmt.Sprintf(`-k "%s" %s`, s.socket, strings.Join(serverOptions, " "))
	cmd := s.command(lasting, "pg_ctl", "start", "--wait", "--timeout=3600", "-D", data, "-o", options)
	cmd.Stdout, cmd.Stderr = log, log
	err := cmd.Run()
	for ; err == nil; err = s.run(lasting, "pg_ctl", "status", "-D", data) {
		if !clock.Pause(ctx, statusInterval) {
			return s.shutDown(lasting)
		}
	}
	return err
}

// awaitReady waits for as long as the server takes to recover its data, but not
// for one that keeps dying or turns us away.
func (s *Server) awaitReady(ctx context.Context, exits <-chan error) error {
	for began := time.Now(); ; {
		refusal := ping(ctx, s.URL)
		if refusal == nil || !starting(refusal) && time.Since(began) > startPatience {
			return refusal
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-exits:
			if time.Since(began) > startPatience {
				log, _ := os.ReadFile(s.path("postgres.log")) // the exit status must do without it
				return errors.Join(err, errors.New(string(log[max(len(log)-1000, 0):])))
			}
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// ping makes a connection, and closes it.
func ping(ctx context.Context, url string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// starting reports whether a connection failed because the server is not up yet.
func starting(err error) bool {
	const cannotConnectNow = "57P03"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, absent := errors.AsType[*net.OpError](err)
	return absent || refused && refusal.Code == cannotConnectNow
}
