package calibrate

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
)

func sample(_ context.Context, files job.Files, request job.SampleRequest) (*kind.Draws, error) {
	var (
		spec   Spec
		result Result
	)
	if err := files.Decode(job.SpecFile, &spec); err != nil {
		return nil, err
	}
	if err := files.Decode(job.ResultFile, &result); err != nil {
		return nil, err
	}
	return kind.SampleStored(files, PosteriorFile, slices.Concat(spec.Parameters, result.NoiseParameters), request)
}
