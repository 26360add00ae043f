package system

// Glossary holds what the dictionaries say of the tables and inputs that one definition names.
type Glossary struct {
	// Source and Target are by table. Either lacks the tables of a system that has no descriptions.
	Source, Target map[string]Meanings
	Inputs         map[string]Meaning
	// Columns has the source columns of the root and of each child, by name.
	Columns []map[string]SourceColumn
}

// SourceColumn is a column of a part's rows.
type SourceColumn struct {
	Description string
	// MadeBySQL means that it is not just a table's field of the same name.
	MadeBySQL bool
}
