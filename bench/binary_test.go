//go:build linux

package bench

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func buildCaddy(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "caddy")
	cmd := exec.Command("go", "build", "-o", binary, "./cmd/caddy")
	cmd.Dir, cmd.Stderr = "..", os.Stderr
	check(cmd.Run())
	return binary
}

func runCaddy(b *testing.B, binary string, port int, sites string) (stop func()) {
	return runConfig(b, binary, port, caddyfile(b, sites))
}

func runConfig(b *testing.B, binary string, port int, config string) (stop func()) {
	cmd := exec.Command(binary, "run", "--adapter", "caddyfile", "--config", tempFile(b, config))
	cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+b.TempDir(), "XDG_CONFIG_HOME="+b.TempDir())
	return daemon(cmd, port)
}

// BenchmarkServer reports each setup's requests a second under wrk, as a share
// of bare Caddy's just before it. An operation is one such pair.
func BenchmarkServer(b *testing.B) {
	wrk, err := exec.LookPath("wrk")
	if err != nil {
		b.Skip("wrk is not installed")
	}
	binary, all := buildCaddy(b), setups(b)
	rate := func(b *testing.B, s setup) float64 {
		port := freePort()
		defer runCaddy(b, binary, port, site(port, s.directives))()
		base := fmt.Sprint("http://127.0.0.1:", port)
		ask := func(target string, header http.Header) *http.Response {
			r := must(http.NewRequest(http.MethodGet, base+target, nil))
			r.Host, r.Header = benchHost, header
			return must(http.DefaultTransport.RoundTrip(r))
		}
		target, header := s.request(ask)
		args := []string{"-t1", "-c32", "-d2s", "-H", "Host: " + benchHost, base + target}
		for name := range header {
			args = append(args, "-H", name+": "+header.Get(name))
		}
		var polls sync.WaitGroup
		for second := 0; second < 2 && s.polled != ""; second++ {
			polls.Go(func() {
				time.Sleep(time.Duration(second)*time.Second + 500*time.Millisecond)
				check(ask(s.polled, http.Header{}).Body.Close())
			})
		}
		output := must(exec.Command(wrk, args...).Output())
		polls.Wait()
		if strings.Contains(string(output), "Non-2xx") != (s.status != 200) {
			b.Fatalf("wrong verdicts:\n%s", output)
		}
		return must(strconv.ParseFloat(string(regexp.MustCompile(`Requests/sec: *(\S+)`).FindSubmatch(output)[1]), 64))
	}
	for _, s := range all[1:] {
		b.Run(s.name, func(b *testing.B) {
			var shares []float64
			for b.Loop() {
				shares = append(shares, 1/rate(b, all[0])*rate(b, s))
			}
			b.ReportMetric(median(shares), "of-bare")
		})
	}
}

// BenchmarkStart times a Caddy with 1,000 sites until it listens.
func BenchmarkStart(b *testing.B) {
	binary := buildCaddy(b)
	var files []string
	for len(files) < 1000 {
		for _, text := range data().files {
			files = append(files, tempFile(b, text))
		}
	}
	for _, name := range []string{"bare", "robots"} {
		b.Run(name, func(b *testing.B) {
			port, sites := freePort(), ""
			for i, file := range files[:1000] {
				sites += fmt.Sprintf("http://%d.test:%d {\n%s\nrespond ok\n}\n", i, port, map[string]string{"robots": "robots " + file}[name])
			}
			for b.Loop() {
				runCaddy(b, binary, port, sites)()
			}
		})
	}
}

// BenchmarkCommand times whole commands, at a usual size and at ten times it.
func BenchmarkCommand(b *testing.B) {
	binary, list := buildCaddy(b), tempFile(b, data().list)
	run := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command(binary, args...)
				if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
					b.Fatal(err)
				}
			}
		})
	}
	run("version", "version")
	for _, times := range []int{1, 10} {
		largest := data().largestFile()
		for size, text := range map[string]string{"4KB": data().list, "800KB": largest[:min(len(largest), 800_000)]} {
			file := tempFile(b, strings.Repeat(text+"\n", times))
			run(fmt.Sprintf("check/%dx%s", times, size), "robots", "check", "--robots", file, "--name", unnamed, "/a/b")
			run(fmt.Sprintf("lint/%dx%s", times, size), "robots", "lint", file)
		}
		log := must(os.Create(filepath.Join(b.TempDir(), "access.log")))
		writeLog(log, times*100_000, usualRequest)
		check(log.Close())
		run(fmt.Sprintf("audit/%dx100000", times), "robots", "audit", "--robots", list, log.Name())
	}
}

// BenchmarkAuditMemory reports the peak memory of an audit of ten million
// lines, each with a new crawler or path, or both.
func BenchmarkAuditMemory(b *testing.B) {
	binary, file := buildCaddy(b), tempFile(b, "User-agent: *\nDisallow: /\n")
	for b.Loop() {
		cmd := exec.Command(binary, "robots", "audit", "--robots", file, "-")
		stdin := must(cmd.StdinPipe())
		check(cmd.Start())
		writeLog(stdin, 10_000_000, func(i int) (string, string) {
			header := fmt.Sprintf("N%dBot/1.0", i)
			if i%2 == 0 {
				header = fmt.Sprintf("GPTBot/1.%d", i)
			}
			return header, fmt.Sprintf("/%0150d", i)
		})
		// The child's rusage would count the memory of this process, from before the exec.
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
		b.ReportMetric(must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64))*1024/1e6, "MB-peak")
		check(stdin.Close())
		check(cmd.Wait())
	}
}
