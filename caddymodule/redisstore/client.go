package redisstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// A client talks to one server, which Sentinel may choose, or to a cluster.
// A URL does not say whether its server is part of a cluster, so the client
// changes to the cluster when the server first redirects it.
type client struct {
	server     *redis.Client
	cluster    *redis.ClusterClient // nil with Sentinel
	useCluster atomic.Bool
}

// newClient makes no connection.
func newClient(t target) *client {
	if t.sentinel != nil {
		return &client{server: newSentinelClient(*t.sentinel)}
	}
	c := &client{server: newServerClient(*t.server)}
	c.cluster = redis.NewClusterClient(&redis.ClusterOptions{
		Addrs:                  t.nodes,
		ContextTimeoutEnabled:  true,
		DisableRoutingPolicies: true, // They are for commands with several keys.
		NewClient: func(node *redis.Options) *redis.Client {
			options := *t.server
			options.Network, options.Addr = node.Network, node.Addr
			return newServerClient(options)
		},
	})
	c.useCluster.Store(len(t.nodes) > 1)
	return c
}

func newServerClient(options redis.Options) *redis.Client {
	options.ContextTimeoutEnabled = true
	options.MaxRetries = -1  // The caller has a fallback.
	options.MinIdleConns = 0 // These would be made at once, even by caddy validate.
	options.Protocol = 2     // Version 3 logs each connection that the server has closed.
	options.DialerRetries = 1
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(&options)
}

// newSentinelClient has the settings of newServerClient, in the library's other type.
func newSentinelClient(options redis.FailoverOptions) *redis.Client {
	options.ContextTimeoutEnabled = true
	options.MaxRetries = -1
	options.MinIdleConns = 0
	options.Protocol = 2
	options.DisableIdentity = true
	options.DialerRetries = 1
	// The script writes, so it must run on the master.
	options.ReplicaOnly, options.RouteByLatency, options.RouteRandomly = false, false, false
	return redis.NewFailoverClient(&options)
}

// A script runs on the client that it is given, and results in a number.
type script func(redis.Scripter) *redis.Cmd

func (c *client) run(ctx context.Context, s script) (int64, error) {
	if c.useCluster.Load() {
		result, err := runOnOpenConn(c.cluster, s)
		if err != nil {
			// A replica may have taken over, which the library would take a minute to notice.
			c.cluster.ReloadState(ctx)
		}
		return result, err
	}

	result, err := runOnOpenConn(c.server, s)
	if c.cluster != nil && isRedirect(err) {
		c.useCluster.Store(true)
		return c.run(ctx, s)
	}
	if redis.HasErrorPrefix(err, "unknown command") {
		return 0, fmt.Errorf("the server runs no scripts; if it is a sentinel, add ?master_name=<name> to the URL: %w", err)
	}
	return result, err
}

// runOnOpenConn gets past idle connections that the server has closed. The
// library finds those itself only on Unix and without TLS. Each failure takes
// one out of the pool, so the last try has a new connection.
func runOnOpenConn(c redis.UniversalClient, s script) (int64, error) {
	result, err := s(c).Int64()
	if !isClosedConn(err) {
		return result, err
	}
	for range c.PoolStats().IdleConns + 1 {
		result, err = s(c).Int64()
		if !isClosedConn(err) {
			break
		}
	}
	return result, err
}

func isClosedConn(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "dial" && !op.Timeout()
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func isRedirect(err error) bool {
	_, moved := redis.IsMovedError(err)
	_, ask := redis.IsAskError(err)
	return moved || ask
}

func (c *client) close() error {
	if c.cluster == nil {
		return c.server.Close()
	}
	return errors.Join(c.server.Close(), c.cluster.Close())
}
