package spec

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Service holds the settings for the OData service that loads.
type Service struct {
	// AssignedKey lists the key properties whose values the target chooses.
	AssignedKey []string `json:"assigned_key,omitempty" yaml:"assigned_key"`
	// LegacyReference lists the mapped properties that together identify the source object.
	LegacyReference []string `json:"legacy_reference,omitempty" yaml:"legacy_reference"`
	// Repeatable lets a run change an object that the target has. Any other object is created.
	Repeatable bool `json:"repeatable,omitempty" yaml:"repeatable"`
	// LockMessages adds messages, as "CLASS NUMBER", that mean "try again later".
	LockMessages []string `json:"lock_messages,omitempty" yaml:"lock_messages"`
}

// OtherKey is a further source key of an object, such as the supplier's number of a partner that is also a customer.
type OtherKey struct {
	// SourceField holds the key. An object in which it is blank has no such key.
	SourceField string `json:"source_field" yaml:"source_field"`
	// TargetField is the field of the root's target table that xref returns for this key. Empty means the target key.
	TargetField string `json:"target_field,omitempty" yaml:"target_field"`
}

// ParentPrefix begins a target field that belongs to the row above a child's row, as in ../SalesOrderItem.
const ParentPrefix = "../"

var (
	serviceName    = nameRule{regexp.MustCompile(`^/?\w[\w;=-]*([./][\w;=-]+)*/?$`), "a name such as API_BUSINESS_PARTNER, or the service's path such as /sap/opu/odata4/sap/name/srvd/sap/name/0001"}
	propertyName   = nameRule{regexp.MustCompile(`^\w{1,128}$`), "letters, digits and _"}
	nestedName     = nameRule{regexp.MustCompile(`^(\.\./)*\w{1,128}$`), "letters, digits and _, with ../ in front for a property of the row above"}
	navigationPath = nameRule{regexp.MustCompile(`^\w{1,128}(/\w{1,128})*$`), "navigation properties with / between them"}
)

// targetName is the rule for the names of the target's tables and fields.
func (d *Definition) targetName() nameRule {
	if d.ServiceForm() {
		return propertyName
	}
	return sapName
}

func (c *checker) service(d *Definition) {
	const noFunction = "cannot be used with target_service: remove it"
	c.optional("target_service", d.TargetService, serviceName)
	c.failIf(d.TargetBAPI != "", "target_bapi", noFunction)
	c.failIf(d.TargetObject != "", "target_object", noFunction)
	c.failIf(d.TableForm(), "bapi_table_param", noFunction)
	c.failIf(len(d.BAPIImportTemplate) > 0, "bapi_import_template", noFunction+", and give a fixed value as an entry with value and target_field")
	c.failIf(!reflect.ValueOf(d.BAPI).IsZero(), "bapi", "cannot be used with target_service: put assigned_key, legacy_reference and repeatable under service")
	c.failIf(d.Replace, "replace", "works only with target_object: for a service, set service.repeatable instead")
	c.each("service.assigned_key", d.Service.AssignedKey, propertyName)
	c.each("service.legacy_reference", d.Service.LegacyReference, propertyName)
	c.each("service.lock_messages", d.Service.LockMessages, messageID)
	c.failIf(d.Service.Repeatable && len(d.Service.AssignedKey) > 0 && len(d.Service.LegacyReference) == 0, "service.repeatable",
		"needs legacy_reference where the target assigns the key, because a number alone may belong to another object after a refresh")
	c.failIf(len(d.FieldMapping) == 0, "field_mapping", "nothing would be sent: add entries with a target_field")
	c.properties("field_mapping", d.FieldMapping, propertyName)
	for i, child := range d.Children {
		at := fmt.Sprintf("children[%d]", i)
		const byNavigation = "cannot be used with target_service: navigation says where the rows are"
		c.required(at+".navigation", child.Navigation, navigationPath)
		c.failIf(child.TargetTable != "", at+".target_table", byNavigation)
		c.failIf(len(child.TargetJoin) > 0, at+".target_join", byNavigation)
		c.failIf(child.TargetVia != nil, at+".target_via", byNavigation)
		c.failIf(child.CallPerRow, at+".call_per_row", noFunction)
		c.each(at+".match_on", child.MatchOn, nestedName)
		c.each(at+".unique_by", child.UniqueBy, nestedName)
		c.properties(at+".field_mapping", child.FieldMapping, nestedName)
		c.failIf(child.Navigation != "" && d.childAt(child.Navigation) < i, at+".navigation",
			"%s is filled twice: fill it from one child only, and combine the rows with UNION ALL in sql", child.Navigation)
		if cut := strings.LastIndex(child.Navigation, "/"); cut > 0 {
			above := d.childAt(child.Navigation[:cut])
			c.failIf(above >= 0 && len(d.Children[above].UniqueBy) > 0, at+".navigation", "leads below a child with unique_by, whose rows may be combined: remove that key")
			c.failIf(above < 0 || above > i, at+".navigation", "needs a child with the navigation %s above it, whose rows these rows belong to", child.Navigation[:cut])
		}
	}
}

func (d *Definition) childAt(navigation string) int {
	return slices.IndexFunc(d.Children, func(child Child) bool { return strings.EqualFold(child.Navigation, navigation) })
}

func (c *checker) properties(path string, entries []FieldMapping, rule nameRule) {
	for i, entry := range entries {
		at := fmt.Sprintf("%s[%d]", path, i)
		c.required(at+".target_field", entry.TargetField, rule)
		c.failIf(entry.BAPIField != "", at+".bapi_field", "cannot be used with target_service: target_field names the property that is sent and read back")
	}
}

// noService refuses the keys of the service form in another form.
func (c *checker) noService(d *Definition) {
	const needsService = "works only with target_service: remove it"
	c.failIf(!reflect.ValueOf(d.Service).IsZero(), "service", needsService)
	for i, child := range d.Children {
		at := fmt.Sprintf("children[%d]", i)
		c.failIf(child.Navigation != "", at+".navigation", needsService)
		c.failIf(len(child.UniqueBy) > 0, at+".unique_by", needsService)
		c.each(at+".match_on", child.MatchOn, sapName)
	}
}

func (c *checker) otherKeys(d *Definition) {
	for i, key := range d.OtherKeys {
		at := fmt.Sprintf("other_keys[%d]", i)
		c.required(at+".source_field", key.SourceField, sapName)
		c.optional(at+".target_field", key.TargetField, d.targetName())
		c.failIf(slices.Contains(d.Mask, key.SourceField), at+".source_field", "%s is a key, and messages name objects by their keys: remove it from mask", key.SourceField)
	}
}
