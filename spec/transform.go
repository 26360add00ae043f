package spec

// Transform names a converter and its settings. Package transform lists the converters.
type Transform struct {
	Type   string          `json:"type" yaml:"type"`
	Config TransformConfig `json:"config,omitzero" yaml:"config"`
}

// TransformConfig holds the settings of all converters. Each takes only its own.
type TransformConfig struct {
	TargetLength int `json:"target_length,omitempty" yaml:"target_length"`
	MaxLength    int `json:"max_length,omitempty" yaml:"max_length"`

	SourceFormat string `json:"source_format,omitempty" yaml:"source_format"`
	TargetFormat string `json:"target_format,omitempty" yaml:"target_format"`

	Shift         *int   `json:"shift,omitempty" yaml:"shift"`
	Direction     string `json:"direction,omitempty" yaml:"direction"`
	CurrencyField string `json:"currency_field,omitempty" yaml:"currency_field"`

	// Map names a value map. Parsing replaces the name with the map itself.
	Map       *ValueMap         `json:"map,omitempty" yaml:"map"`
	Mapping   map[string]string `json:"mapping,omitempty" yaml:"mapping"`
	Table     map[string]string `json:"table,omitempty" yaml:"table"`
	From      *ValueTable       `json:"from,omitempty" yaml:"from"`
	OnMissing string            `json:"on_missing,omitempty" yaml:"on_missing"`
	Default   *string           `json:"default,omitempty" yaml:"default"`

	// ReadAs says what a cell holds. The others override the definition's Spreadsheet.
	ReadAs      string `json:"read_as,omitempty" yaml:"read_as"`
	DateOrder   string `json:"date_order,omitempty" yaml:"date_order"`
	LatestYear  int    `json:"latest_year,omitempty" yaml:"latest_year"`
	DecimalMark string `json:"decimal_mark,omitempty" yaml:"decimal_mark"`
	Exponents   string `json:"exponents,omitempty" yaml:"exponents"`
	Amounts     string `json:"amounts,omitempty" yaml:"amounts"`

	Migration string `json:"migration,omitempty" yaml:"migration"`
	Field     string `json:"field,omitempty" yaml:"field"`

	// Negative is the value of Field that makes a number negative.
	Negative string `json:"negative,omitempty" yaml:"negative"`
	Text     string `json:"text,omitempty" yaml:"text"`

	Value       *string `json:"value,omitempty" yaml:"value"`
	TargetMandt string  `json:"target_mandt,omitempty" yaml:"target_mandt"`
	SQL         string  `json:"sql,omitempty" yaml:"sql"`
}

// ValueTable is a value map that a system keeps in two columns of a table.
type ValueTable struct {
	System  string   `json:"system" yaml:"system"`
	Table   string   `json:"table" yaml:"table"`
	Key     string   `json:"key" yaml:"key"`
	Value   string   `json:"value" yaml:"value"`
	Filters []string `json:"filters,omitempty" yaml:"filters"`
}
