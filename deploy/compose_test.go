package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

const composeFile = "../docker-compose.yml"

func TestComposeIsValidAndKeepsToLoopback(t *testing.T) {
	t.Parallel()
	config := decode[struct {
		Services map[string]struct {
			Environment map[string]string
			Volumes     []struct{ Type, Source string }
			Ports       []struct {
				Host string `yaml:"host_ip"`
			}
		}
	}](t, output(t, command(t, "docker-compose", "--file", composeFile, "--profile", "tools", "config")))
	var published []string
	for name, service := range config.Services {
		for _, port := range service.Ports {
			published = append(published, name+" "+port.Host)
		}
		for variable := range service.Environment {
			if (strings.Contains(variable, "PASSWORD") || strings.Contains(variable, "SECRET")) && !strings.HasSuffix(variable, "_FILE") {
				t.Errorf("%s has %s in the clear", name, variable)
			}
		}
		for _, volume := range service.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	slices.Sort(published)
	if want := []string{"api 127.0.0.1", "grafana 127.0.0.1", "prometheus 127.0.0.1"}; !slices.Equal(published, want) {
		t.Errorf("published %q, want %q", published, want)
	}
}

func TestSecretsAreRandomAndMadeOnce(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for range 2 {
		s := newStack(t)
		first := s.secrets()
		output(t, s.command("secrets"))
		if again := s.secrets(); len(first) != 3 || !slices.Equal(first, again) {
			t.Fatalf("the secrets %q became %q", first, again)
		}
		for _, secret := range first {
			if len(secret) < 32 || seen[secret] {
				t.Errorf("the secret %q is short or repeated", secret)
			}
			seen[secret] = true
		}
	}
}

// stack runs compose's services as plain processes, with a folder for /secrets.
type stack struct {
	t        *testing.T
	folder   string
	services map[string]composeService
	// env overrides the services' own variables.
	env []string
}

type composeService struct {
	Entrypoint, Command []string
	Environment         map[string]string
}

// newStack has already run the service that makes the secrets.
func newStack(t *testing.T) *stack {
	s := &stack{t: t, folder: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH")}}
	s.services = decode[struct{ Services map[string]composeService }](t, readFile(t, composeFile)).Services
	for _, volume := range []string{"database", "grafana"} {
		testkit.Check(t, os.Mkdir(filepath.Join(s.folder, volume), 0o755))
	}
	output(t, s.command("secrets"))
	return s
}

// command runs a service, after image as its entrypoint if it has none.
func (s *stack) command(name string, image ...string) *exec.Cmd {
	service := s.services[name]
	args := slices.Concat(image, service.Entrypoint, service.Command)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$$", "$")
	}
	cmd := command(s.t, args[0], args[1:]...)
	for variable, value := range service.Environment {
		cmd.Env = append(cmd.Env, variable+"="+strings.Replace(value, "/secrets", s.folder, 1))
	}
	cmd.Dir, cmd.Env = s.folder, append(cmd.Env, s.env...)
	return cmd
}

func (s *stack) secrets() (secrets []string) {
	files, err := filepath.Glob(filepath.Join(s.folder, "*", "*"))
	testkit.Check(s.t, err)
	for _, file := range files {
		secrets = append(secrets, string(readFile(s.t, file)))
	}
	return secrets
}
