package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	diskFullCode = "53100"
	// roomProbe spills 20 MiB to a temporary file, which is more than a part or a
	// segment of the write-ahead log takes. It changes no table.
	roomProbe = `SET LOCAL work_mem = '64kB';
		WITH room AS MATERIALIZED (SELECT repeat('x', 1 << 18) AS data FROM generate_series(1, 80)) SELECT count(data) FROM room`
	// probeInterval is how long a probe that found room is believed.
	probeInterval = 5 * time.Second
)

// disk is what is known of the room on the database's disk.
type disk struct {
	// refused and logged are when a write last found it full, and when the log last
	// said so, in Unix nanoseconds. refused is zero once there is room again.
	refused, logged atomic.Int64

	probing sync.Mutex
	probed  time.Time
}

// DiskFull reports whether the disk was full when the database last said. A
// database with no room for its log stops, and can say no more.
func (s *Store) DiskFull() bool { return s.disk.refused.Load() != 0 }

// watchingDisk adds to a connection's handler of errors, which sees River's too.
func (s *Store) watchingDisk(handler pgconn.PgErrorHandler) pgconn.PgErrorHandler {
	return func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if now := time.Now().UnixNano(); err.Code == diskFullCode {
			s.disk.refused.Store(now)
			if last := s.disk.logged.Load(); now-last > int64(repeatInterval) && s.disk.logged.CompareAndSwap(last, now) {
				s.log.Error("the database's disk is full; jobs wait until there is room", "error", err.Message)
			}
		}
		return handler(conn, err)
	}
}

// Ready checks that the database answers, and has room to write.
func (s *Store) Ready(ctx context.Context) error {
	if err := s.pool.Ping(ctx); err != nil {
		return err
	}
	d := &s.disk
	d.probing.Lock()
	defer d.probing.Unlock()
	refused := d.refused.Load()
	if time.Since(time.Unix(0, refused)) < time.Second {
		return &pgconn.PgError{Code: diskFullCode, Message: "a write has just found the disk full"}
	}
	if refused == 0 && time.Since(d.probed) < probeInterval {
		return nil
	}
	// Any other failure, such as a limit on temporary files, says nothing of the disk.
	if _, err := s.pool.Exec(ctx, roomProbe); err != nil && s.DiskFull() {
		return err
	}
	if d.probed = time.Now(); refused != 0 && d.refused.CompareAndSwap(refused, 0) {
		d.logged.Store(0)
		s.log.Info("the database's disk has room again")
	}
	return nil
}
