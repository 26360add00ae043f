package spec

import "time"

// FindingKind says what a reconciliation has found wrong.
type FindingKind string

// The kinds of finding. All but the last two are about one object of the migration.
const (
	FindingMissing    FindingKind = "missing"
	FindingDifferent  FindingKind = "different"
	FindingDuplicated FindingKind = "duplicated"
	FindingStale      FindingKind = "stale"
	FindingOrphaned   FindingKind = "orphaned"
	FindingControl    FindingKind = "control"
	// FindingReference is about an object of another migration, to which loaded objects refer and which the target has lost.
	FindingReference FindingKind = "reference"
)

// StaleCause says why a plan has other values for an object than were loaded.
type StaleCause string

// The causes.
const (
	SourceChanged  StaleCause = "source"
	MappingChanged StaleCause = "mapping"
	// SourceOrMappingChanged means that the two cannot be told apart, as when both have changed.
	SourceOrMappingChanged StaleCause = "source_or_mapping"
)

// Finding is one reason why a reconciliation does not match, unless a person has accepted it.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Key is the object's key in the source. For a control it names the control, the group and the measure.
	Key       string     `json:"key"`
	TargetKey string     `json:"target_key,omitempty"`
	Cause     StaleCause `json:"cause,omitempty"`
	// SinceProof means that an earlier reconciliation has matched with this object, and the target has changed since.
	SinceProof bool `json:"since_proof,omitempty"`
	// OtherSlice means that other filters select the object, and that the finding is that of an earlier reconciliation.
	OtherSlice bool `json:"other_slice,omitempty"`
	// Differences holds the first few.
	Differences []Difference `json:"differences,omitempty"`
	// Fingerprint changes when either side's value does. An acceptance holds for one fingerprint.
	Fingerprint string `json:"fingerprint"`
	Accepted    bool   `json:"accepted,omitempty"`
}

// Action is what a person has done about some findings or objects.
type Action string

// The actions, named as their commands.
const (
	ActionAccept  Action = "accept"
	ActionRelease Action = "release"
	ActionAdopt   Action = "adopt"
	// ActionUndo is the release with which an undo ends. It is by the person who has approved the undo.
	ActionUndo Action = "undo"
)

// Resolution is the record of one action.
type Resolution struct {
	Action Action    `json:"action"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// Verified is nil if By is only a claim.
	Verified *Person `json:"verified,omitempty"`
	// Findings holds what was accepted. Of a released or adopted object, only Key and TargetKey are set.
	Findings []Finding `json:"findings"`
}
