package store

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// repeatInterval is how often one message of River's may reach the log. While
// the database is down, River complains many times a second.
const repeatInterval = 30 * time.Second

// riverLog keeps River's routine notes and repeated complaints out of the log.
type riverLog struct {
	slog.Handler
	lastLogged sync.Map
}

func (*riverLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (s *riverLog) Handle(ctx context.Context, r slog.Record) error {
	if last, ok := s.lastLogged.Load(r.Message); ok && r.Time.Sub(last.(time.Time)) < repeatInterval {
		return nil
	}
	s.lastLogged.Store(r.Message, r.Time)
	return s.Handler.Handle(ctx, r)
}
