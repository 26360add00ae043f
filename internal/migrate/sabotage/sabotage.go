// Package sabotage switches one safeguard off, so that `make test-sabotage` can show that the
// fault suite and the model test are able to fail. It works only with the build tag sabotage.
package sabotage

// Safeguard is something that the product does to keep its guarantees.
type Safeguard string

// The safeguards, as the variable TEST_SABOTAGE names them.
const (
	// Settling looks for a commit that got no answer. Without it, every such commit counts as lost.
	Settling Safeguard = "settling"
	// Comparison compares the target with this plan. Without it, the target is compared with what was once sent.
	Comparison Safeguard = "comparison"
	// Search looks for an object in the target before it is sent.
	Search Safeguard = "search"
)
