//go:build !amd64

package simd

var draw, rank, addAt = drawGo, rankGo, addAtGo
