package rfc

import (
	"cmp"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Call is one call of a function, with its inputs and outputs. Reading a
// parameter that the function lacks is a programming error and panics.
type Call struct {
	*System
	Function *Function
	Unit     *Unit
	// Language is the logon language, as SAP's key.
	Language string
	// Update decides what happens to the work that this call commits.
	Update UpdatePlan

	// data holds one record for a scalar or a structure.
	data map[string][]ddic.Record
	sent map[string]bool
}

// NewCall returns a call whose parameters are all initial.
func (s *System) NewCall(function *Function) *Call {
	return &Call{System: s, Function: function, data: map[string][]ddic.Record{}, sent: map[string]bool{}}
}

// Receive takes a parameter from the caller.
func (c *Call) Receive(name string, records []ddic.Record) {
	c.data[name], c.sent[name] = records, true
}

// Sent reports whether the caller passed a parameter, even an empty one.
func (c *Call) Sent(name string) bool { return c.sent[name] }

// Record returns a structure, for reading or filling.
func (c *Call) Record(name string) ddic.Record {
	if len(c.data[name]) == 0 {
		c.data[name] = []ddic.Record{c.Function.Param(name).Layout.New()}
	}
	return c.data[name][0]
}

// Value returns a scalar.
func (c *Call) Value(name string) string { return c.Record(name).Values[0] }

// SetValue sets a scalar.
func (c *Call) SetValue(name, value string) { c.Record(name).Set(name, value) }

// Flag reports whether the function has this scalar and it is set.
func (c *Call) Flag(name string) bool { return c.Function.Param(name) != nil && c.Value(name) == "X" }

// Rows returns a table's rows.
func (c *Call) Rows(name string) []ddic.Record { return c.data[name] }

// Clear empties a table or resets any other parameter.
func (c *Call) Clear(name string) { delete(c.data, name) }

// Append adds an initial row to a table and returns it for filling.
func (c *Call) Append(name string) ddic.Record {
	row := c.Function.Param(name).Layout.New()
	c.data[name] = append(c.data[name], row)
	return row
}

// Message is a row of RETURN.
type Message struct {
	Type, ID, Number, Text string
	Variables              []string
	// Parameter, Row and Field locate the input at fault. Rows count from 1.
	Parameter string
	Row       int
	Field     string
}

// Report replaces what a parameter of type BAPIRET2 holds. A structure takes the first message.
func (c *Call) Report(name string, messages ...Message) {
	c.Clear(name)
	for _, m := range messages {
		row := c.Append(name).With(ddic.Row{
			"TYPE": m.Type, "ID": m.ID, "NUMBER": cmp.Or(m.Number, "0"), "MESSAGE": m.Text,
			"PARAMETER": m.Parameter, "ROW": strconv.Itoa(m.Row), "FIELD": m.Field, "SYSTEM": c.LogicalName(),
		})
		for i, variable := range m.Variables {
			row.Set("MESSAGE_V"+strconv.Itoa(i+1), variable)
		}
	}
}
