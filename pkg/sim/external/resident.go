package external

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/gamut-sim/gamut/pkg/table"
)

// resident is a command that stays running, and answers each line with one. It
// is started when first needed, and again after anything has gone wrong.
type resident struct {
	form form
	args []string
	log  io.Writer

	process *process
	lines   *bufio.Reader
	// previous is the run last answered, whose answer a log may repeat.
	previous int
	buffer   []byte
	// slowest is the longest that an answer has taken.
	slowest time.Duration
}

// exitGrace is how long a program gets to finish once its input has ended.
const exitGrace = 2 * time.Second

func (r *resident) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	if err := r.ready(); err != nil {
		return nil, err
	}
	p := r.process
	spare := context.AfterFunc(ctx, p.kill)
	r.buffer = r.form.appendLine(r.buffer[:0], runs)
	_, _ = p.input.Write(r.buffer) // a program that has ended shows in its output

	began, logged := time.Now(), tail{limit: errorsKept}
	idle := idleTimer{length: max(shortestIdle, 4*r.slowest), input: p.input}
	reply, err := r.await(runs[0].ID, io.MultiWriter(&logged, &idle, r.log))
	ended, inputClosed := errors.Is(err, io.EOF), idle.stop()
	var answers []Answer
	if err == nil {
		r.slowest = max(r.slowest, time.Since(began))
		answers, err = r.form.readAnswers(runs, reply)
	}
	// A program that reports a failure in words, or within a batch, is still in good order.
	if spare() && err == nil && (r.form.batched() || answers[0].succeeded() || r.form.errorOf(reply) != "") {
		if r.previous = runs[0].ID; inputClosed {
			r.stop(exitGrace)
		}
		return answers, nil
	}
	printed := logged.take()
	var failure *Failure
	switch {
	case ended:
		if r.stop(exitGrace); inputClosed && p.exit == nil {
			failure = p.failure(noAnswer(printed).Error())
		} else {
			failure = p.crash()
		}
	case err != nil:
		r.stop(0)
		failure = p.failure(err.Error())
	default:
		r.stop(0)
		return answers, nil
	}
	failure.Log = string(printed) + failure.Log
	return nil, failure
}

// ready starts the program unless it is running.
func (r *resident) ready() (err error) {
	if r.process != nil {
		select {
		case <-r.process.ended:
			r.stop(0)
		default:
			r.process.errors.take() // it speaks of earlier runs
			return nil
		}
	}
	if r.process, err = start(r.args, "", r.log); err == nil {
		r.lines, r.previous = bufio.NewReaderSize(r.process.output, 64<<10), -1
	}
	return err
}

// await reads up to the reply to a run, and passes the lines before it to log.
// It gives io.EOF if the program's output ends first.
func (r *resident) await(id int, log io.Writer) (object, error) {
	for {
		line, ended := r.readLine()
		if reply, err := r.replyIn(line, id); reply != nil || err != nil {
			return reply, err
		}
		_, _ = log.Write(line) // a log that is lost fails no run
		if ended {
			return nil, io.EOF
		}
	}
}

// readLine returns the next line, cut to the longest that an answer can be.
func (r *resident) readLine() (line []byte, ended bool) {
	for r.buffer = r.buffer[:0]; ; {
		part, err := r.lines.ReadSlice('\n')
		if len(r.buffer) < r.form.longestLine() {
			r.buffer = append(r.buffer, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.buffer, err != nil
		}
	}
}

// replyIn returns a line's reply to the run, or nothing if it is a log line. A
// line that was clearly meant as the reply, and is not, is an error: waiting
// for another would take until the time limit.
func (r *resident) replyIn(line []byte, id int) (object, error) {
	brace := bytes.IndexByte(line, '{') // progress dots may come before it
	if brace < 0 {
		return nil, nil
	}
	alone := len(bytes.TrimSpace(line[:brace])) == 0
	var reply object
	if err := newDecoder(nullify(line[brace:])).Decode(&reply); err != nil {
		if alone && (bytes.Contains(line, []byte("outputs")) || bytes.HasPrefix(line[brace:], []byte(`{"id"`))) {
			return nil, fmt.Errorf("the answer is not one line of JSON: %.100q", bytes.TrimSpace(line))
		}
		return nil, nil
	}
	given, hasID := r.form.firstID(reply)
	_, hasOutputs := r.form.outputsOf(reply)
	switch {
	case hasID && given == id && (hasOutputs || reply["error"] != nil):
		return reply, nil
	case !alone || hasID && given == r.previous:
		return nil, nil
	case reply["outputs"] != nil, len(reply) == 1 && reply["error"] != nil, hasOutputs && len(reply) == len(r.form.outputs):
		return nil, errors.New(`the answer must repeat the run's id, as in {"id": 7, "outputs": {"y": 1.5}}`)
	case hasID && given == id:
		slips := append([]string{"outputs", "output", "results", "result"}, r.form.columns...)
		for _, key := range slices.Sorted(maps.Keys(reply)) {
			if key != "id" && len(table.Match(key, slips)) > 0 {
				return nil, fmt.Errorf(`the answer has %q, and must have "outputs" or "error"`, key)
			}
		}
	}
	return nil, nil
}

func (r *resident) stop(grace time.Duration) {
	r.process.stop(grace)
	r.process = nil
}

func (r *resident) Close() {
	if r.process != nil {
		r.stop(exitGrace)
	}
}
