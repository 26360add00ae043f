// Package metrics counts a worker's work for Prometheus. No label holds business data.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Metrics holds the metrics of one worker.
type Metrics struct {
	registry          *prometheus.Registry
	objects, failures *prometheus.CounterVec
	calls             *prometheus.HistogramVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		objects: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sapmigrate_objects_total", Help: "Objects of the batches that this worker has finished, by outcome.",
		}, []string{"migration", "cycle", "outcome"}),
		failures: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sapmigrate_step_failures_total", Help: "Steps that have failed on this worker, by whether they are retried.",
		}, []string{"step", "retried"}),
		calls: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sapmigrate_sap_call_seconds", Help: "How long calls to SAP have taken.", Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}, []string{"system", "function"}),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// CountObjects counts a finished batch.
func (m *Metrics) CountObjects(def spec.Definition, tally spec.Tally) {
	for outcome, count := range map[string]int{"loaded": tally.Succeeded, "rejected": tally.Failed, "in_doubt": tally.InDoubt, "skipped": tally.Skipped} {
		m.objects.WithLabelValues(def.Name, def.Cycle, outcome).Add(float64(count))
	}
}

// CountFailure counts a step that has failed.
func (m *Metrics) CountFailure(step string, final bool) {
	m.failures.WithLabelValues(step, strconv.FormatBool(!final)).Inc()
}

// WatchSystem reports a system's sessions in use, and returns the function that records each of its calls. Call it once for each name.
func (m *Metrics) WatchSystem(name string, inUse func() int) func(function string, took time.Duration) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "sapmigrate_sap_sessions_in_use", Help: "Sessions that this worker is using or waiting for.", ConstLabels: prometheus.Labels{"system": name},
	}, func() float64 { return float64(inUse()) })
	return func(function string, took time.Duration) {
		m.calls.WithLabelValues(name, function).Observe(took.Seconds())
	}
}
