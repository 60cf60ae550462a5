// Package agents runs agent models: populations on a network whose members
// change state at random, all together, step by step.
//
// A run has two parts. A sampler draws the path, which is the agents' first
// states and the moves they make. Observers follow that path and never change
// it, so a seed gives the same outputs whatever derivatives are asked for.
//
// There are two samplers, with the same law as stepping every agent:
//
//   - events serves every model. It groups agents that have the same chances
//     into classes, and jumps from one move to the next. While many move at
//     once it sweeps through all the agents instead.
//   - arrivals serves epidemics in which each neighbour infects on its own and
//     nobody is infected twice. It is an earliest-arrival search.
//
// And there are three observers:
//
//   - trace records the counts of the states, for path summaries.
//   - scorer differentiates the probability of the path, for exact derivatives.
//   - surrogate carries the Gumbel-Softmax or straight-through tangents.
package agents
