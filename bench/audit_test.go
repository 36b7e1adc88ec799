package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/caddyrobots/caddy-robots/enforce"
	"github.com/caddyrobots/caddy-robots/internal/audit"
	"github.com/caddyrobots/caddy-robots/robots"
)

// logLine is an entry as Caddy writes it.
const logLine = `{"level":"info","ts":%d.123456,"logger":"http.log.access.log0","msg":"handled request","request":{"remote_ip":"192.0.2.7",` +
	`"remote_port":"41342","client_ip":"192.0.2.7","proto":"HTTP/2.0","method":"GET","host":"example.com","uri":%s,"headers":{"User-Agent":[%s],` +
	`"Accept":["text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"],"Accept-Encoding":["gzip, deflate, br"],"Accept-Language":["en-US,en;q=0.5"]},` +
	`"tls":{"resumed":false,"version":772,"cipher_suite":4865,"proto":"h2","server_name":"example.com"}},"bytes_read":0,"user_id":"","duration":0.000929675,` +
	`"size":10900,"status":200,"resp_headers":{"Server":["Caddy"],"Content-Type":["text/html; charset=utf-8"],"Vary":["Accept-Encoding"]}}` + "\n"

func writeLog(w io.Writer, lines int, request func(i int) (header, target string)) {
	out := bufio.NewWriter(w)
	for i := range lines {
		header, target := request(i)
		fmt.Fprintf(out, logLine, 1_780_000_000+i, must(json.Marshal(target)), must(json.Marshal(header)))
	}
	check(out.Flush())
}

// usualRequest makes every fourth request GPTBot's.
func usualRequest(i int) (header, target string) {
	d := data()
	if header = d.headers[i%len(d.headers)].text; i%4 == 0 {
		header = gptBot
	}
	return header, d.links[i%len(d.links)].target
}

func auditLog(log []byte) *audit.Report {
	a := audit.Audit{Policies: audit.Policies{"": &enforce.Policy{File: must(robots.Parse(data().list))}}}
	check(a.Read("log", bytes.NewReader(log)))
	return must(a.Report())
}

func TestAuditCounts(t *testing.T) {
	var log bytes.Buffer
	writeLog(&log, 4000, usualRequest)
	if report := auditLog(log.Bytes()); report.Requests != 4000 || report.Bots[0].ToDeny < 990 {
		t.Errorf("%+v", report.Usage)
	}
}

// BenchmarkAudit sets the whole audit beside a loop that only decodes.
func BenchmarkAudit(b *testing.B) {
	const lines = 200_000
	var log bytes.Buffer
	writeLog(&log, lines, usualRequest)
	run := func(name string, read func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
			b.ReportMetric(float64(b.N)*lines/b.Elapsed().Seconds(), "lines/s")
		})
	}
	run("ours", func() { auditLog(log.Bytes()) })
	run("json", func() {
		for scanner := bufio.NewScanner(bytes.NewReader(log.Bytes())); scanner.Scan(); {
			var entry struct {
				Request struct {
					Method, Host, URI string
					Headers           struct {
						UserAgent []string `json:"User-Agent"`
					}
				}
				Size int64
			}
			check(json.Unmarshal(scanner.Bytes(), &entry))
		}
	})
}
