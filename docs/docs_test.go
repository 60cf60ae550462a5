// These tests run what the manual shows. In README.md and under docs/:
//
//   - The ```sh blocks of a page run in order, as one bash script that stops at
//     the first failure. It starts in a scratch folder with a copy of examples/,
//     and has gamut on its PATH and at bin/gamut.
//   - A private service is running. GAMUT_URL names it, and it takes the place of
//     127.0.0.1:8080 and localhost:8080. An sh block may name no other address,
//     and start no service.
//   - A block marked title="NAME", as in ```yaml title="spec.yaml", is saved as
//     that file for the commands after it.
//   - Other blocks are only shown. Commands that cannot run here, such as
//     installing, Docker and gamut serve, go in ```console blocks.
//   - The Python client's own tests run the ```python blocks that use it.
package docs_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/bench/service"
	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
)

// bin is the folder that holds gamut.
var bin string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	var err error
	if bin, err = os.MkdirTemp("", "gamut-docs-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if _, err := service.Build(context.Background(), bin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return pgtest.Run(m)
}

func TestPages(t *testing.T) {
	// Reading the command's folder makes the test cache see a change in it.
	if _, err := os.ReadDir("../cmd/gamut"); err != nil {
		t.Fatal(err)
	}
	for name, p := range pages(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, fault := range p.faults {
				t.Error(fault)
			}
			if p.commands != "" && !t.Failed() {
				p.run(t)
			}
		})
	}
}

func TestExamples(t *testing.T) {
	for _, example := range examples.List() {
		t.Run(example.Name, func(t *testing.T) {
			t.Parallel()
			gamut(t, example.Text, "check", "-")
			out := t.TempDir()
			gamut(t, shortened(t, example.Text), "run", "-", "--out", out)
			for _, name := range []string{"result.json", "report.html"} {
				if info, err := os.Stat(filepath.Join(out, name)); err != nil || info.Size() == 0 {
					t.Errorf("%s is missing or empty: %v", name, err)
				}
			}
		})
	}
}

// An external model needs a command, so the pages must run these specs.
func TestExternalExamplesAreShown(t *testing.T) {
	var commands strings.Builder
	for _, p := range pages(t) {
		commands.WriteString(p.commands)
	}
	specs, err := filepath.Glob("../examples/external/*.yaml")
	if err != nil || len(specs) == 0 {
		t.Fatal("found no specs", err)
	}
	for _, path := range specs {
		if !strings.Contains(commands.String(), filepath.Base(path)) {
			t.Errorf("no sh block runs %s", path)
		}
	}
}

// shortened returns a spec with an exploration's budget cut down.
func shortened(t *testing.T, text string) string {
	var spec map[string]any
	if err := yaml.Unmarshal([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	if spec["kind"] != "explore" {
		return text
	}
	spec["budget"], spec["samples"] = map[string]int{"runs": 600}, 200
	short, err := yaml.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	return string(short)
}

func gamut(t *testing.T, stdin string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "gamut"), args...)
	cmd.Dir, cmd.Stdin = "../examples", strings.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("gamut %s: %v\n%s", args[0], err, output)
	}
}

// page is a Markdown file, read as a script.
type page struct {
	// script has a line for each line of the page, so that a failure names it.
	script string
	// commands is the text of the sh blocks alone.
	commands string
	faults   []string
}

// manual returns the paths of the pages.
func manual(t *testing.T) []string {
	paths := []string{"../README.md"}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// pages reads the manual, by the paths of its files in the repository.
func pages(t *testing.T) map[string]page {
	found := map[string]page{}
	for _, path := range manual(t) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found[filepath.Join("docs", path)] = parse(string(text))
	}
	return found
}

var (
	fence      = regexp.MustCompile("^( *)```(\\w*)(?:.*title=\"([^\"']+)\")?")
	documented = regexp.MustCompile(`(https?://)?(127\.0\.0\.1|localhost):8080\b`)
	foreign    = regexp.MustCompile(`\w+://|localhost|127\.0\.0\.1|\bgamut (serve|worker)\b`)
	command    = regexp.MustCompile(`^(\$ |gamut |curl |make )`)
)

func parse(text string) page {
	var (
		p                page
		script, commands strings.Builder
		open             []string // the fence of the block that we are in
	)
	const end = "END_OF_BLOCK"
	for i, line := range strings.Split(text, "\n") {
		mark := fence.FindStringSubmatch(line)
		if open != nil {
			line = strings.TrimPrefix(line, open[1])
		}
		switch {
		case mark != nil && open == nil:
			if open = mark; open[3] != "" {
				fmt.Fprintf(&script, "mkdir -p '%s'; cat > '%s' <<'%s'", filepath.Dir(open[3]), open[3], end)
			}
		case mark != nil:
			if open[3] != "" {
				script.WriteString(end)
			}
			open = nil
		case open == nil:
		case open[3] != "":
			script.WriteString(line)
		case open[2] == "sh":
			script.WriteString(line)
			commands.WriteString(line + "\n")
			if found := foreign.FindString(documented.ReplaceAllString(line, "")); found != "" {
				p.faults = append(p.faults, fmt.Sprintf("line %d: %q belongs in a console block", i+1, found))
			}
		case slices.Contains([]string{"", "bash", "shell"}, open[2]) && command.MatchString(line):
			p.faults = append(p.faults, fmt.Sprintf("line %d: mark this block sh to run it, or console to show it", i+1))
		}
		script.WriteByte('\n')
	}
	p.script, p.commands = script.String(), commands.String()
	return p
}

func (p page) run(t *testing.T) {
	for _, program := range []string{"curl", "jq", "python3"} {
		if strings.Contains(p.script, program) {
			apitest.Program(t, program)
		}
	}
	if strings.Contains(p.commands, "Rscript") {
		apitest.Library(t, "Rscript", "-e", "library(jsonlite)")
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(bin, filepath.Join(dir, "bin")); err != nil {
		t.Fatal(err)
	}
	url := apitest.Start(t).URL
	script := documented.ReplaceAllString(p.script, "${1}"+strings.TrimPrefix(url, "http://"))
	const trap = `trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR; `
	cmd := exec.CommandContext(t.Context(), apitest.Program(t, "bash"), "-e", "-o", "pipefail", "-c", trap+script)
	cmd.Dir, cmd.WaitDelay = dir, 5*time.Second
	cmd.Env = append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "GAMUT_URL="+url, "GAMUT_TOKEN=", "DATABASE_URL=")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output[max(0, len(output)-4000):])
	}
}

func TestParse(t *testing.T) {
	p := parse("Text\n```yaml title=\"a.yaml\"\nkey: 1\n```\n  ```sh\n  cat a.yaml\n  ```\n```console\ngamut serve\n```")
	if want := "\nmkdir -p '.'; cat > 'a.yaml' <<'END_OF_BLOCK'\nkey: 1\nEND_OF_BLOCK\n\ncat a.yaml\n\n\n\n\n"; p.script != want || p.faults != nil {
		t.Errorf("got %q and %q, want %q", p.script, p.faults, want)
	}
	for _, block := range []string{"sh\ngamut serve", "sh\ncurl localhost:9090", "sh\ncurl https://example.com", "\ngamut version"} {
		if len(parse("```"+block+"\n```").faults) != 1 {
			t.Errorf("%q was let through", block)
		}
	}
}
