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

// Handler serves /healthz (the process lives), /readyz (it reaches Temporal, the
// ledger and the store, and is not stopping) and /metrics (for Prometheus).
func (w *Worker) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", w.env.Metrics.Handler())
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

// ready leaves SAP alone: a probe must not log on, and a system that is down is no reason to restart a worker.
func (w *Worker) ready(ctx context.Context) error {
	if w.stopping.Load() {
		return errors.New("the worker is stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if _, err := w.temporal.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
		return fmt.Errorf("the Temporal server: %w", err)
	}
	ledger, err := w.env.Ledger(ctx)
	if err != nil {
		return err
	}
	return errors.Join(ledger.Ping(ctx), w.pingStore(ctx))
}

// pingStore gives up sooner than the store does, which waits minutes for a bucket.
func (w *Worker) pingStore(ctx context.Context) error {
	answer := make(chan error, 1)
	go func() {
		_, err := w.env.Store.ID()
		answer <- err
	}()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return fmt.Errorf("store %s: %w", w.env.Store.Path(""), ctx.Err())
	}
}
