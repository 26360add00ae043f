package system

// Glossary holds what the dictionaries say of the tables and inputs that one definition names.
type Glossary struct {
	// Source and Target are by table. Either lacks the tables of a system that has no descriptions.
	Source, Target map[string]Meanings
	Inputs         map[string]Meaning
}
