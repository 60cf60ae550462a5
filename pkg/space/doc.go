// Package space describes a model's parameters: their ranges, priors and
// constraints, and ways to spread points over them.
//
// Algorithms work in the unit cube, and a [Space] maps that to the user's
// units. Constraints that share parameters mark out a region of the cube. A
// large region is sampled by rejection; a tiny one is reached by subset
// simulation and then sampled by a population of Markov chains.
package space
