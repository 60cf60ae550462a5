package driver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"reflect"
	"time"

	"github.com/gamut-sim/gamut/pkg/sim"
)

// Store keeps a job's latest checkpoint.
type Store interface {
	// Load returns the last checkpoint saved, or nil if there is none.
	Load(ctx context.Context) ([]byte, error)
	// Save replaces the checkpoint, wholly or not at all.
	Save(ctx context.Context, checkpoint []byte) error
}

// Impatient is a [Store] that may want a checkpoint before one is due.
type Impatient interface{ Waiting() bool }

// CheckpointVersion is the format of checkpoints: one gob stream that holds
// this number, the driver's ledger, the task's state and, from version 2, the
// zeros in those two that gob leaves out.
const CheckpointVersion = 2

// Upgrader is a [Task] whose state needs work when it comes from an older
// version of checkpoint. The driver calls Upgrade as soon as it has loaded one.
type Upgrader interface{ Upgrade(version int) }

// Checkpoints are at least this far apart, and further when they are slow to
// write, so that they take a small share of the job's time.
const (
	checkpointInterval = 2 * time.Second
	workPerCheckpoint  = 30
)

// ledger is the driver's own part of a checkpoint.
type ledger struct {
	Asked   int // runs numbered so far
	Calls   int // runs made, retries included
	Spent   int // those of them that count against the budget
	Seconds float64
	// Pending is the batch that was asked for and not yet told, and Answers
	// holds the answers to its first runs.
	Pending       *sim.Batch
	PendingExempt bool
	Answers       sim.Answers
	// Approximations holds those of all the answers so far.
	Approximations []string
}

// settle books the pending runs that were answered, and hands them over.
func (l *ledger) settle() (*sim.Batch, *sim.Answers) {
	answers := l.Answers
	batch := l.Pending.Slice(0, answers.Outputs.Rows)
	calls := cmp.Or(answers.Calls, answers.Outputs.Rows)
	l.Calls += calls
	l.Approximations = sim.MergeNotes(l.Approximations, answers.Approximations)
	if !l.PendingExempt {
		l.Spent += calls
	}
	l.Pending, l.Answers = nil, sim.Answers{}
	return batch, &answers
}

// resume starts the clock and loads the checkpoint, if there is one.
func (d *Driver) resume(ctx context.Context, t Task) error {
	d.ledger = ledger{}
	d.started = time.Now()
	d.nextDue = d.started.Add(checkpointInterval)
	if d.Checkpoints == nil {
		return nil
	}
	data, err := d.Checkpoints.Load(ctx)
	if err != nil || data == nil {
		return err
	}
	decoder := gob.NewDecoder(bytes.NewReader(data))
	var version int
	if err := decoder.Decode(&version); err != nil {
		return fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	if version < 1 || version > CheckpointVersion {
		return fmt.Errorf("the checkpoint has format %d, and this release reads up to %d", version, CheckpointVersion)
	}
	// gob leaves out zero fields, which would otherwise keep their starting values.
	reflect.ValueOf(t.State()).Elem().SetZero()
	var zeros []string
	parts := []any{&d.ledger, t.State()}
	if version > 1 {
		parts = append(parts, &zeros)
	}
	for _, part := range parts {
		if err := decoder.Decode(part); err != nil {
			return fmt.Errorf("the checkpoint is damaged: %w", err)
		}
	}
	restoreZeros(zeros, &d.ledger, t.State())
	if old, ok := t.(Upgrader); ok && version < CheckpointVersion {
		old.Upgrade(version)
	}
	return nil
}

func (d *Driver) saveIfDue(ctx context.Context, t Task) error {
	if store, ok := d.Checkpoints.(Impatient); time.Now().Before(d.nextDue) && (!ok || !store.Waiting()) {
		return nil
	}
	return d.save(ctx, t)
}

func (d *Driver) save(ctx context.Context, t Task) error {
	if d.Checkpoints == nil {
		return nil
	}
	began := time.Now()
	ledger := d.ledger
	ledger.Seconds = d.seconds()
	var buffer bytes.Buffer
	encoder := gob.NewEncoder(&buffer)
	for _, part := range []any{CheckpointVersion, ledger, t.State(), findZeros(&ledger, t.State())} {
		if err := encoder.Encode(part); err != nil {
			return fmt.Errorf("encoding a checkpoint: %w", err)
		}
	}
	if err := d.Checkpoints.Save(ctx, buffer.Bytes()); err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	d.nextDue = time.Now().Add(max(checkpointInterval, workPerCheckpoint*time.Since(began)))
	return nil
}
