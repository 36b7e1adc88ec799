package caddymodule

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"

	_ "github.com/caddyrobots/caddy-robots/caddymodule/redisstore"
)

func adapt(caddyfile string) ([]byte, error) {
	config, _, err := caddyconfig.GetAdapter("caddyfile").Adapt([]byte(caddyfile), map[string]any{"filename": "Caddyfile"})
	return config, err
}

// The golden file has a Caddyfile, a line of dashes, and the routes that it gives.
func TestAdapt(t *testing.T) {
	golden, err := os.ReadFile("testdata/options.caddyfiletest")
	if err != nil {
		t.Fatal(err)
	}
	caddyfile, routes, _ := strings.Cut(string(golden), "----------\n")
	config, err := adapt(caddyfile)
	if err != nil {
		t.Fatal(err)
	}
	var got, want any
	if err := json.Unmarshal(config, &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(`{"apps":{"http":{"servers":{"srv0":{"listen":[":80"],"routes":`+routes+`}}}}}`), &want); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s", config)
	}
}

func TestCaddyfileErrors(t *testing.T) {
	// Each directive starts on line 2. A | stands for a line break.
	for _, c := range []struct{ directive, line, says string }{
		{"robots /admin/*", "2", "@name path /admin/*"},
		{"robots a.txt b.txt", "2", "robots [<matcher>] [<file>]"},
		{"robots * a.txt b.txt", "2", "robots [<matcher>] [<file>]"},
		{"robots @nobody", "2", "@nobody"},
		{"robots dry_run", "2", "in a block"},
		{"robots https://a.test/robots.txt", "2", "url option"},
		{"robots /srv/{host}/robots.txt", "2", "fixed path"},
		{"robots {|dryrun|}", "3", "one of: file, url"},
		{"robots {|dry_run on|}", "3", "expected: dry_run"},
		{"robots {|dry_run {|noindex|}|}", "3", "expected"},
		{"robots {|file|}", "3", "file <path>"},
		{`robots {|file ""|}`, "3", "file <path>"},
		{"robots a.txt {|file b.txt|}", "3", "at most one"},
		{"robots {|text x|url http://a.test/|}", "4", "at most one"},
		{"robots {|url a.test/robots.txt|}", "3", "http://"},
		{"robots {|url http://|}", "3", "http://"},
		{"robots {|refresh 10|}", "3", "10m"},
		{"robots {|refresh 0s|}", "3", "10m"},
		{"robots {|block|}", "3", "block <ai"},
		{"robots {|block *|}", "3", "GPTBot"},
		{"robots {|block ai.txt|}", "3", "./ai.txt"},
		{"robots {|block GPTBot/1.2|}", "3", "without its version"},
		{"robots {|block Mozilla|}", "3", "browsers send"},
		{"robots {|block ftp://a.test/list|}", "3", "http://"},
		{"robots {|serve off|block ai|}", "4", "serve off"},
		{"robots {|serve never|}", "3", "expected: serve off"},
		{"robots {|block search|}", "3", "name of each client"},
		{"robots {|except|}", "3", "except <matcher>"},
		{"robots {|except /feed|}", "3", "except path /feed/*"},
		{"robots {|except @office|}", "3", "except path /feed/*"},
		{"robots {|except address 192.0.2.1|}", "3", "http.matchers.address"},
		{"robots {|throttle|}", "3", "a quarter to a half"},
		{"robots {|throttle 0|}", "3", "a quarter to a half"},
		{"robots {|throttle 100000|}", "3", "1 to 10000"},
		{"robots {|throttle 10/s|}", "3", "a quarter to a half"},
		{"robots {|challenge on|}", "3", "challenge [{"},
		{"robots {|challenge {|automatic -1|}|}", "4", "0 to 1000000"},
		{"robots {|challenge {|automatic many|}|}", "4", "0 to 1000000"},
		{"robots {|verify {|keys LampBot|}|}", "4", "keys <name>"},
		{"robots {|verify {|keys LampBot lamp.example|}|}", "4", "https://signer.example"},
		{"robots_report /r open", "2", "[no_login]"},
		{"robots {|wildcard all|}", "3", "crawlers, bots, none"},
		{"robots {|crawlers Chrome|}", "3", "Chrome"},
		{"robots {|deny 404|}", "3", "respond, error, pass"},
		{"robots {|crawl_delay 5|}", "3", "crawl_delay [{"},
		{"robots {|crawl_delay {|burst 0|}|}", "4", "1 to 1000"},
		{"robots {|crawl_delay {|burst 1001|}|}", "4", "1 to 1000"},
		{"robots {|crawl_delay {|store etcd x|}|}", "4", "store redis"},
		{"robots {|crawl_delay {|store redis|}|}", "4", "store redis <url>"},
		{"robots {|crawl_delay {|store redis a.test:6379|}|}", "4", "redis://"},
		{"robots {|verify {|builtin off|strict|}|}", "5", "one of: builtin"},
		{"robots {|verify {|ranges Googlebot|}|}", "4", "ranges <name>"},
		{"robots {|verify {|ranges Googlebot 192.0.2.0/33|}|}", "4", "192.0.2.0/24"},
		{"robots {|verify {|ranges 192.0.2.0 192.0.2.1|}|}", "4", "Googlebot"},
		{"robots {|verify {|rdns Googlebot com|}|}", "4", "googlebot.com"},
		{"robots {|verify {|resolver udp://x|}|}", "4", "192.0.2.53"},
	} {
		_, err := adapt(":80 {\n" + strings.ReplaceAll(c.directive, "|", "\n") + "\n}\n")
		if err == nil || !strings.Contains(err.Error(), c.says) || !strings.HasSuffix(err.Error(), "at Caddyfile:"+c.line) {
			t.Errorf("%s: %v", c.directive, err)
		}
	}
}

func TestJSONErrors(t *testing.T) {
	for config, says := range map[string]string{
		`{"file": "a", "text": "b"}`:          "at most one",
		`{"file": "{env.NO_SUCH_NAME}"}`:      "NO_SUCH_NAME",
		`{"url": "{http.request.host}"}`:      "fixed path",
		`{"except": [{}]}`:                    "every request",
		`{"challenge": {"page": "/no/such"}}`: "/no/such",
		`{"throttle": 0}`:                     "a quarter to a half",
		`{"refresh": -1}`:                     "negative",
		`{"deny": "drop"}`:                    "respond, error, pass",
		`{"crawl_delay": {"burst": -1}}`:      "1 to 1000",
		`{"verify": {"impostor": "yes"}}`:     "unknown field",
	} {
		var whole caddy.Config
		err := json.Unmarshal([]byte(`{"apps":{"http":{"servers":{"s":{"routes":[{"handle":[{"handler":"robots",`+config[1:]+`]}]}}}}}`), &whole)
		if err == nil {
			err = caddy.Validate(&whole)
		}
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", config, err)
		}
	}
}
