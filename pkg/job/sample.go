package job

// SampleRequest asks for parameters from an exploration's proposal.
type SampleRequest struct {
	N     int    `json:"n" doc:"How many points to draw."`
	Seed  int64  `json:"seed,omitempty" doc:"The same seed gives the same points."`
	Where string `json:"where,omitempty" doc:"An outcome that the points should lead to: a condition on outputs, parameters and behaviour, such as S > 0.3 && I > 0.3."`
}

// HitRateHeader carries a sample's [HitRate] as JSON, since CSV has no place
// for it.
const HitRateHeader = "Gamut-Hit-Rate"

// HitRate is the share of draws that will meet a request's condition.
type HitRate struct {
	Rate float64 `json:"rate"`
	SE   float64 `json:"se" doc:"Its standard error."`
	Runs int     `json:"runs" doc:"How many held-out runs it was measured on."`
}
