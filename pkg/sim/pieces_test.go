package sim

import (
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/parallel"
)

type wide struct{ Simulator }

func (wide) Lanes() int { return 32 }

func TestSlowRunsStillFillEveryLane(t *testing.T) {
	var pace Pace
	pace.Record(64, time.Minute)
	if got, plain := pace.Size(wide{}), pace.Size(nil); got != 32*parallel.Workers() || plain != parallel.Workers() {
		t.Errorf("pieces hold %d runs, and %d without lanes", got, plain)
	}
}
