package external

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"
)

var errHungUp = errors.New("the answers on standard input ended before the job did")

// Caller is a model in the process that started this one, such as a notebook's
// function. It reads the lines that a resident command would, and answers them
// in any order. A blank line, either way, says that no more will come.
//
// It is safe for concurrent use, so one serves as all of a pool's programs. It
// cannot be stopped or started again, and so has no time limit.
type Caller struct {
	form form

	writing sync.Mutex
	runs    io.Writer
	buffer  []byte
	closed  bool

	// waiting has a channel for each call, by the id of its first run.
	waiting sync.Map
	// ended is closed once no more answers can come, and err says why.
	ended chan struct{}
	err   error
}

// NewCaller returns the caller at the other end of two streams. It reads answers
// until their stream ends.
func NewCaller(p *Protocol, in Form, runs io.Writer, answers io.Reader) *Caller {
	c := &Caller{form: form{p, in}, runs: runs, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		c.err = c.listen(answers)
	}()
	return c
}

// listen passes each reply to the call that waits for it.
func (c *Caller) listen(answers io.Reader) error {
	lines := bufio.NewScanner(answers)
	lines.Buffer(make([]byte, 64<<10), c.form.longestLine())
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			break
		}
		var reply object
		if newDecoder(nullify(line)).Decode(&reply) != nil {
			return fmt.Errorf("the answer is not one line of JSON: %.100q", line)
		}
		id, hasID := c.form.firstID(reply)
		call, awaited := c.waiting.LoadAndDelete(id)
		if !hasID || !awaited {
			return fmt.Errorf("the answer does not have the id of a run that awaits one: %.100q", line)
		}
		call.(chan object) <- reply
	}
	return errors.Join(errHungUp, lines.Err())
}

// Call implements [Program].
func (c *Caller) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	return c.callWithin(ctx, runs, math.MaxInt64)
}

func (c *Caller) callWithin(ctx context.Context, runs []Run, _ time.Duration) ([]Answer, error) {
	replies := make(chan object, 1)
	c.waiting.Store(runs[0].ID, replies)
	if err := c.ask(runs); err != nil {
		return nil, err
	}
	select {
	case reply := <-replies:
		replies <- reply
	case <-c.ended:
	case <-ctx.Done():
	}
	if len(replies) == 0 { // an answer that came just before the end is kept
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, c.err
	}
	answers, err := c.form.readAnswers(runs, <-replies)
	if err != nil {
		return nil, &Failure{Reason: err.Error()}
	}
	return answers, nil
}

func (c *Caller) ask(runs []Run) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.buffer = c.form.appendLine(c.buffer[:0], runs)
	_, err := c.runs.Write(c.buffer)
	return err
}

// Close implements [Program].
func (c *Caller) Close() {
	c.writing.Lock()
	defer c.writing.Unlock()
	if !c.closed {
		_, _ = io.WriteString(c.runs, "\n") // a caller that has gone needs no telling
	}
	c.closed = true
}
