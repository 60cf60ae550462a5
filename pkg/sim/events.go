package sim

// Event changes states in an instant: at a time, at repeating times, or when a
// condition becomes true.
type Event struct {
	At    string            `json:"at,omitempty" doc:"The time at which it happens, or first happens. It may read parameters."`
	Every string            `json:"every,omitempty" doc:"The time between repeats."`
	Until string            `json:"until,omitempty" doc:"The last time at which it may repeat (the end of the run by default)."`
	When  string            `json:"when,omitempty" doc:"In place of a time, a condition. The event happens each time that it turns from false to true."`
	Set   map[string]string `json:"set" doc:"The new value of each state that it changes, from the values just before."`
}
