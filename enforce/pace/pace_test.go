package pace

import (
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddyrobots/caddy-robots/enforce"
)

var lampBot = Key{Origin: at("a.test"), Bot: "lampbot"}

func at(host string) enforce.Origin { return enforce.Origin{Host: host} }

func expect(t *testing.T, got, want time.Duration) {
	t.Helper()
	if got != want {
		t.Errorf("wait is %v, want %v", got, want)
	}
}

func TestTake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, rate := NewTable(), Rate{10 * time.Second, 2}
		expect(t, table.Take(lampBot, rate), 0)
		expect(t, table.Take(lampBot, rate), 0)
		expect(t, table.Take(lampBot, rate), 10*time.Second)
		expect(t, table.Take(Key{Origin: at("b.test"), Bot: "lampbot"}, rate), 0)

		time.Sleep(7 * time.Second)
		expect(t, table.Take(lampBot, rate), 3*time.Second) // being refused costs nothing
		time.Sleep(3 * time.Second)
		expect(t, table.Take(lampBot, rate), 0)

		expect(t, table.Take(lampBot, Rate{time.Second, 2}), time.Second) // the delay was shortened

		time.Sleep(time.Hour) // saves up no more than the burst
		table.Take(lampBot, rate)
		table.Take(lampBot, rate)
		expect(t, table.Take(lampBot, rate), 10*time.Second)
	})
}

func TestPeekUsesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, rate := NewTable(), Rate{time.Minute, 1}
		expect(t, table.Peek(lampBot, rate), 0)
		expect(t, table.Take(lampBot, rate), 0)
		expect(t, table.Peek(lampBot, rate), time.Minute)
	})
}

func TestFloodResetsNothing(t *testing.T) {
	table, rate := NewTable(), Rate{time.Hour, 1}
	atAddress := Key{Origin: at("a.test"), Bot: "lampbot", Network: NetworkOf(netip.MustParseAddr("192.0.2.1"))}
	table.Take(lampBot, rate)
	table.Take(atAddress, rate)
	for i := range 500_000 {
		table.Take(Key{Origin: at(strconv.Itoa(i)), Bot: "lampbot", AnyHost: true}, rate)
		table.Take(Key{Origin: at("a.test"), Bot: strconv.Itoa(i), Naming: Unknown}, rate)
		table.Take(Key{Origin: at("a.test"), Bot: "lampbot", Network: Network{1, byte(i), byte(i >> 8), byte(i >> 16)}}, rate)
	}
	newcomer := Key{Origin: at("a.test"), Bot: "otherbot"}
	table.Take(newcomer, rate)
	for _, key := range []Key{lampBot, atAddress, newcomer} {
		if table.Take(key, rate) == 0 {
			t.Errorf("%+v is not limited", key)
		}
	}
}

func TestNetworkOf(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"2001:db8::1", "2001:db8::ffff:2"}: true, {"2001:db8::1", "2001:db8:0:1::1"}: false,
		{"192.0.2.1", "::ffff:192.0.2.1"}: true, {"192.0.2.1", "192.0.2.2"}: false,
	} {
		if (NetworkOf(netip.MustParseAddr(pair[0])) == NetworkOf(netip.MustParseAddr(pair[1]))) != same {
			t.Errorf("%v: same is not %t", pair, same)
		}
	}
}
