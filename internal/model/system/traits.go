package system

// Traits say how a target takes the objects of one definition. The steps go by
// these, and never by the kind of target. Whether there is a test run, its Tester says.
type Traits struct {
	Protocol
	// RowInput names the input that takes rows of the target's table, where the target has one. Fields are then paired by name.
	RowInput string
	// TakesWholeRows means that every row is stored as it is sent: the target completes and checks nothing.
	// Fields are then paired by name, and a child's rows get their parent's key from the root.
	TakesWholeRows bool
	// SendsTargetFields means that each target field is also the input that takes its value.
	SendsTargetFields bool
	// OnlyStages means that the target holds objects ready for a later load, and SAP does not have them yet.
	OnlyStages bool
	// AssignedKey lists the key fields whose values the target chooses, in alphabetical order.
	AssignedKey []string
	// LegacyReference lists the target's fields that together name the source object.
	LegacyReference []string
	// TestSample limits the test run to so many objects. Zero means all.
	TestSample int
	Advice     Advice
}

// Protocol holds the traits that decide how objects are sent, settled and counted. A plan keeps them.
type Protocol struct {
	// CommitsItself means that sending saves, and that the answer may come before the object is in the target.
	CommitsItself bool `json:"commits_itself,omitempty"`
	// TakesBatches means that a unit of work carries a batch of objects, and not just one.
	TakesBatches bool `json:"takes_batches,omitempty"`
	// Repeatable means that sending an object again changes it and creates nothing.
	Repeatable bool `json:"repeatable,omitempty"`
	// SearchesFirst means that creating and changing are different requests. Each object is searched for
	// before it is sent, and only a change is Repeatable. The target answers a change once it has saved it.
	SearchesFirst bool `json:"searches_first,omitempty"`
}

// Advice holds the target's own words, which the steps put into their messages.
type Advice struct {
	// NoTestRun says that the target has checked no object, and when its messages will show.
	NoTestRun string
	// NotRepeatable says why a changed object cannot be sent again. It follows "because".
	NotRepeatable string
	// NotSaved rejects an object that was accepted and is not in the target. Only a target that commits by itself needs it.
	NotSaved string
	// FirstCommit says why the first commit of a load may have saved nothing, and what to do.
	FirstCommit string
	// DescribeFlags is what the command describe needs after a table's name. It begins with a blank.
	DescribeFlags string
	// AssignedKeySetting and LegacyReferenceSetting name the keys of the definition behind those traits, if there are any.
	AssignedKeySetting, LegacyReferenceSetting string
}
