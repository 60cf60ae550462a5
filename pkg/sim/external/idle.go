package external

import (
	"io"
	"time"
)

// shortestIdle is the least silence that closes a resident program's input.
const shortestIdle = 2 * time.Second

// idleTimer is a writer that closes a program's input once the writes have stopped
// for a while. That tells a log line from a malformed answer,
// which look alike: a program that is still at work answers before it ends, and
// one that is waiting for its next run ends with no answer.
type idleTimer struct {
	length time.Duration
	input  io.Closer

	timer  *time.Timer
	closed bool
}

func (t *idleTimer) Write(p []byte) (int, error) {
	t.stop()
	t.timer = time.AfterFunc(t.length, func() { _ = t.input.Close() })
	return len(p), nil
}

// stop ends the wait, and reports whether the input has been closed.
func (t *idleTimer) stop() bool {
	if t.timer != nil && !t.timer.Stop() {
		t.closed = true
	}
	t.timer = nil
	return t.closed
}
