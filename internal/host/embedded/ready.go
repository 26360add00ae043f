package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.uber.org/zap"

	"github.com/sapmigrate/sapmigrate/internal/host/logs"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
)

// awaitNamespace asks for a workflow that does not exist. "Not found" shows that
// the frontend knows the namespace and that the history shard is loaded.
func awaitNamespace(ctx context.Context, address string) error {
	temporal, err := client.NewLazyClient(client.Options{HostPort: address, Logger: logs.Temporal(zap.NewNop())})
	if err != nil {
		return err
	}
	defer temporal.Close()
	return await(ctx, address, func(ctx context.Context) error {
		_, err := temporal.DescribeWorkflowExecution(ctx, "sapmigrate readiness probe", "")
		if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
			return nil
		}
		return err
	})
}

func awaitListener(ctx context.Context, address string) error {
	return await(ctx, address, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
}

func await(ctx context.Context, address string, probe func(context.Context) error) error {
	const timeout, pause = time.Minute, 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := probe(ctx)
		if err == nil {
			return nil
		}
		if wait.For(ctx, pause) != nil {
			return fmt.Errorf("the server at %s did not become ready: %w. Its last answer was: %w", address, ctx.Err(), err)
		}
	}
}
