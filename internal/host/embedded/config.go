package embedded

import (
	"fmt"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
)

// clusterName is stored with every workflow, so it cannot change.
const clusterName = "active"

func serverConfig(database *config.SQL, ports ports) *config.Config {
	const store = "sqlite"
	return &config.Config{
		Global: config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
		Persistence: config.Persistence{
			DefaultStore:     store,
			VisibilityStore:  store,
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{store: {SQL: database}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{clusterName: {
				Enabled:                true,
				InitialFailoverVersion: 1,
				RPCAddress:             ports.frontend.address(),
				HTTPAddress:            ports.http.address(),
			}},
		},
		Services: map[string]config.Service{
			string(primitives.FrontendService): {RPC: config.RPC{BindOnIP: loopback, GRPCPort: ports.frontend.number, HTTPPort: ports.http.number}},
			string(primitives.HistoryService):  {RPC: config.RPC{BindOnIP: loopback, GRPCPort: ports.history.number}},
			string(primitives.MatchingService): {RPC: config.RPC{BindOnIP: loopback, GRPCPort: ports.matching.number}},
			string(primitives.WorkerService):   {RPC: config.RPC{BindOnIP: loopback, GRPCPort: ports.worker.number}},
		},
		PublicClient: config.PublicClient{HostPort: ports.frontend.address()},
	}
}

// staticHosts replaces membership by gossip, which after a crash would first
// try the dead process's addresses that it finds in the database.
func staticHosts(ports ports) map[primitives.ServiceName]static.Hosts {
	return map[primitives.ServiceName]static.Hosts{
		primitives.FrontendService: static.SingleLocalHost(ports.frontend.address()),
		primitives.HistoryService:  static.SingleLocalHost(ports.history.address()),
		primitives.MatchingService: static.SingleLocalHost(ports.matching.address()),
		primitives.WorkerService:   static.SingleLocalHost(ports.worker.address()),
	}
}

func settings(ports ports) dynamicconfig.StaticClient {
	const (
		perSecond  = 1000
		checkpoint = 2 * time.Second
	)
	return dynamicconfig.StaticClient{
		dynamicconfig.EnableServerVersionCheck.Key(): false,
		// A web page must not reach the API through its own host name, by pointing that name at the loopback address.
		dynamicconfig.FrontendHTTPAllowedHosts.Key(): []string{ports.http.address(), fmt.Sprintf("localhost:%d", ports.http.number)},

		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,

		// Commands poll, and the default allows ten lists a second.
		dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): perSecond,
		// With one shard, the default of twenty reads a second would put 50 ms between all steps.
		dynamicconfig.TransferProcessorMaxPollRPS.Key(): perSecond,

		// Each start goes through the tasks since the last checkpoint again, and
		// most commands end before the default of 30 seconds has passed.
		dynamicconfig.TransferProcessorUpdateAckInterval.Key():   checkpoint,
		dynamicconfig.TimerProcessorUpdateAckInterval.Key():      checkpoint,
		dynamicconfig.VisibilityProcessorUpdateAckInterval.Key(): checkpoint,

		// These scanners clean up large clusters. Here they would only slow the start.
		dynamicconfig.TaskQueueScannerEnabled.Key(): false,
		dynamicconfig.HistoryScannerEnabled.Key():   false,
	}
}
