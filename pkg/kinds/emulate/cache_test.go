package emulate

import (
	"fmt"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestTheCacheKeepsWhatWasLastUsedAndFits(t *testing.T) {
	file := func(centre int) job.Files {
		text := fmt.Appendf(nil, `{"version": 1, "parameters": [{"name": "x", "min": 0, "max": 1}], "scaling": {"method": "bounds"}, "outputs": [{"name": "y", "centre": %d,
			"scale": 1, "kernel": {"type": "gaussian"}, "warps": [0], "noise": [0], "calibration": 1, "coordinates": [[0]], "observed": [[1]]}]}`, centre)
		return func(string) ([]byte, error) { return text, nil }
	}
	var cache Cache
	open := func(centre int) any { return testkit.Must(cache.open(t.Context(), fmt.Sprint(centre), file(centre))) }
	if first := open(1); first == open(1) {
		t.Error("a cache with no room kept an emulator")
	}
	cache.Bytes = 2 * testkit.Must(cache.open(t.Context(), "1", file(1))).PreparedBytes()
	first, second := open(1), open(2)
	open(1)
	open(3)
	if open(1) != first || open(2) == second {
		t.Error("the cache did not drop the emulator that was used longest ago")
	}
}
