package odata

import (
	"cmp"
	"slices"
	"strings"
)

// These types hold $metadata of both versions as it is written. V2 has SAP's
// attributes where V4 has annotations.

type edmx struct {
	Version string      `xml:"Version,attr"`
	Schemas []edmSchema `xml:"DataServices>Schema"`
}

type edmSchema struct {
	Namespace    string    `xml:"Namespace,attr"`
	Alias        string    `xml:"Alias,attr"`
	Types        []edmType `xml:"EntityType"`
	Associations []struct {
		Name string `xml:"Name,attr"`
		Ends []struct {
			Role         string `xml:"Role,attr"`
			Type         string `xml:"Type,attr"`
			Multiplicity string `xml:"Multiplicity,attr"`
		} `xml:"End"`
	} `xml:"Association"`
	Containers []struct {
		Name string   `xml:"Name,attr"`
		Sets []edmSet `xml:"EntitySet"`
	} `xml:"EntityContainer"`
	Annotations []struct {
		Target string      `xml:"Target,attr"`
		List   annotations `xml:"Annotation"`
	} `xml:"Annotations"`
}

type edmSet struct {
	Name        string      `xml:"Name,attr"`
	Type        string      `xml:"EntityType,attr"`
	Countable   string      `xml:"countable,attr"`
	Topable     string      `xml:"topable,attr"`
	Pageable    string      `xml:"pageable,attr"`
	Creatable   string      `xml:"creatable,attr"`
	Updatable   string      `xml:"updatable,attr"`
	Annotations annotations `xml:"Annotation"`
}

type edmType struct {
	Name      string `xml:"Name,attr"`
	Base      string `xml:"BaseType,attr"`
	Semantics string `xml:"semantics,attr"`
	Label     string `xml:"label,attr"`
	Key       []struct {
		Name string `xml:"Name,attr"`
	} `xml:"Key>PropertyRef"`
	Properties  []edmProperty   `xml:"Property"`
	Navigations []edmNavigation `xml:"NavigationProperty"`
	Annotations annotations     `xml:"Annotation"`
}

type edmNavigation struct {
	Name         string `xml:"Name,attr"`
	Type         string `xml:"Type,attr"`
	Relationship string `xml:"Relationship,attr"`
	ToRole       string `xml:"ToRole,attr"`
}

type edmProperty struct {
	Name          string      `xml:"Name,attr"`
	Type          string      `xml:"Type,attr"`
	Label         string      `xml:"label,attr"`
	QuickInfo     string      `xml:"quickinfo,attr"`
	Nullable      string      `xml:"Nullable,attr"`
	MaxLength     string      `xml:"MaxLength,attr"`
	FixedLength   string      `xml:"FixedLength,attr"`
	Precision     string      `xml:"Precision,attr"`
	Scale         string      `xml:"Scale,attr"`
	DisplayFormat string      `xml:"display-format,attr"`
	Semantics     string      `xml:"semantics,attr"`
	Unit          string      `xml:"unit,attr"`
	VariableScale string      `xml:"variable-scale,attr"`
	Filterable    string      `xml:"filterable,attr"`
	Sortable      string      `xml:"sortable,attr"`
	Creatable     string      `xml:"creatable,attr"`
	Updatable     string      `xml:"updatable,attr"`
	Annotations   annotations `xml:"Annotation"`
}

type annotation struct {
	Term          string `xml:"Term,attr"`
	Bool          string `xml:"Bool,attr"`
	Path          string `xml:"Path,attr"`
	String        string `xml:"String,attr"`
	StringElement string `xml:"String"`
	PathElement   string `xml:"Path"`
	Record        []struct {
		Property string   `xml:"Property,attr"`
		Bool     string   `xml:"Bool,attr"`
		Paths    []string `xml:"Collection>PropertyPath"`
	} `xml:"Record>PropertyValue"`
}

type annotations []annotation

// term finds an annotation by its name without the vocabulary, whose alias each service chooses.
func (list annotations) term(name string) annotation {
	if at := slices.IndexFunc(list, func(a annotation) bool { return strings.HasSuffix(a.Term, "."+name) }); at >= 0 {
		return list[at]
	}
	return annotation{}
}

func (a annotation) holds() bool { return a.Term != "" && a.Bool != "false" }

func (a annotation) path() string { return a.Path + a.PathElement }

// label returns V4's label, or else the one that V2 has in an attribute.
func (list annotations) label(attribute string) string {
	label := list.term("Label")
	return cmp.Or(label.String, label.StringElement, attribute)
}

// description prefers the quick info, which is the dictionary's description, to the label, which is cut to fit a screen.
func (p edmProperty) description() string {
	info := p.Annotations.term("QuickInfo")
	return cmp.Or(info.String, info.StringElement, p.QuickInfo, p.Annotations.label(p.Label))
}

// forbids reports whether a record of restrictions turns a capability off, or lists a property as an exception.
func (a annotation) forbids(capability, exceptions, property string) bool {
	for _, value := range a.Record {
		if (value.Property == capability && value.Bool == "false") || (value.Property == exceptions && slices.Contains(value.Paths, property)) {
			return true
		}
	}
	return false
}
