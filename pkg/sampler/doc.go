// Package sampler is adaptive importance sampling over a space of parameters,
// for any target. It runs no model and knows nothing of outputs.
//
// It works on probits x, where a unit coordinate is Φ(x). So the prior p is the
// standard normal distribution, and a chance of 1e-9 is only six deviations
// out. A proposal is a flow on probits, and nil stands for the prior.
//
// A round of adaptation has four steps:
//
//  1. [Draw] a batch from a proposal, and run the model on its points.
//  2. Add the batch to a [Pool], which treats all its runs as draws from the
//     mixture q̄ of the proposals used so far.
//  3. Weight each run by target/q̄. For a target p·g, that is ln g plus
//     [Pool.LogWeights]. [Shares], [CappedShares] and [Temper] normalise them.
//  4. [Fit] the next proposal to the weighted runs.
//
// [Start] is a first proposal that looks further than the prior does, and
// [Blend] adds one proposal to another. For a local search there are [Ascent],
// [Around] and [Frontier.Moves], and [Kernels] keep detail that a fit smooths over.
//
// The proposals depend on the pool's runs, so an estimate from the pool is a
// little biased. One that must be unbiased takes a fresh batch, weighted by
// [LogRatio]. Every result is the same on any number of cores.
package sampler
