package sim

// Event changes states in an instant: at a time, at repeating times, or when a
// condition becomes true.
type Event struct {
	At    string            `json:"at,omitempty" doc:"The time at which it happens, or first happens. It may read parameters."`
	Every string            `json:"every,omitempty" doc:"The time between repeats."`
	Until string            `json:"until,omitempty" doc:"The last time at which it may repeat (the end of the run by default)."`
	When  string            `json:"when,omitempty" doc:"In place of a time, a condition. The event happens each time that it turns from false to true."`
	Set   map[string]string `json:"set" doc:"The new value of each state that it changes, from the values just before. at_trigger(x) is x as it was when the condition became true."`

	Delay    string `json:"delay,omitempty" doc:"How long after its condition becomes true it happens."`
	Priority string `json:"priority,omitempty" doc:"Of the events that are due at one time, that with the highest priority happens first."`
	Lapses   bool   `json:"lapses,omitempty" doc:"It is called off if its condition turns false before it happens."`
	AtStart  bool   `json:"at_start,omitempty" doc:"A condition that holds at time 0 counts as having become true."`
}
