package store

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnOutageDoesNotFloodTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		log := slog.New(&riverLog{Handler: slog.NewTextHandler(&text, nil)})
		for range 100 {
			log.Info("routine")
			log.Error("down")
			time.Sleep(repeatInterval / 50)
		}
		log.Warn("another")
		if got := text.String(); strings.Count(got, "down") != 2 || strings.Count(got, "\n") != 3 {
			t.Errorf("the log is\n%s", got)
		}
	})
}
