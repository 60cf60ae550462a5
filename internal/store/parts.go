package store

import (
	"slices"
	"time"
)

// Files, checkpoints and datasets are stored in parts, so that neither side of
// a connection holds a second copy of the whole.
const (
	partSize    = 4 << 20
	partTimeout = time.Minute
	// partsAtOnce lets one part be written while another waits for the disk.
	partsAtOnce = 3
)

// cut returns data's parts. Empty data has one.
func cut(data []byte) [][]byte {
	if len(data) == 0 {
		return [][]byte{{}}
	}
	return slices.Collect(slices.Chunk(data, partSize))
}

// parts gathers parts of files for one statement.
type parts struct {
	names   []string
	numbers []int
	data    [][]byte
	size    int
}

func (p *parts) add(name string, number int, data []byte) {
	p.names, p.numbers, p.data = append(p.names, name), append(p.numbers, number), append(p.data, data)
	p.size += len(data)
}
