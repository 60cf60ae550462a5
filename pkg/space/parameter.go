package space

// Parameter is one input of a model: a range, a prior, a list of choices or a
// fixed value.
type Parameter struct {
	Name    string   `json:"name" doc:"The name that expressions and tables use."`
	Min     *float64 `json:"min,omitempty" doc:"The lower end of the range. It cuts off a prior."`
	Max     *float64 `json:"max,omitempty" doc:"The upper end of the range. It cuts off a prior."`
	Scale   string   `json:"scale,omitempty" enum:"linear,log" doc:"log spreads draws evenly over orders of magnitude."`
	Type    string   `json:"type,omitempty" enum:"real,integer" doc:"integer allows whole numbers only, both ends included."`
	Choices []string `json:"choices,omitempty" doc:"The labels or numbers to choose among, in place of a range."`
	Prior   *Prior   `json:"prior,omitempty" doc:"How likely each value is. Without it, draws are even over the range or the choices."`
	Value   *float64 `json:"value,omitempty" doc:"Fixes the parameter, in place of a range."`
}
