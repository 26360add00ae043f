package odata

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Each frame takes the types, the container's sets and, in V4, the annotations. No name needs escaping.
const (
	frameV2 = `<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="1.0" xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx"
 xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata" xmlns:sap="http://www.sap.com/Protocols/SAPData">
<edmx:DataServices m:DataServiceVersion="2.0"><Schema Namespace="ZTABLES_SRV" xmlns="http://schemas.microsoft.com/ado/2008/09/edm">
%s<EntityContainer Name="ZTABLES_SRV_Entities" m:IsDefaultEntityContainer="true">
%s</EntityContainer>%s</Schema></edmx:DataServices></edmx:Edmx>`
	frameV4 = `<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx" xmlns="http://docs.oasis-open.org/odata/ns/edm">
<edmx:DataServices><Schema Namespace="com.sap.gateway.srvd.ztables.v0001" Alias="SAP__self">
%s<EntityContainer Name="Container">
%s</EntityContainer>%s</Schema></edmx:DataServices></edmx:Edmx>`

	// Each view takes its name, its parameter's name, that as a property, and the namespace.
	viewV2 = `<EntityType Name="%[1]sParameters" sap:semantics="parameters"><Key><PropertyRef Name="%[2]s"/></Key>%[3]s
<NavigationProperty Name="Results" Relationship="%[4]s.assoc_1" FromRole="FromRole_assoc_1" ToRole="ToRole_assoc_1"/></EntityType>
<Association Name="assoc_1"><End Type="%[4]s.%[1]sParameters" Multiplicity="1" Role="FromRole_assoc_1"/>
<End Type="%[4]s.%[1]sType" Multiplicity="*" Role="ToRole_assoc_1"/></Association>`
	viewV4 = `<EntityType Name="%[1]sParameters"><Key><PropertyRef Name="%[2]s"/></Key>%[3]s
<NavigationProperty Name="Set" Type="Collection(%[4]s.%[1]sType)" ContainsTarget="true"/></EntityType>`
)

// document collects the three parts of $metadata.
type document struct {
	Gateway
	namespace                     string
	types, container, annotations strings.Builder
}

func (g Gateway) metadata() string {
	d, frame, view := &document{Gateway: g, namespace: "ZTABLES_SRV"}, frameV2, viewV2
	if g.isV4 {
		d.namespace, frame, view = "com.sap.gateway.srvd.ztables.v0001", frameV4, viewV4
	}
	for _, set := range g.sets() {
		d.addType(set)
		d.addSet(set.name, set.name+"Type", "")
		if set.table.Name != viewTable {
			continue
		}
		set.name = viewName
		d.addType(set)
		fmt.Fprintf(&d.types, view, viewName, viewParameter, d.property(keyDate), d.namespace)
		d.addSet(viewName, viewName+"Parameters", "")
		d.annotate(viewName+"Parameters", `<Annotation Term="SAP__common.ResultContext"/>`)
		if !g.isV4 {
			d.addSet(viewName+"Results", viewName+"Type", ` sap:addressable="false"`)
		}
	}
	return fmt.Sprintf(frame, &d.types, &d.container, &d.annotations)
}

func (d *document) addSet(name, typeName, attributes string) {
	fmt.Fprintf(&d.container, `<EntitySet Name="%s" EntityType="%s.%s"%s/>`+"\n", name, d.namespace, typeName, attributes)
}

func (d *document) annotate(target, annotation string) {
	if d.isV4 {
		fmt.Fprintf(&d.annotations, `<Annotations Target="SAP__self.%s">%s</Annotations>`+"\n", target, annotation)
	}
}

func (d *document) addType(set entitySet) {
	name := set.name
	var key, properties, restricted string
	for _, p := range set.properties {
		properties += d.property(p)
		if p.Key {
			key += `<PropertyRef Name="` + p.name + `"/>`
		}
		if !p.isComparable() {
			restricted += "<PropertyPath>" + p.name + "</PropertyPath>"
		}
		switch target := name + "Type/" + p.name; {
		case p.Type == ddic.Digits:
			d.annotate(target, `<Annotation Term="SAP__common.IsDigitSequence"/>`)
		case p.isAmount():
			d.annotate(target, `<Annotation Term="SAP__measures.ISOCurrency" Path="`+externalName(p.unit)+`"/>`)
		case p.unit != "":
			d.annotate(target, `<Annotation Term="SAP__measures.Unit" Path="`+externalName(p.unit)+`"/>`)
		}
	}
	if d.queue != nil {
		properties += odpProperties
	}
	fmt.Fprintf(&d.types, `<EntityType Name="%sType"><Key>%s</Key>%s</EntityType>`+"\n", name, key, properties)
	if restricted != "" {
		d.annotate("Container/"+name, `<Annotation Term="SAP__capabilities.FilterRestrictions"><Record>`+
			`<PropertyValue Property="NonFilterableProperties"><Collection>`+restricted+`</Collection></PropertyValue></Record></Annotation>`)
	}
}

func (d *document) property(p property) string {
	kind := d.edmType(p)
	element := fmt.Sprintf(`<Property Name="%s" Type="Edm.%s"`, p.name, kind)
	if p.Key || (d.isV4 && kind != "Date" && kind != "Guid") {
		element += ` Nullable="false"`
	}
	switch {
	case p.isAmount() && d.isV4:
		element += fmt.Sprintf(` Precision="%d" Scale="variable"`, p.Length)
	case p.isAmount():
		element += fmt.Sprintf(` Precision="%d" Scale="3" sap:variable-scale="true"`, p.Length+1)
	case kind == "Decimal":
		element += fmt.Sprintf(` Precision="%d" Scale="%d"`, p.Length, p.Decimals)
	case (kind == "String" || kind == "Binary") && p.Length > 0:
		element += fmt.Sprintf(` MaxLength="%d"`, p.Length)
	}
	if d.isV4 {
		return element + "/>"
	}
	element += map[ddic.DataType]string{
		ddic.Date: ` Precision="0" sap:display-format="Date"`, ddic.Digits: ` sap:display-format="NonNegative"`,
		"CUKY": ` sap:semantics="currency-code"`, "UNIT": ` sap:semantics="unit-of-measure"`,
	}[p.Type]
	if p.unit != "" {
		element += ` sap:unit="` + externalName(p.unit) + `"`
	}
	if !p.isComparable() {
		element += ` sap:filterable="false" sap:sortable="false"`
	}
	return element + "/>"
}
