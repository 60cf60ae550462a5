package kind

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Sampler draws parameters from a finished job's files, and runs no model. A
// [fault.List] is the caller's fault.
type Sampler func(ctx context.Context, files job.Files, request job.SampleRequest) (*Draws, error)

// Draws is the answer to a [job.SampleRequest].
type Draws struct {
	Points  table.Sheet  `json:"points"`
	HitRate *job.HitRate `json:"hit_rate,omitempty" doc:"How often a run at these points meets the condition. Absent if too few stored runs can tell."`
}

// CheckSampleSize refuses a request for no points, or for more of so many
// parameters than memory should hold.
func CheckSampleSize(request job.SampleRequest, parameters int) error {
	const maxCells = 20_000_000
	if limit := maxCells / parameters; request.N < 1 || request.N > limit {
		return fault.New("n", "must be from 1 to %d", limit)
	}
	return nil
}

// Sample draws parameters from a finished job of any kind that has a [Sampler].
// Files without a result go to the first such kind, as its proposal may stand alone.
func (r Registry) Sample(ctx context.Context, files job.Files, request job.SampleRequest) (*Draws, error) {
	able := slices.DeleteFunc(slices.Clone(r), func(k *Kind) bool { return k.Sample == nil })
	var head job.Outcome
	if err := files.Decode(job.ResultFile, &head); errors.Is(err, fs.ErrNotExist) {
		return able[0].Sample(ctx, files, request)
	} else if err != nil {
		return nil, err
	}
	k := able.Named(head.Kind)
	if k == nil {
		return nil, fault.New("", "the job has no proposal or posterior to draw from; %s jobs make one", able)
	}
	return k.Sample(ctx, files, request)
}
