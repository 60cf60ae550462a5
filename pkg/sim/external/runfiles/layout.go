// Package runfiles writes the input files of a program's run from templates, and
// reads its outputs from the files that it leaves.
//
// A [Layout] names paths on this machine, so it comes from the command line and
// never from a spec.
package runfiles

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// description is a layout as its user writes it.
type description struct {
	// Templates has the path of a template for each file that is made from one.
	Templates map[string]string `json:"templates"`
	Copy      []string          `json:"copy"`
	Link      []string          `json:"link"`
	// Stdin is the file in a run's folder that is the program's standard input.
	Stdin   string            `json:"stdin"`
	Outputs map[string]source `json:"outputs"`
}

// Layout says what a run's folder holds, and where the outputs are. It is safe
// for concurrent use.
type Layout struct {
	templates map[string]*template
	// copies and links have the original of each name in a run's folder.
	copies, links map[string]string
	stdin         string
	readers       []*reader
	inputs        []string
}

// Load reads the layout at path, to which the paths in it are relative. Each
// parameter that varies must be in a template or in command. Its error is a
// [fault.List].
func Load(path string, s *space.Space, outputs []sim.Output, command []string) (*Layout, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Under("", err)
	}
	var d description
	if err := strict.Decode(text, &d); err != nil {
		return nil, err
	}
	l := loader{Layout: &Layout{stdin: d.Stdin, inputs: []string{filepath.Clean(path)}}, base: filepath.Dir(path)}
	l.loadTemplates(d.Templates, s)
	l.copies, l.links = l.originals("copy", d.Copy), l.originals("link", d.Link)
	if d.Stdin != "" {
		l.checkName("stdin", d.Stdin)
	}
	l.loadReaders(d.Outputs, outputs)
	if len(l.faults) == 0 {
		l.checkUsed(s, command)
	}
	return l.Layout, l.faults.Err()
}

// loader gathers a layout's faults.
type loader struct {
	*Layout
	base   string
	faults fault.List
}

func (l *loader) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.base, path)
}

func (l *loader) checkName(field, name string) {
	if !filepath.IsLocal(name) {
		l.faults.Add(field, "%q is not within a run's folder, so runs would share it", name)
	}
}

func (l *loader) loadTemplates(paths map[string]string, s *space.Space) {
	l.templates = map[string]*template{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		field, path := fault.Join("templates", name), l.resolve(paths[name])
		l.checkName(field, name)
		text, err := os.ReadFile(path)
		if err == nil {
			l.templates[filepath.Clean(name)], err = parseTemplate(string(text), s)
		}
		l.faults.Nest(field, err)
		l.inputs = append(l.inputs, path)
	}
}

// originals names each path as a run's folder will: as it is written or, if it
// leads elsewhere, by its last part.
func (l *loader) originals(field string, paths []string) map[string]string {
	named := map[string]string{}
	for i, name := range paths {
		path := l.resolve(name)
		if name = filepath.Clean(name); !filepath.IsLocal(name) {
			name = filepath.Base(name)
		}
		if name == "." || name == ".." || named[name] != "" {
			l.faults.Add(fault.Index(field, i), "needs a name of its own in a run's folder; list the files themselves")
			continue
		}
		// The separator makes the walk follow a link to a folder.
		root := path
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			root += string(filepath.Separator)
		}
		err := filepath.WalkDir(root, func(inner string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				l.inputs = append(l.inputs, inner)
			}
			return err
		})
		if err == nil {
			named[name], err = filepath.Abs(path)
		}
		l.faults.Nest(fault.Index(field, i), err)
	}
	return named
}

func (l *loader) loadReaders(sources map[string]source, outputs []sim.Output) {
	if len(sources) == 0 {
		return
	}
	var names []string
	for _, output := range outputs {
		names = append(names, output.Name)
		from, given := sources[output.Name]
		if !given {
			l.faults.Add("outputs", "lacks %q, which the spec has", output.Name)
			continue
		}
		field := fault.Join("outputs", output.Name)
		if from.File != "" {
			l.checkName(fault.Join(field, "file"), from.File)
		}
		r, err := newReader(output, from)
		l.faults.Nest(field, err)
		l.readers = append(l.readers, r)
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !slices.Contains(names, name) {
			l.faults.Add(fault.Join("outputs", name), "is not an output of the spec%s", fault.Suggest(name, names))
		}
	}
}

// checkUsed refuses a parameter that would never reach the program.
func (l *loader) checkUsed(s *space.Space, command []string) {
	for _, i := range s.Free() {
		name := s.Names()[i]
		used := strings.Contains(strings.Join(command, "\n"), "{"+name+"}")
		for _, t := range l.templates {
			used = used || t.uses(i)
		}
		if !used {
			l.faults.Add("templates", "neither a template nor the command holds {%s}, so that parameter would have no effect", name)
		}
	}
}

// Inputs returns the paths of the files on which the runs depend.
func (l *Layout) Inputs() []string { return l.inputs }

// Provides reports whether a run's folder starts with a file of that name.
func (l *Layout) Provides(name string) bool {
	name = filepath.Clean(name)
	return l.templates[name] != nil || l.copies[name] != "" || l.links[name] != ""
}

// Write fills a run's empty folder, and returns the program's standard input.
// Nothing is written by way of a link.
func (l *Layout) Write(dir string, point []float64, seed int32) (stdin []byte, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := errors.Join(place(dir, l.copies, copyAll), place(dir, l.links, os.Symlink)); err != nil {
		return nil, err
	}
	for _, r := range l.readers {
		// An output that came with a copied folder would pass for this run's.
		if err := root.Remove(r.File); r.File != "" && err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for name, t := range l.templates {
		text, err := t.fill(point, seed)
		if err == nil {
			err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, text, 0o666))
		}
		if err != nil {
			return nil, fault.Under(name, err)
		}
	}
	if l.stdin == "" {
		return nil, nil
	}
	return os.ReadFile(filepath.Join(dir, l.stdin))
}

// place puts each original under its name in dir.
func place(dir string, originals map[string]string, put func(from, to string) error) error {
	for name, original := range originals {
		to := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := put(original, to); err != nil {
			return err
		}
	}
	return nil
}

// copyAll copies a file or a folder.
func copyAll(from, to string) error {
	// A process that began now would hold the copy open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	info, err := os.Stat(from)
	if err != nil {
		return err
	} else if info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm()|0o200)
}

// HasOutputs reports whether the layout says where the outputs are.
func (l *Layout) HasOutputs() bool { return len(l.readers) > 0 }

// Read returns a finished run's outputs by name: each a number, a label, or a
// list for a series. printed is the program's standard output.
func (l *Layout) Read(dir string, printed []byte) (map[string]any, error) {
	outputs, files := map[string]any{}, map[string][]byte{"": printed}
	for _, r := range l.readers {
		data, known := files[r.File]
		var err error
		if !known {
			if data, err = os.ReadFile(filepath.Join(dir, r.File)); errors.Is(err, fs.ErrNotExist) {
				return nil, errors.New("the program wrote no " + r.File)
			}
			files[r.File] = data
		}
		if err == nil {
			outputs[r.output.Name], err = r.read(data)
		}
		if err != nil {
			return nil, r.blame(err)
		}
	}
	return outputs, nil
}
