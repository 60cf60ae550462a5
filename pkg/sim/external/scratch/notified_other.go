//go:build !linux

package scratch

// notified returns nil, as only Linux tells when a file is read.
func notified(Area) Monitor { return nil }
