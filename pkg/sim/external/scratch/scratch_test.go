package scratch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestMonitors(t *testing.T) {
	for name, follow := range map[string]func(Area) Monitor{"best": Follow, "poller": func(a Area) Monitor { return newPoller(a) }} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			use := func(name string, read bool) string {
				path := filepath.Join(top, name)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, []byte("1"), 0o666) != nil {
					t.Fatal("cannot write", path)
				}
				if read {
					_, _ = os.ReadFile(path)
				}
				return path
			}
			data := use("case/data", false)
			use(".git/index", false)
			use("out/result", false)
			m := follow(Area{Tree: top, Skip: []string{filepath.Join(top, "out")}})
			defer m.Close()

			_, _ = os.ReadFile(data)
			use(".git/other", true)
			use("out/other", true)
			want, log := []string{use("case/input", true)}, use("log", false)
			if !m.Exact() {
				want = append(want, log)
			}
			if got := slices.Sorted(slices.Values(m.Used())); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			if again := m.Used(); len(again) > 0 {
				t.Errorf("got %q again", again)
			}
		})
	}
}
