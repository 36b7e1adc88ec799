package caddymodule

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/caddyrobots/caddy-robots/internal/stats"
)

var (
	decisionsDesc = prometheus.NewDesc("caddy_robots_decisions_total",
		"Requests judged by robots.txt.", []string{"site", "verdict", "bot", "dry_run", "impostor"}, nil)
	challengesDesc = prometheus.NewDesc("caddy_robots_challenges_total",
		"Check pages that were shown, passed_by_script or passed_by_click.", []string{"site", "result"}, nil)
	reloadsDesc = prometheus.NewDesc("caddy_robots_reloads_total",
		"Loads of a site's sources that brought new contents (ok) or failed (error).", []string{"site", "result"}, nil)
	ageDesc = prometheus.NewDesc("caddy_robots_rules_age_seconds",
		"Time since a site's rules were loaded. Absent while it has none.", []string{"site"}, nil)
	failingDesc = prometheus.NewDesc("caddy_robots_failing_sources",
		"Sources of a site whose last load failed.", []string{"site"}, nil)
	budgetDesc = prometheus.NewDesc("caddy_robots_challenge_budget_empty",
		"1 if the challenge's automatic budget ran out in the last minute, so that people must press the button.", []string{"site"}, nil)

	placesDesc = prometheus.NewDesc("caddy_robots_throttle_places",
		"Places that each row of the throttle has.", []string{"site"}, nil)
	openDesc = prometheus.NewDesc("caddy_robots_throttle_open",
		"Requests that hold a place.", []string{"site", "row"}, nil)
	waitingDesc = prometheus.NewDesc("caddy_robots_throttle_waiting",
		"Requests that wait for a place.", []string{"site", "row"}, nil)
	refusedDesc = prometheus.NewDesc("caddy_robots_throttle_refused_total",
		"Requests that got no place. Browsers got the check.", []string{"site", "row"}, nil)
)

// A collector makes metrics of the app's status when they are scraped. The
// counts are not its own, so they go on through reloads.
type collector struct{ app *App }

func (collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		decisionsDesc, challengesDesc, reloadsDesc, ageDesc, failingDesc, budgetDesc, placesDesc, openDesc, waitingDesc, refusedDesc,
	} {
		descs <- desc
	}
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	for _, site := range c.app.status("") {
		m := siteMetrics{site.Name, metrics}
		for _, count := range site.Decisions {
			m.counter(decisionsDesc, count.Requests, count.Verdict.String(), count.Bot, strconv.FormatBool(count.DryRun), strconv.FormatBool(count.Impostor))
		}
		m.sources(&site)
		if site.Challenge != nil {
			m.challenge(site.Challenge)
		}
		if site.Throttle != nil {
			m.throttle(site.Throttle)
		}
	}
}

// siteMetrics sends the metrics of one site.
type siteMetrics struct {
	site    string
	metrics chan<- prometheus.Metric
}

func (m siteMetrics) sources(site *stats.SiteStatus) {
	m.counter(reloadsDesc, site.Loads, "ok")
	m.counter(reloadsDesc, site.Failures, "error")
	m.gauge(failingDesc, float64(site.FailingSources))
	if changed := site.RulesChanged(); !changed.IsZero() {
		m.gauge(ageDesc, time.Since(changed).Seconds())
	}
}

func (m siteMetrics) challenge(c *stats.ChallengeStatus) {
	m.counter(challengesDesc, c.Shown, "shown")
	m.counter(challengesDesc, c.PassedByScript, "passed_by_script")
	m.counter(challengesDesc, c.PassedByClick, "passed_by_click")
	var isEmpty float64
	if c.BudgetEmpty {
		isEmpty = 1
	}
	m.gauge(budgetDesc, isEmpty)
}

func (m siteMetrics) throttle(t *stats.ThrottleStatus) {
	m.gauge(placesDesc, float64(t.Places))
	for _, row := range t.Rows {
		m.gauge(openDesc, float64(row.Open), row.Row)
		m.gauge(waitingDesc, float64(row.Waiting), row.Row)
		m.counter(refusedDesc, uint64(row.Refused), row.Row)
	}
}

func (m siteMetrics) counter(desc *prometheus.Desc, value uint64, labels ...string) {
	m.send(desc, prometheus.CounterValue, float64(value), labels)
}

func (m siteMetrics) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	m.send(desc, prometheus.GaugeValue, value, labels)
}

func (m siteMetrics) send(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels []string) {
	metric, err := prometheus.NewConstMetric(desc, kind, value, append([]string{m.site}, labels...)...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	m.metrics <- metric
}
