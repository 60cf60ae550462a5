package job

import (
	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/table"
)

// SampleRequest asks for parameters from an exploration's proposal.
type SampleRequest struct {
	N     int    `json:"n" doc:"How many points to draw."`
	Seed  int64  `json:"seed,omitempty" doc:"The same seed gives the same points."`
	Where string `json:"where,omitempty" doc:"An outcome that the points should lead to: a condition on outputs, parameters and behaviour, such as S > 0.3 && I > 0.3."`
}

// Sample is the answer to a [SampleRequest].
type Sample struct {
	Points  table.Sheet      `json:"points"`
	HitRate *explore.HitRate `json:"hit_rate,omitempty" doc:"How often a run at these points meets the condition. Absent if too few stored runs can tell."`
}

// ParseSampleRequest reads a request in YAML or JSON, as strictly as a spec.
func ParseSampleRequest(data []byte) (request SampleRequest, err error) {
	err = strict.Decode(data, &request)
	return request, err
}

// HitRateHeader carries a [Sample]'s hit rate as JSON, since CSV has no place
// for it.
const HitRateHeader = "Gamut-Hit-Rate"
