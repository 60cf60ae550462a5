// Package infer finds the posterior distribution of a model's parameters, given
// observed data. A [Calibration] is a [driver.Experiment] that takes one of three
// methods, by what the model and the budget allow:
//
//   - [Exact] evaluates the likelihood at every run. It climbs to the modes, and
//     then adapts an importance sampler to the posterior. If that stalls, Markov
//     chains take over.
//   - [Emulated] has a likelihood and few runs. It emulates the outputs, and
//     averages the likelihood over the emulator's error.
//   - [Simulated] has no likelihood. It learns one from simulated data.
//
// The last two go in rounds, each of which makes its runs near the posterior of
// the round before. All three work on probits, as package sampler does, and list
// their reasons to doubt the answer. docs/methods/calibration.md has the mathematics.
package infer
