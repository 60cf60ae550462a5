package external

import (
	"io"
	"time"
)

// shortestLull is the least silence that puts a resident program in doubt.
const shortestLull = 2 * time.Second

// lull is a writer that closes a program's input once the writes have stopped
// for a while. That tells a log line from rubbish printed in place of an answer,
// which look alike: a program that is still at work answers before it ends, and
// one that is waiting for its next run ends with no answer.
type lull struct {
	length time.Duration
	input  io.Closer

	timer  *time.Timer
	closed bool
}

func (l *lull) Write(p []byte) (int, error) {
	l.stop()
	l.timer = time.AfterFunc(l.length, func() { _ = l.input.Close() })
	return len(p), nil
}

// stop ends the wait, and reports whether the input has been closed.
func (l *lull) stop() bool {
	if l.timer != nil && !l.timer.Stop() {
		l.closed = true
	}
	l.timer = nil
	return l.closed
}
