// Package isatest runs a test on each set of kernels.
package isatest

import (
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// Each runs test at every level that the processor has, plain Go first. It
// changes [isa.Best], so no other test may run in parallel with it.
func Each(t *testing.T, test func(t *testing.T)) {
	best := isa.Best
	defer func() { isa.Best = best }()
	for _, level := range isa.Available {
		isa.Best = level
		t.Run(level.String(), test)
	}
}
