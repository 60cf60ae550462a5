package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// The exit codes, as docs/cli.md and the help list them.
const (
	exitFailed      = 1
	exitRefused     = 2
	exitUnavailable = 3
	exitNoAccess    = 4
	exitCancelled   = 5
	exitInterrupted = 130
)

const exitHelp = `Exit codes:
  0    done
  1    the job or the command failed
  2    the command line, the spec, a table or the folder was refused
  3    the service is out of reach, or too busy
  4    the service wants a token, or another one
  5    the job was cancelled
  130  stopped by Ctrl-C or a signal`

// exitError is an error that chooses its exit code.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

func exitf(code int, format string, args ...any) error {
	return exitError{code, fmt.Errorf(format, args...)}
}

// interrupted reports whether err only says that a signal ended ctx.
func interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx)))
}

func interruption(format string, args ...any) error { return exitf(exitInterrupted, format, args...) }

func exitCode(err error) int {
	if chosen, ok := errors.AsType[exitError](err); ok {
		return chosen.code
	}
	_, isFault := errors.AsType[fault.List](err)
	switch status := client.Status(err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return exitNoAccess
	case status == http.StatusTooManyRequests, status >= http.StatusBadGateway:
		return exitUnavailable
	case isFault, status >= http.StatusBadRequest && status < http.StatusInternalServerError:
		return exitRefused
	}
	return exitFailed
}

// complain prints err, its later lines indented, and returns its exit code.
func complain(ctx context.Context, w io.Writer, err error) int {
	if _, chosen := errors.AsType[exitError](err); !chosen && interrupted(ctx, err) {
		err = interruption("stopped")
	}
	fmt.Fprintln(w, "gamut:", strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "\n  "))
	if p, ok := errors.AsType[*engine.Panic](err); ok {
		fmt.Fprintf(w, "\nThis is a bug in Gamut. Please report it, with the spec and these lines.\n\n%s", p.Stack)
	}
	return exitCode(err)
}
