package engine

import (
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// Report reads a finished job's result, and returns what can be said and drawn
// of it. Its other files are read only as a picture needs them.
func Report(files job.Files) (*report.Report, error) {
	result, err := kinds.All.Result(files)
	if err != nil {
		return nil, err
	}
	return report.New(result.Head(), kinds.All.Of(result).Outline(result), files), nil
}
