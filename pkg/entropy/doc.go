// Package entropy estimates the differential entropy of a sample from the
// distances between its points, and finds the neighbours that this needs.
//
// [Estimate] and [Gradient] take the points as they are: continuous, on one
// scale, and filling all their dimensions. A simulator's raw outputs seldom
// are, so a [Frame] first maps them to coordinates that are.
//
// An [Index] is a k-d tree that is searched by packets of eight nearby queries,
// one in each lane of a vector. They share one walk through the tree, and keep
// their nearest points in order without a branch. The search is exact, and
// settles ties the same way on every processor and any number of cores.
package entropy
