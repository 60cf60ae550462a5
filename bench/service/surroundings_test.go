//go:build unix

package service

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("it never came about that ", what)
		}
	}
}

// publicFolder makes one that a daemon's own user can enter.
func publicFolder(t *testing.T) string {
	dir := testkit.Must(os.MkdirTemp("/tmp", "gamut-test-")) //nolint:usetesting // t.TempDir lies within a private folder
	t.Cleanup(func() { os.RemoveAll(dir) })
	testkit.Check(t, os.Chmod(dir, 0o755))
	return dir
}

func write(t *testing.T, path, text string) {
	testkit.Check(t, os.WriteFile(path, []byte(text), 0o644))
}

func freePort(t *testing.T) int {
	listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// daemon runs a program until the test ends.
func daemon(t *testing.T, name string, args ...string) {
	cmd := exec.CommandContext(t.Context(), apitest.Program(t, name, "/usr/sbin/"+name), args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Output(), t.Output(), 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	testkit.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}

// serve runs the service on a database, or on a new one if that is empty.
func serve(t *testing.T, database string) *process {
	if database == "" {
		database = pgtest.New(t).URL
	}
	p, err := start(context.WithoutCancel(t.Context()), binary, database, "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0")
	testkit.Check(t, err)
	t.Cleanup(p.stop)
	return p
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	apitest.Program(t, "pgbouncer", "/usr/sbin/pgbouncer")
	direct := testkit.Must(pgx.ParseConfig(pgtest.New(t).URL))
	dir, port := publicFolder(t), freePort(t)
	write(t, dir+"/config", fmt.Sprintf("[databases]\ngamut = host=%s dbname=%s user=%s\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = session\n", direct.Host, direct.Database, direct.User, port))
	args := []string{dir + "/config"}
	if os.Geteuid() == 0 { // it must be the server's user, who owns the socket
		owner := testkit.Must(os.Stat(direct.Host)).Sys().(*syscall.Stat_t).Uid
		args = append(args, "--user", testkit.Must(user.LookupId(fmt.Sprint(owner))).Username)
	}
	daemon(t, "pgbouncer", args...)
	api := serve(t, fmt.Sprintf("postgres://gamut@127.0.0.1:%d/gamut?sslmode=disable", port))
	if status, _, err := finish(t.Context(), client.New(api.url, ""), fmt.Sprintf(smallSpec, 1)); err != nil || status.State != job.Succeeded {
		t.Errorf("the job is %s: %v", status.State, err)
	}
}

// nginxConfig has the least that an operator might write.
const nginxConfig = `daemon off; master_process off; pid %[1]s/pid; events {}
http {
	access_log off; client_body_temp_path %[1]s; proxy_temp_path %[1]s; fastcgi_temp_path %[1]s; uwsgi_temp_path %[1]s; scgi_temp_path %[1]s;
	server { listen %[2]s ssl; ssl_certificate %[1]s/pem; ssl_certificate_key %[1]s/pem; location / { proxy_pass %[3]s; } }
}`

func TestBehindATLSProxy(t *testing.T) {
	t.Parallel()
	browser := apitest.Program(t, "chromium", "chromium-browser", "google-chrome")
	database := pgtest.New(t).URL
	api, dir, address := serve(t, database), publicFolder(t), fmt.Sprint("127.0.0.1:", freePort(t))
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	write(t, dir+"/pem", asPEM(lender.TLS.Certificates[0]))
	write(t, dir+"/config", fmt.Sprintf(nginxConfig, dir, address, api.url))
	daemon(t, "nginx", "-e", "stderr", "-c", dir+"/config")
	front := url.URL{Scheme: "https", Host: address}
	var code int
	await(t, "the proxy answers", func() bool {
		answer, err := lender.Client().Do(testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, front.JoinPath("v1/jobs").String(), nil)))
		if err == nil {
			code = answer.StatusCode
			answer.Body.Close()
		}
		return err == nil
	})
	if code != http.StatusForbidden {
		t.Errorf("without tokens, a request through the proxy gets %d", code)
	}

	create := exec.CommandContext(t.Context(), binary, "token", "create", "ann")
	create.Env = append(os.Environ(), "DATABASE_URL="+database)
	token := strings.TrimSpace(string(testkit.Must(create.Output())))
	await(t, "the service is closed", func() bool { code, _ := get(t, api.url+"/v1/jobs"); return code == http.StatusUnauthorized })
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.IgnoreCertErrors,
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer stop()
	ctx, stop = chromedp.NewContext(ctx)
	defer stop()
	until := func(condition string) chromedp.Action[chromedp.Void] {
		return chromedp.Evaluate[chromedp.Void](`(async ($) => { while (!(`+condition+`)) await new Promise((go) => setTimeout(go, 10)) })(
			(selector) => document.querySelector(selector))`, chromedp.EvalAwaitPromise)
	}
	// The user signs in, submits the first example, and sees its report.
	testkit.Check(t, chromedp.Do(ctx, chromedp.Navigate(front.String()+"/#/new"),
		until(`$("#token") && ($("#token").value = "`+token+`", $("#token").form.requestSubmit(), true)`),
		until(`$("#verdict")?.textContent.includes("Ready") && ($("#example").value = "design-grid", $("#example").dispatchEvent(new Event("change")))`),
		until(`$("#verdict").textContent.includes("Ready: about") && ($("#submit").click(), true)`),
		until(`$("iframe")?.contentDocument.body?.textContent.includes("6 points")`),
	))
}

func asPEM(c tls.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate[0]})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(c.PrivateKey))}))
}

func TestAFullDisk(t *testing.T) {
	onlyIfLong(t)
	dir := publicFolder(t)
	if output, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=150m", "tmpfs", dir).CombinedOutput(); err != nil {
		t.Skipf("no small disk can be made: %s", output)
	}
	t.Cleanup(func() {
		testkit.Check(t, exec.CommandContext(context.WithoutCancel(t.Context()), "umount", "-l", dir).Run())
	})
	var logged atomic.Bool
	api, err := start(context.WithoutCancel(t.Context()), binary, "", "serving the API", func(e entry) {
		logged.CompareAndSwap(false, strings.Contains(e.Msg, "disk is full"))
	}, "serve", "--listen", "127.0.0.1:0", "--data", dir+"/data")
	testkit.Check(t, err)
	defer api.stop()
	c := client.New(api.url, "")
	if os.WriteFile(dir+"/filler", make([]byte, 150<<20), 0o600) == nil {
		t.Fatal("the disk has room")
	}
	named := func(err error) bool { return err != nil && strings.Contains(err.Error(), "disk is full") }
	await(t, "/readyz names the disk", func() bool { return named(c.Ready(t.Context())) })
	if _, err := c.Upload(t.Context(), []byte(strings.Repeat(rand.Text(), 1e6))); !named(err) || !logged.Load() {
		t.Errorf("an upload gave %v; in the log: %v", err, logged.Load())
	}
	testkit.Check(t, os.Remove(dir+"/filler"))
	await(t, "the service is ready again", func() bool { return c.Ready(t.Context()) == nil })
	if status, _, err := finish(t.Context(), c, fmt.Sprintf(smallSpec, 1)); err != nil || status.State != job.Succeeded {
		t.Errorf("a job is then %s: %v", status.State, err)
	}
}
