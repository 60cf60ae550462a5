package sim

import (
	"context"
	"time"

	"github.com/gamut-sim/gamut/internal/parallel"
)

// Piecewise is a [Simulator] that gains by seeing more runs than it is asked for.
type Piecewise interface {
	// RunFirst answers one or more of the batch's first runs, in about the time that
	// this machine takes for n. The next call usually has the rest of the batch.
	RunFirst(ctx context.Context, batch *Batch, n int) (*Answers, error)
}

// Vectorised is a [Simulator] that makes several runs on a core in the time of one.
type Vectorised interface{ Lanes() int }

// LeastPiece returns how many runs keep every lane of every core busy.
func LeastPiece(model Simulator) int {
	if v, ok := model.(Vectorised); ok {
		return parallel.Workers() * v.Lanes()
	}
	return parallel.Workers()
}

// pieceTime is about how long a model runs between chances to report, to save
// and to stop.
const pieceTime = 200 * time.Millisecond

// Pace sizes the pieces of a batch by the clock, which no answer depends on. The
// zero value starts with the [LeastPiece].
type Pace struct{ size int }

// Size returns how many runs of a model the next piece should hold.
func (p *Pace) Size(model Simulator) int {
	least := LeastPiece(model)
	return max(p.size/least, 1) * least
}

// Record notes how long a piece took.
func (p *Pace) Record(runs int, took time.Duration) {
	p.size = min(max(8*runs, p.size), int(float64(runs)*pieceTime.Seconds()/max(took.Seconds(), 1e-6)))
}
