//go:build !amd64

package entropy

func (p *packet) reaches(box []float64) bool { return p.reachesGo(box) }

func (p *packet) scan(blocks []float64, first int) { p.scanGo(blocks, first) }
