//go:build !amd64

package simd

var uniforms, exponentials = uniformsGo, exponentialsGo
