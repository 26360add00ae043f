package template_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestASpreadsheetIsDescribedByPosition(t *testing.T) {
	for name, text := range map[string]string{
		"as it is":     german(t),
		"from Windows": "\uFEFF" + strings.ReplaceAll(german(t), "\n", "\r\n"),
		"on one line":  strings.ReplaceAll(german(t), "\n", ""),
	} {
		parsed := parse(t, "order.XML", []byte(text))
		head, item := parsed.Structures[0], parsed.Structure("S_ITEM")
		require.Equal(t, system.Schema{Table: "S_HEAD", Fields: []spec.Field{
			{Name: "ORDER", Type: spec.Char, Length: 80, Key: true}, {Name: "NOTE", Type: spec.Strg},
			{Name: "DAY", Type: spec.Dats, Length: 8}, {Name: "HOUR", Type: spec.Tims, Length: 6},
			{Name: "AMOUNT", Type: spec.Dec, Length: 23, Decimals: 4}, {Name: "BRANCHES", Type: spec.Int1, Length: 3},
		}}, head.Schema, name)
		require.Equal(t, []string{"ORDER", "DAY"}, head.MandatoryFields, name)
		require.Empty(t, head.Data.Rows, name)
		require.Equal(t, []string{"ORDER", "ITEM"}, system.Names(item.Key()), name)
		require.True(t, head.Mandatory && item.Mandatory, name)
	}
	optional := strings.ReplaceAll(german(t), `StyleID="FIELDHEADERMAND"`, `StyleID="FIELDHEADER"`)
	require.False(t, parse(t, "order.xml", []byte(optional)).Structure("S_ITEM").Mandatory)
}

func TestFillingChangesOnlyTheRowsAndTheirCount(t *testing.T) {
	head := table("S_HEAD", "ORDER NOTE DAY HOUR AMOUNT",
		system.Row{"0042", "=1+1 <b> & \"x\"\n", "20240229", "235901", "-1234567890123456789.0100"},
		system.Row{"A", "", "00000000", "000000", "0.0000"})
	filled := fill(t, parse(t, "order.xml", []byte(german(t))), head, table("S_ITEM", "ITEM ORDER", system.Row{"000010", "0042"}))

	lines := func(texts ...string) string { return "\r\n" + strings.Join(texts, "\r\n") + "\r\n" }
	require.Equal(t, strings.NewReplacer(
		`ExpandedRowCount="9"`, `ExpandedRowCount="10"`,
		"\n<Row><Cell ss:StyleID=\"s62\"/></Row>\n", lines(
			`<Row>`,
			`<Cell><Data ss:Type="String">0042</Data></Cell>`,
			`<Cell ss:Index="3"><Data ss:Type="String">=1+1 &lt;b&gt; &amp; &#34;x&#34;&#xA;</Data></Cell>`,
			`<Cell><Data ss:Type="DateTime">2024-02-29T00:00:00.000</Data></Cell>`,
			`<Cell><Data ss:Type="DateTime">1899-12-31T23:59:01.000</Data></Cell>`,
			`<Cell><Data ss:Type="Number">-1234567890123456789.0100</Data></Cell>`,
			`</Row>`, `<Row>`,
			`<Cell><Data ss:Type="String">A</Data></Cell>`,
			`<Cell ss:Index="5"><Data ss:Type="DateTime">1899-12-31T00:00:00.000</Data></Cell>`,
			`<Cell><Data ss:Type="Number">0.0000</Data></Cell>`,
			`</Row>`),
		"Auftrag*</Data></Cell></Row>\n", "Auftrag*</Data></Cell></Row>"+lines(
			`<Row>`, `<Cell><Data ss:Type="String">0042</Data></Cell>`, `<Cell><Data ss:Type="String">000010</Data></Cell>`, `</Row>`),
	).Replace(german(t)), string(filled))

	head.Rows[1][2] = ""
	require.Equal(t, head, parse(t, "order.xml", filled).Structures[0].Data)
}

func TestRowsAreReadAsASpreadsheetWould(t *testing.T) {
	edited := strings.Replace(german(t), `<Row><Cell ss:StyleID="s62"/></Row>`, `
		<!-- <Row><Cell><Data ss:Type="String">removed</Data></Cell></Row> -->
		<Row ss:Index="12"><Cell><Data ss:Type="String">A</Data><Comment><Data>ask sales</Data></Comment></Cell>
		<Cell ss:Index="4"><Data ss:Type="DateTime">2024-02-29T12:00:00.000</Data></Cell></Row>`, 1)
	require.Equal(t, table("S_HEAD", "ORDER DAY", system.Row{"A", "2024-02-29T12:00:00.000"}), parse(t, "order.xml", []byte(edited)).Structures[0].Data)
}

func TestABrokenSpreadsheetIsRefusedWithThePlace(t *testing.T) {
	for _, c := range []struct{ old, changed, message string }{
		{"</Workbook>", "", "cut off"},
		{"Worksheet", "Sheet", "the file has 0 sheets"},
		{"ü", "\xfc", "not UTF-8"},
		{`version="1.0"`, `version="1.0" encoding="windows-1252"`, "not UTF-8"},
		{"ENU;23;4;P;23;4", "Zahl", `sheet 3 (Kopf): row 6, field AMOUNT: "Zahl" is not a type`},
		{">S_HEAD<", ">Kopf<", "row 4 should name the structure"},
		{">NOTE<", ">DAY<", "two columns are named DAY"},
		{">S_HEAD<", ">S_ITEM<", "S_ITEM: the template has it twice"},
		{`<Row><Cell><Data ss:Type="String">Auftrag*</Data></Cell></Row>`, "", "sheet 4 (Positionen): the sheet lacks some of the 8 rows"},
		{`ss:Index="003"`, `ss:Index="99999999"`, `row 5: ss:Index is "99999999"`},
		{`<Cell ss:StyleID="s62"/>`, `<Cell><Data>A & B</Data></Cell>`, "row 9: the XML is damaged"},
		{`<Cell ss:StyleID="s62"/>`, `<Cell ss:Index="2"><Data>A</Data></Cell>`, "row 9: column 2 has a value, but no field"},
		{"</Workbook>", `<Worksheet ss:Name="Notizen"/></Workbook>`, "sheet 5 (Notizen): the sheet has no rows"},
	} {
		_, err := template.Parse("order.xml", []byte(strings.ReplaceAll(german(t), c.old, c.changed)))
		require.ErrorContains(t, err, c.message)
	}
}

func TestValuesThatACellCannotHold(t *testing.T) {
	parsed := parse(t, "order.xml", []byte(german(t)))
	require.ErrorContains(t, parsed.Check(spec.Field{Type: spec.Char}, "bell\a"), "control character")
	require.ErrorContains(t, parsed.Check(spec.Field{Type: spec.Tims}, "240000"), "24:00:00")
}
