package spec

import (
	"fmt"
	"strings"
)

// RejectRule rejects an object whose data the mapping cannot carry.
type RejectRule struct {
	// SQL is a condition on one source row. It may use fields that are not mapped.
	SQL     string `json:"sql" yaml:"sql"`
	Message string `json:"message" yaml:"message"`
	// Field is the source field that the reject names. Empty means the first one in SQL.
	Field string `json:"field,omitempty" yaml:"field"`
}

func normalizeRejectRules(rules []RejectRule) {
	for i := range rules {
		capitalize(&rules[i].Field)
	}
}

func (c *checker) rejectRules(path string, rules []RejectRule) {
	for i, rule := range rules {
		at := fmt.Sprintf("%s[%d]", path, i)
		c.failIf(strings.TrimSpace(rule.SQL) == "", at+".sql", "is required: write the condition that rejects an object")
		c.failIf(strings.TrimSpace(rule.Message) == "", at+".message", "is required: say why such an object cannot be loaded")
		c.optional(at+".field", rule.Field, sapName)
	}
}

func (c *checker) reversedIf(d *Definition) {
	c.dates("reversed_if", []string{d.ReversedIf})
	c.failIf(d.ReversedIf != "" && len(d.BAPI.KeyFrom)+len(d.Service.AssignedKey) == 0, "reversed_if",
		"works only where the target assigns the key (bapi.key_from or service.assigned_key). A deleted object that keeps its key cannot be created again: "+
			"remove reversed_if, and reconcile the deletion flag with an entry such as {value: \"\", target_field: LVORM}")
}
