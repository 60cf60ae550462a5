//go:build !linux

package scratch

// newInotify returns nil, as only Linux tells when a file is read.
func newInotify(Area) Monitor { return nil }
