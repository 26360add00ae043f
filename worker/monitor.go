package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.temporal.io/sdk/client"
)

const readyTimeout = 5 * time.Second

// Handler serves /healthz (the process is running), /readyz (it reaches Temporal, the
// ledger and the store, and is not stopping) and /metrics (for Prometheus).
func (w *Worker) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", w.activities.MetricsHandler())
	mux.HandleFunc("GET /healthz", func(out http.ResponseWriter, _ *http.Request) { fmt.Fprintln(out, "ok") })
	mux.HandleFunc("GET /readyz", func(out http.ResponseWriter, request *http.Request) {
		if err := w.ready(request.Context()); err != nil {
			http.Error(out, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(out, "ok")
	})
	return mux
}

func (w *Worker) ready(ctx context.Context) error {
	if w.stopping.Load() {
		return errors.New("the worker is stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if _, err := w.temporal.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
		return fmt.Errorf("the Temporal server cannot be reached: %w", err)
	}
	return w.activities.Ready(ctx)
}
