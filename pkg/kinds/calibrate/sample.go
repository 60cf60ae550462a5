package calibrate

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
)

func sample(_ context.Context, files job.Files, request job.SampleRequest) (*kind.Draws, error) {
	var result Result
	if err := files.Decode(job.ResultFile, &result); err != nil {
		return nil, err
	}
	return kind.SampleStored(files, PosteriorFile, request, result.NoiseParameters...)
}
