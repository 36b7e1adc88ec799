package integration

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// openDir returns a folder that a server can use after it has dropped root.
func openDir(t *testing.T) string {
	dir := must(os.MkdirTemp("", "cache"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	check(os.Chmod(dir, 0o777))
	return dir
}

// nginx returns the command that runs nginx with these lines in its http block.
func nginx(t *testing.T, lines string) *exec.Cmd {
	dir := openDir(t)
	return exec.Command(program(t, "nginx", "/usr/sbin/nginx"), "-p", dir, "-e", "stderr", "-c", write(filepath.Join(dir, "nginx.conf"), `
		daemon off; pid pid; events {}
		http {
			access_log off; client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
			`+lines+`
		}`))
}

func varnish(t *testing.T, port string, args ...string) *exec.Cmd {
	args = append([]string{"-j", "none", "-F", "-T", "none", "-n", openDir(t), "-a", "127.0.0.1:" + port}, args...)
	return exec.Command(program(t, "varnishd", "/usr/sbin/varnishd"), args...)
}

// Each cache returns the command that runs it on port, in front of upstream.
var caches = map[string]func(t *testing.T, port, upstream string) *exec.Cmd{
	"nginx": func(t *testing.T, port, upstream string) *exec.Cmd {
		return nginx(t, fmt.Sprintf(`
			proxy_cache_path cache keys_zone=cache:1m;
			server { listen 127.0.0.1:%s; location / { proxy_pass http://%s; proxy_set_header Host $host; proxy_cache cache; proxy_cache_key $host$uri; } }`,
			port, upstream))
	},
	"Varnish": func(t *testing.T, port, upstream string) *exec.Cmd { return varnish(t, port, "-b", upstream) },
}

func TestCachesKeepNoDenial(t *testing.T) {
	t.Parallel()
	for name, command := range caches {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				w.Header().Set("Surrogate-Control", "max-age=600")
				w.Header().Set("X-Accel-Expires", "600")
				io.WriteString(w, "verdict "+r.Header.Get("Verdict"))
			}))
			t.Cleanup(app.Close)
			proxy := "reverse_proxy " + app.Listener.Addr().String() + " {\nheader_up Verdict {http.robots.verdict}\n}"
			c := start(t, "",
				site("pass.test", "robots {\n"+text(gptRules)+"deny pass\n}\n"+proxy)+
					site("error.test", "robots {\n"+text(gptRules)+"deny error\n}\nhandle_errors {\n"+proxy+"\n}\n"+proxy)+
					site("outer.test", "header {\nSurrogate-Control max-age=600\nX-Accel-Expires 600\ndefer\n}\nhandle {\nrobots {\n"+text(gptRules)+"deny pass\n}\n"+proxy+"\n}"))
			port := freePort()
			daemon(t, command(t, port, "127.0.0.1:"+c.port), port)

			for _, host := range []string{"pass.test", "error.test", "outer.test"} {
				ask := func(agent, target string) string {
					return c.do(request{agent: agent, target: target, host: host, addr: "127.0.0.1:" + port}).body
				}
				equal(t, host, ask(gptBot, "/private/")+", "+ask(browser, "/private/"), "verdict deny, verdict allow")
				ask(browser, "/public")
				before := requests.Load()
				ask(browser, "/public")
				equal(t, host+": requests for a page that is cached", requests.Load()-before, 0)
			}
		})
	}
}

func TestHandlersInCaddySeeNoStore(t *testing.T) {
	t.Parallel()
	c := serve(t, "header ?Cache-Control max-age=600\nhandle {\nrobots {\n"+text(gptRules)+"}\n}")
	equal(t, "caching", fmt.Sprint(c.denies(gptBot, "/private/").header["Cache-Control"]), "[no-store no-store]")
}
