package alike_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/alike"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

const partnerColumns = "KUNNR NAME1 NAME2 STRAS PSTLZ STCEG"

func open(t testing.TB) *duck.Engine {
	e, err := duck.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	require.NoError(t, e.KeepOnDisk(t.Context()))
	require.NoError(t, e.SpareMemory(t.Context(), 1))
	require.NoError(t, e.Confine(t.Context()))
	return e
}

// part makes a table from a query. Its first column is the key, and numbers the objects.
func part(t testing.TB, e *duck.Engine, table, columns, query string) alike.Part {
	names := strings.Fields(columns)
	require.NoError(t, e.Exec(t.Context(), fmt.Sprintf("CREATE TABLE %s AS SELECT *, %s::BIGINT AS number FROM (%s) given(%s)", table, names[0], query, strings.Join(names, ", "))))
	made := alike.Part{Rows: table}
	for _, name := range names {
		made.Fields = append(made.Fields, spec.Field{Name: name, Type: spec.Char})
	}
	return made
}

func values(rows ...string) string {
	return "VALUES " + duck.List(rows, ", ", func(row string) string { return "(" + duck.List(strings.Split(row, "|"), ", ", duck.Text) + ")" })
}

func find(t testing.TB, e *duck.Engine, mask []string, parts ...alike.Part) profile.Duplicates {
	result, err := alike.Find(t.Context(), e, alike.Objects{Parts: parts, Number: "number", Key: []string{parts[0].Fields[0].Name}, Mask: mask}, 100)
	require.NoError(t, err)
	return result
}

func summary(result profile.Duplicates) (groups []string) {
	for _, group := range result.Groups {
		groups = append(groups, duck.List(group.Members, " ", func(m profile.Member) string { return string(m.Key) })+": "+group.Reason)
	}
	return groups
}

func TestAFileMayHaveAnyColumnsAndLongNames(t *testing.T) {
	e, name := open(t), strings.Repeat("pumpe ", 6000)
	result := find(t, e, nil, part(t, e, "file", "ID NAME STCEG ADDRESS REASON LEADER NUMBERS OBJECT", values("1|"+name+"|DE811907980|||||", "2|"+name+"|DE811907980|||||")))
	require.Equal(t, []string{"1 2: same STCEG and similar name"}, summary(result))
	require.Less(t, len(result.Groups[0].Members[0].Name), 1000, "it must fit a cell")
}

func TestPartnersAreAlikeOnlyWithTwoPiecesOfEvidence(t *testing.T) {
	e := open(t)
	result := find(t, e, nil, part(t, e, "kna1", partnerColumns, values(
		"1|Müller & Söhne||Hauptstraße 1|80331|DE811907980", "2|Mueller und Soehne|GmbH|Postweg 7|80333|de 811 907 980",
		"3|Bäckerei Weiß||Lange Straße 5|10115|", "4|BAECKEREI WEISS e.K.||Lange Str. 5|10115|DE129273398",
		// A chain: 5 and 7 share nothing.
		"5|Société Générale d'Acier||1 rue A|75001|FR40303265045", "6|Societe Generale dAcier SA||2 rue B|75002|FR40303265045", "7|Société Générale d'Acier||2 Rue B|75002|",
		"8|Alpha Werke||Ring 1|50667|DE136695976", "9|Omega Handel||Ring 1|50667|DE136695976",
		// Companies of one tax group, namesakes, neighbours, numbered branches, and two legal entities.
		"10|Nordlicht Energie||Kai 1|20095|DE254803317", "11|Hansa Logistik||Kai 9|20097|DE254803317",
		"12|Hans Schmidt||Weg 1|01067|", "13|Hans Schmidt||Allee 2|04109|", "14|Eva Braun||Allee 2|04109|",
		"15|Markt Filiale 12||A 1|11111|DE301245877", "16|Markt Filiale 13||B 2|22222|DE301245877",
		"17|Berger GmbH||Hof 3|70173|DE147852963", "18|Berger AG||Hof 3|70173|DE963258741",
		// Placeholders, and names that are only a legal form.
		"19|Meier Bau||C 1|33333|DE999999999", "20|Meyer Bau||D 1|44444|DE999999999", "21|Meier Bau||E 1|55555|unknown", "22|Meier Bau||F 1|66666|unknown",
		"23|GmbH||G 1|77777|", "24|AG||G 1|77777|", "25|Ohne Adresse||||", "26|Ohne Adresse||||",
		"27|山田商事株式会社||銀座1-2|1040061|", "28|山田商事株式会社||銀座 1-2|104-0061|", "29|田中物産株式会社||銀座1-2|1040061|",
	)))
	require.Equal(t, []string{
		"1 2: same STCEG and similar name, but another address", "3 4: same name and address",
		"5 6 7: same STCEG and similar name, but another address; same name and address", "8 9: same STCEG and address", "27 28: same name and address",
	}, summary(result))
	require.Equal(t, profile.Member{Key: "2", Name: "Mueller und Soehne GmbH", Address: "Postweg 7 80333", Identifiers: "STCEG de 811 907 980"}, result.Groups[0].Members[1])
	require.Equal(t, []int{5, 11}, []int{result.Count, result.Objects})
}

func TestAValueThatManyShareIsNoEvidence(t *testing.T) {
	e := open(t)
	root := part(t, e, "kna1", partnerColumns, "SELECT i::VARCHAR, 'Barverkauf', '', 'Weg ' || i, '10115', 'DE811907980' FROM range(300) r(i)")
	result := find(t, e, nil, root)
	require.Empty(t, result.Groups)
	require.Equal(t, []profile.Placeholder{{Field: "STCEG", Value: "DE811907980", Objects: 300}}, result.Ignored)
	require.Equal(t, "***", find(t, e, []string{"STCEG"}, root).Ignored[0].Value)
}

func TestMaskedValuesAreComparedAndNotShown(t *testing.T) {
	e := open(t)
	result := find(t, e, []string{"NAME1", "STRAS", "IBAN"},
		part(t, e, "lfa1", "LIFNR NAME1 STRAS ORT01", values("1|Hans Müller|Weg 1|Bonn", "2|Mueller, Hans|Weg 1|Bonn")),
		part(t, e, "banks", "LIFNR IBAN", values("1|DE89370400440532013000", "1|DE02120300000000202051", "2|DE89 3704 0044 0532 0130 00")))
	require.Equal(t, []profile.Duplicate{{Reason: "same IBAN and similar name", Members: []profile.Member{
		{Key: "1", Name: "***", Address: "***", Identifiers: "IBAN ***"}, {Key: "2", Name: "***", Address: "***", Identifiers: "IBAN ***"},
	}}}, result.Groups)
}

func TestMaterialsAreComparedByTheirTexts(t *testing.T) {
	e := open(t)
	result := find(t, e, nil,
		part(t, e, "mara", "MATNR EAN11", values("1|", "2|", "3|", "4|", "5|4006381333931", "6|4006381333948")),
		part(t, e, "makt", "MATNR SPRAS MAKTX", values("1|D|Schraube M8x40", "1|E|Schraube M8x40", "2|D|SCHRAUBE M 8 x 40", "3|D|Rohr 1,5 m", "4|D|Rohr 15 m", "5|D|Stift", "6|D|Stift")))
	require.Equal(t, []string{"1 2: same MAKTX"}, summary(result))
}

func TestDocumentsAreNotCompared(t *testing.T) {
	e := open(t)
	require.Zero(t, find(t, e, nil,
		part(t, e, "vbak", "VBELN STCEG", values("1|DE811907980", "2|DE811907980")),
		part(t, e, "items", "VBELN MAKTX EAN11", values("1|Stift|4006381333931", "2|Stift|4006381333931"))))
}

// BenchmarkFind compares a million partners, of which one in a hundred has a duplicate and one in ten a placeholder.
func BenchmarkFind(b *testing.B) {
	e := open(b)
	root := part(b, e, "kna1", partnerColumns, `SELECT i::VARCHAR, if(i = j, 'Müller & Söhne ', 'Mueller und Soehne ') || j, 'GmbH', 'Hauptstraße ' || j % 997, (10000 + j % 80021)::VARCHAR,
		if(j % 10 = 5, 'DE000000000', 'DE' || (700000001 + j * 7)) FROM (SELECT i, if(i % 100 = 1, i - 1, i) AS j FROM range(1000000) r(i))`)
	for b.Loop() {
		require.Equal(b, 10_000, find(b, e, nil, root).Count)
	}
}
