package embedded

import (
	"context"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"
)

// startServices starts Temporal's four services.
func startServices(database *config.SQL, ports ports, logger serverLogger) (stop func(), err error) {
	defer recoverFatal(&err)
	running, endCalls := context.WithCancel(context.Background())
	ports.releaseServices()
	server, err := temporal.NewServer(
		temporal.WithConfig(serverConfig(database, ports)),
		temporal.WithDynamicConfigClient(settings(ports)),
		temporal.WithStaticHosts(staticHosts(ports)),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithLogger(logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithChainedFrontendGrpcInterceptors(endWith(running)),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		endCalls()
		return nil, err
	}
	return func() {
		endCalls()
		_ = server.Stop() // its services log their own failures, and the state is on disk
	}, nil
}

// endWith cancels calls when running ends. A stop would otherwise wait for
// every long poll that is open.
func endWith(running context.Context) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		return handle(ctx, request)
	}
}
