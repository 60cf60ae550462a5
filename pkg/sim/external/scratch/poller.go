package scratch

import (
	"os"
	"path/filepath"
)

// poller compares listings. It takes every file that has changed to be used, and
// misses one that is made and deleted between two looks.
type poller struct {
	area Area
	last map[string]os.FileInfo
}

func newPoller(a Area) *poller {
	p := &poller{area: a}
	p.Used()
	return p
}

func (p *poller) Used() (paths []string) {
	now := map[string]os.FileInfo{}
	for _, folder := range p.area.list() {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			if before := p.last[path]; before == nil || before.Size() != info.Size() || !before.ModTime().Equal(info.ModTime()) {
				paths = append(paths, path)
			}
			now[path] = info
		}
	}
	p.last = now
	return paths
}

func (*poller) Exact() bool { return false }

func (*poller) Close() {}
