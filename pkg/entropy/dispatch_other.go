//go:build !amd64

package entropy

func (p *packet) reaches(box []float64) uint { return p.reachesGo(box) }

func (p *packet) scan(blocks []float64, first int, reached uint) { p.scanGo(blocks, first, reached) }
