package job

// ProbabilityRequest asks how likely an outcome is under the prior.
type ProbabilityRequest struct {
	Where string `json:"where" doc:"A condition on outputs, parameters and behaviour, such as S > 0.3 && I > 0.3."`
}

// Probability is an estimate of a chance, with its 95% interval.
type Probability struct {
	Value         float64 `json:"value" doc:"The estimate. It is 0 if no run was a hit, and then only upper says anything."`
	Lower         float64 `json:"lower"`
	Upper         float64 `json:"upper"`
	Hits          int     `json:"hits" doc:"How many runs met the condition."`
	EffectiveHits float64 `json:"effective_hits" doc:"How many hits of equal weight would tell as much."`
	Rough         bool    `json:"rough" doc:"Whether the hits are too few to tell the value. The interval still holds."`
}
