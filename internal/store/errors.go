package store

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrNotFound means that the owner has no such job, file, dataset or token.
var ErrNotFound = errors.New("not found")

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

func notFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNotFound
	}
	return err
}
