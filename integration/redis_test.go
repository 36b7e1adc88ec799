package integration

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// These tests are not parallel, as other tests' load would make the store look slow.

const (
	storeAway     = "the crawl_delay store is away; limiting locally"
	storeBack     = "the crawl_delay store is back"
	redisPassword = "open-sesame"
)

// A redisServer is one running process, with a client for the test's own commands.
type redisServer struct {
	*redis.Client
	port, addr string
	stop       func()
}

func startRedis(t *testing.T, port, config string, flags ...string) redisServer {
	t.Helper()
	dir := t.TempDir()
	config = fmt.Sprintf("bind 127.0.0.1\nport %s\ndir %q\nrequirepass %s\n%s\n", port, dir, redisPassword, config)
	args := append([]string{write(filepath.Join(dir, "redis.conf"), config)}, flags...)
	server := redisServer{port: port, addr: "127.0.0.1:" + port}
	server.stop = daemon(t, exec.Command(program(t, "redis-server", "valkey-server"), args...), port)
	server.Client = redis.NewClient(&redis.Options{Addr: server.addr, Password: redisPassword})
	t.Cleanup(func() { server.Close() })
	return server
}

const dataConfig = "save \"\"\nrepl-diskless-sync-delay 0\nmasterauth " + redisPassword + "\n"

func (s redisServer) url() string { return "redis://:" + redisPassword + "@" + s.addr }

func (s redisServer) awaitReplication(t *testing.T) {
	t.Helper()
	eventually(t, "the replica has its copy", func() bool {
		return strings.Contains(s.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
}

func withStore(url string) string {
	return "robots {\n" + text("User-agent: *\nCrawl-delay: 3600") + "crawl_delay {\nburst 2\nstore redis " + url + "\n}\n}"
}

var botsMade atomic.Int32

func newBot() string { return fmt.Sprintf("Try%dBot/1", botsMade.Add(1)) }

// awaitSharing waits until two servers share the allowances of several
// crawlers in a row, which in a cluster are on different nodes.
func awaitSharing(t *testing.T, one, two *caddy) {
	t.Helper()
	eventually(t, "the servers share allowances", func() bool {
		for range 20 {
			bot := newBot()
			one.allows(bot, "/")
			two.allows(bot, "/")
			third := one.get(bot, "/")
			if third.status != 429 || two.get(bot, "/").status != 429 {
				return false
			}
			if wait := must(strconv.Atoi(third.header.Get("Retry-After"))); wait > 3600 || wait < 3540 {
				t.Errorf("Retry-After is %d", wait)
			}
		}
		return true
	})
}

// expectOneOutage keeps a server busy during an outage, and checks what it logs.
func expectOneOutage(t *testing.T, c *caddy) {
	t.Helper()
	before := len(c.logged(storeAway))
	eventually(t, "the outage is logged", func() bool {
		c.allows(newBot(), "/")
		return len(c.logged(storeAway)) > before
	})
	for range 100 { // This is long enough for some probes.
		bot := newBot()
		c.allows(bot, "/")
		c.allows(bot, "/")
		c.expect(429, request{agent: bot, target: "/"})
		time.Sleep(20 * time.Millisecond)
	}
	equal(t, "outages that are logged", len(c.logged(storeAway))-before, 1)
	equal(t, "the password is logged", strings.Contains(c.log(), redisPassword), false)
}

func TestRedisStore(t *testing.T) {
	server := startRedis(t, freePort(), dataConfig)
	one, two := serve(t, withStore(server.url())), serve(t, withStore(server.url()))
	awaitSharing(t, one, two)

	server.stop()
	expectOneOutage(t, one)
	contains(t, one.log(), "connection refused")

	startRedis(t, server.port, dataConfig)
	awaitSharing(t, one, two)
	one.awaitLog(storeBack)
}

func TestRedisCluster(t *testing.T) {
	ctx := t.Context()
	var nodes []redisServer
	for range 4 {
		// The long timeout leaves it to the test to say when the replica takes over.
		bus := freePort()
		node := startRedis(t, freePort(), dataConfig+"cluster-enabled yes\ncluster-node-timeout 600000\ncluster-port "+bus)
		for _, other := range nodes {
			check(other.Do(ctx, "cluster", "meet", "127.0.0.1", node.port, bus).Err())
		}
		nodes = append(nodes, node)
	}
	masters, replica := nodes[:3], nodes[3]
	for i, master := range masters {
		check(master.ClusterAddSlotsRange(ctx, i*16384/3, (i+1)*16384/3-1).Err())
	}
	first := must(masters[0].ClusterMyID(ctx).Result())
	eventually(t, "the replica knows its master", func() bool { return replica.ClusterReplicate(ctx, first).Err() == nil })
	replica.awaitReplication(t)
	for _, node := range nodes {
		eventually(t, "the cluster is up", func() bool { return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	}

	// One server is given one node. The other is given two, of which the first is down.
	down := redisServer{addr: "127.0.0.1:" + freePort()}
	one, two := serve(t, withStore(masters[0].url())), serve(t, withStore(down.url()+"?addr="+masters[1].addr))
	awaitSharing(t, one, two)
	for _, master := range masters {
		eventually(t, "each master has keys", func() bool {
			one.allows(newBot(), "/")
			return master.DBSize(ctx).Val() > 0
		})
	}
	equal(t, "outages", len(one.logged(storeAway))+len(two.logged(storeAway)), 0)

	masters[0].stop()
	expectOneOutage(t, one)
	check(replica.Do(ctx, "cluster", "failover", "takeover").Err())
	awaitSharing(t, one, two)
}

func TestRedisSentinel(t *testing.T) {
	master := startRedis(t, freePort(), dataConfig)
	replica := startRedis(t, freePort(), dataConfig+"replicaof 127.0.0.1 "+master.port)
	replica.awaitReplication(t)
	config := "sentinel monitor main 127.0.0.1 " + master.port + " 1\nsentinel auth-pass main " + redisPassword +
		"\nsentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000"
	sentinel := startRedis(t, freePort(), config, "--sentinel")

	one := serve(t, withStore(sentinel.url()))
	one.allows(lampBot, "/")
	one.awaitLog("add ?master_name=")

	directives := withStore(sentinel.url() + "?master_name=main")
	one, two := serve(t, directives), serve(t, directives)
	awaitSharing(t, one, two)

	master.stop()
	expectOneOutage(t, one)
	awaitSharing(t, one, two)
	contains(t, replica.Info(t.Context(), "replication").Val(), "role:master")

	sentinel.stop()
	replica.stop()
	two.allows(newBot(), "/")
	eventually(t, "the second outage is logged", func() bool { return len(two.logged(storeAway)) > len(two.logged(storeBack)) })
	equal(t, "the password is logged", strings.Contains(two.log(), redisPassword), false)
}

// A tlsProxy stands in front of a server, and holds up handshakes while its gate is locked.
type tlsProxy struct {
	addr             string
	gate             sync.RWMutex
	accepted, closed atomic.Int32
}

func startTLSProxy(t *testing.T, backend string) *tlsProxy {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: certified.TLS.Certificates}))
	t.Cleanup(func() { listener.Close() })
	proxy := &tlsProxy{addr: listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			proxy.accepted.Add(1)
			go proxy.forward(conn, backend)
		}
	}()
	return proxy
}

func (p *tlsProxy) forward(conn net.Conn, backend string) {
	defer p.closed.Add(1)
	defer conn.Close()
	p.gate.RLock()
	server, err := net.Dial("tcp", backend)
	p.gate.RUnlock()
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, conn) // Either side may close at any time.
	}()
	_, _ = io.Copy(conn, server)
}

func TestRedisSlowConnection(t *testing.T) {
	ctx := t.Context()
	server := startRedis(t, freePort(), dataConfig)
	proxy := startTLSProxy(t, server.addr)
	c := serve(t, withStore("rediss://:"+redisPassword+"@"+proxy.addr+"?skip_verify=true"))
	keys := func() int { return len(server.Keys(ctx, "caddy-robots:{*}?*").Val()) }
	const held = 8
	// Held calls arrive late, so only more keys than those show that the pause is over.
	awaitStoring := func() {
		t.Helper()
		before := keys()
		eventually(t, "requests reach the store", func() bool {
			c.allows(newBot(), "/")
			return keys() > before+held+2
		})
	}

	// The request is answered before the handshake, and charged after it.
	proxy.gate.Lock()
	c.allows(lampBot, "/")
	proxy.gate.Unlock()
	eventually(t, "the first request is charged", func() bool { return keys() == 1 })
	equal(t, "connections", proxy.accepted.Load(), 1)

	// The pool grows while the server holds its answers, and then the server closes it all.
	eventually(t, "the pool grows", func() bool {
		awaitStoring()
		check(server.ClientPause(ctx, 200*time.Millisecond).Err())
		var load sync.WaitGroup
		for range held {
			load.Go(func() { c.allows(newBot(), "/") })
		}
		load.Wait()
		return proxy.accepted.Load() >= 5
	})
	awaitStoring()
	killed := must(server.ClientKillByFilter(ctx, "type", "normal").Result())
	eventually(t, "Caddy's side is closed too", func() bool { return int64(proxy.closed.Load()) >= killed })
	awaitStoring()
	equal(t, "outages", len(c.logged(storeAway)), 0)
	equal(t, "the client logs by itself", strings.Contains(c.log(), "redis: "), false)
}

func TestRedisValidateDoesNotConnect(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	addr, dir := listener.Addr().String(), t.TempDir()
	for _, query := range []string{"", "&addr=" + addr, "&master_name=main"} {
		config := "http://a.test {\n" + withStore("redis://"+addr+"?min_idle_conns=2"+query) + "\n}\n"
		cmd := exec.Command(binary, "validate", "--config", write(filepath.Join(dir, "Caddyfile"), config))
		cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+dir, "XDG_DATA_HOME="+dir)
		output, _ := cmd.CombinedOutput()
		contains(t, string(output), "Valid configuration")
	}

	// Connections are accepted in order, so the test's own must be the first.
	own := must(net.Dial("tcp", addr))
	defer own.Close()
	first := must(listener.Accept())
	defer first.Close()
	equal(t, "the first connection", first.RemoteAddr().String(), own.LocalAddr().String())
}
