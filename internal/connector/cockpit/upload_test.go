package cockpit_test

import (
	"archive/zip"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// uploads is a landscape whose system "upload" is a folder with the practice template.
type uploads struct {
	*harness.Landscape
	dir string
}

func newUploads(t *testing.T, customers int, settings map[string]string) uploads {
	u := uploads{harness.New(t, customers), t.TempDir()}
	require.NoError(t, os.CopyFS(u.dir, os.DirFS("../../../examples/samples/customer")))
	// The definition rejects a customer that is also a supplier.
	u.Update(u.ECC, "KNA1", sim.Row{}, sim.Row{"LIFNR": ""})
	u.AddFolder("upload", u.dir)
	u.Set(settings)
	return u
}

func (u uploads) written() []string {
	files, err := filepath.Glob(filepath.Join(u.dir, "CUSTOMER-*"))
	require.NoError(u.T, err)
	return files
}

func (u uploads) edit(name string, change func(string) string) {
	content, err := os.ReadFile(filepath.Join(u.dir, name))
	require.NoError(u.T, err)
	require.NotEqual(u.T, string(content), change(string(content)))
	require.NoError(u.T, os.WriteFile(filepath.Join(u.dir, name), []byte(change(string(content))), 0o600))
}

// sheetsOf reads a spreadsheet's rows by structure, with a strict parser and none of the product's code.
func sheetsOf(t testing.TB, path string) map[string][]sim.Row {
	var workbook struct {
		Tables []struct {
			Count int `xml:"ExpandedRowCount,attr"`
			Rows  []struct {
				Cells []struct {
					Index int    `xml:"Index,attr"`
					Data  string `xml:"Data"`
				} `xml:"Cell"`
			} `xml:"Row"`
		} `xml:"Worksheet>Table"`
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(content, &workbook))
	sheets := map[string][]sim.Row{}
	for _, table := range workbook.Tables[2:] {
		require.Len(t, table.Rows, table.Count)
		structure, names := table.Rows[3].Cells[0].Data, table.Rows[4].Cells
		for _, row := range table.Rows[8:] {
			named, column := sim.Row{}, 0
			for _, cell := range row.Cells {
				column = max(column+1, cell.Index)
				named[names[column-1].Data] = cell.Data
			}
			sheets[structure] = append(sheets[structure], named)
		}
	}
	return sheets
}

// requireEachCustomerOnce requires that the files hold what the source has, and that each child is in the file of its root.
func (u uploads) requireEachCustomerOnce() map[string][]sim.Row {
	all := map[string][]sim.Row{}
	for _, file := range u.written() {
		sheets := sheetsOf(u.T, file)
		for structure, rows := range sheets {
			require.Subset(u.T, harness.Values(sheets["S_CUST_GEN"], "KUNNR"), harness.Values(rows, "KUNNR"))
			all[structure] = append(all[structure], rows...)
		}
	}
	require.ElementsMatch(u.T, harness.Values(u.ECC.Rows("KNA1"), "KUNNR", "NAME1", "STRAS"), harness.Values(all["S_CUST_GEN"], "KUNNR", "NAMORG1", "STREET"))
	company, sales := []string{"KUNNR", "BUKRS", "AKONT", "ZUAWA"}, []string{"KUNNR", "VKORG", "VTWEG", "SPART", "AWAHR", "INCO2"}
	require.ElementsMatch(u.T, harness.Values(u.ECC.Rows("KNB1"), company...), harness.Values(all["S_CUST_COMPANY"], company...))
	require.ElementsMatch(u.T, harness.Values(u.ECC.Rows("KNVV"), sales...), harness.Values(all["S_CUST_SALES_DATA"], sales...))
	return all
}

// requireRealAmounts knows that company codes 3000 and 5000 keep yen and forints, and 4000 dinars.
func (u uploads) requireRealAmounts(written []sim.Row) {
	factors := map[string]string{"1000": "1", "2000": "1", "3000": "100", "4000": "0.1", "5000": "100"}
	for code, factor := range factors {
		expected, _ := new(big.Rat).SetString(factor)
		expected.Mul(expected, harness.Sum(harness.Where(u.ECC.Rows("KNB1"), sim.Row{"BUKRS": code}), "VLIBB"))
		require.Positive(u.T, expected.Sign(), code)
		require.Equal(u.T, expected.FloatString(4), harness.Sum(harness.Where(written, sim.Row{"BUKRS": code}), "VLIBB").FloatString(4), code)
	}
}

func TestCustomersFillTheTemplate(t *testing.T) {
	u := newUploads(t, 12, nil)
	u.Update(u.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"NAME1": `=SUM(A1) <b> & "c"`, "SPRAS": ""})
	def := u.Example("customer")
	require.Empty(t, u.Findings(def, spec.SeverityWarning))
	r := u.DryRun(def)
	require.Equal(t, 12, r.Preview.TestRun.Tested)
	require.Empty(t, u.written())
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 12})
	require.Len(t, u.written(), 1)
	all := u.requireEachCustomerOnce()
	u.requireRealAmounts(all["S_CUST_COMPANY"])
	require.Equal(t, "EN", u.Only(all["S_CUST_GEN"], sim.Row{"KUNNR": harness.SecondCustomer})["LANGU_CORR"])

	harness.RequireMatch(t, u.Migrate(def), spec.Counts{Skipped: 12})
	def.Name = "renamed"
	require.Equal(t, "already_in_target", harness.Causes(u.DryRun(def).Preview.Rejects)[harness.FirstCustomer])

	u.Put(u.ECC, "KNA1", sim.Row{"KUNNR": "NEW", "NAME1": "New", "STRAS": "Lane", "LAND1": "DE", "KTOKD": "0001"})
	harness.RequireMatch(t, u.Migrate(u.Example("customer")), spec.Counts{Loaded: 1, Skipped: 12})
	require.Len(t, u.written(), 2)
	u.requireEachCustomerOnce()
}

func TestACustomerThatIsAlsoASupplierIsRejected(t *testing.T) {
	u := newUploads(t, 2, nil)
	u.Update(u.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"LIFNR": "0000300001"})
	require.Equal(t, map[string]string{harness.FirstCustomer: "reject_if"}, harness.Causes(u.DryRun(u.Example("customer")).Preview.Rejects))
}

func TestCustomersFillCSVTemplates(t *testing.T) {
	u := newUploads(t, 12, nil)
	require.NoError(t, os.Remove(filepath.Join(u.dir, "CUSTOMER.xml")))
	out, err := os.Create(filepath.Join(u.dir, "Customer.zip"))
	require.NoError(t, err)
	templates := zip.NewWriter(out)
	for name, header := range map[string]string{
		"S_CUST_GEN#FreeText_Mandatory.csv": "KUNNR(k/*),BU_GROUP(*),NAMORG1,NAMORG2,STREET,POST_CODE1,CITY1,COUNTRY(*),REGION,LANGU_CORR,TELNR_LONG",
		"S_CUST_COMPANY#FreeText.csv":       "KUNNR(k/*),BUKRS(k/*),AKONT(*),VLIBB,VERDT",
		"S_CUST_SALES_DATA#FreeText.csv":    "KUNNR(k/*),VKORG(k/*),VTWEG(k/*),SPART(k/*),WAERS",
	} {
		file, err := templates.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(file, header)
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(templates.Close(), out.Close()))
	harness.RequireMatch(t, u.Migrate(u.Example("customer")), spec.Counts{Loaded: 12})

	written, err := zip.OpenReader(filepath.Join(u.dir, "CUSTOMER-0001.zip"))
	require.NoError(t, err)
	defer written.Close()
	file, err := written.Open("S_CUST_COMPANY#FreeText.csv")
	require.NoError(t, err)
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	var companies []sim.Row
	for _, record := range records[1:] {
		companies = append(companies, sim.Row{"BUKRS": record[1], "VLIBB": record[3]})
		require.Regexp(t, `^(\d{4}-\d\d-\d\d)?$`, record[4])
	}
	u.requireRealAmounts(companies)
}

func TestFilesStayBelowTheUploadLimit(t *testing.T) {
	const limit = 30_000
	u := newUploads(t, 40, map[string]string{"SAPMIGRATE_UPLOAD_UPLOAD_LIMIT": "30000"})
	harness.RequireMatch(t, u.Migrate(u.Example("customer")), spec.Counts{Loaded: 40})
	require.Greater(t, len(u.written()), 2)
	for _, file := range u.written() {
		info, err := os.Stat(file)
		require.NoError(t, err)
		require.LessOrEqual(t, info.Size(), int64(limit))
	}
	u.requireEachCustomerOnce()

	for _, code := range []string{"1000", "2000", "3000", "4000", "5000"} {
		for _, channel := range []string{"10", "20"} {
			for _, division := range strings.Fields("01 02 03 04 05 06 07") {
				u.Put(u.ECC, "KNVV", sim.Row{"KUNNR": "LARGE", "VKORG": code, "VTWEG": channel, "SPART": division, "WAERS": "EUR"})
			}
		}
	}
	u.Put(u.ECC, "KNA1", sim.Row{"KUNNR": "LARGE", "NAME1": "Large", "LAND1": "DE", "KTOKD": "0001"})
	require.Equal(t, map[string]string{"LARGE": "over_upload_limit"}, harness.Causes(u.DryRun(u.Example("customer")).Preview.Rejects))
}

func TestTheTemplatesRulesRejectInTheDryRun(t *testing.T) {
	u := newUploads(t, 6, nil)
	u.edit("CUSTOMER.xml", strings.NewReplacer(
		`"FIELDHEADER"><Data ss:Type="String">Sales`, `"FIELDHEADERMAND"><Data ss:Type="String">Sales`, "ETE;20;0;C;20;0", "ETE;5;0;C;5;0").Replace)
	u.Update(u.ECC, "KNB1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"AKONT": ""})
	u.Update(u.ECC, "KNA1", sim.Row{"KUNNR": harness.SecondCustomer}, sim.Row{"SORTL": "TOOLONG"})
	for _, customer := range []string{"0000100003", "0000100006"} {
		_, err := u.ECC.Delete("KNVV", sim.Row{"KUNNR": customer})
		require.NoError(t, err)
	}
	r := u.DryRun(u.Example("customer"))
	require.Equal(t, map[string]string{
		harness.FirstCustomer: "mandatory_field", harness.SecondCustomer: "too_long", "0000100003": "mandatory_structure", "0000100006": "mandatory_structure",
	}, harness.Causes(r.Preview.Rejects))
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 2, Rejected: 4})
	require.Len(t, u.written(), 1)
}

func TestADefinitionThatWouldWriteWrongFilesIsBlocked(t *testing.T) {
	u := newUploads(t, 1, nil)
	for message, change := range map[string]func(*spec.Definition){
		"S_CUST_GEN-BU_GROUP is mandatory, but not mapped": func(d *spec.Definition) { d.FieldMapping = d.FieldMapping[1:] },
		"replace cannot be used with system upload":        func(d *spec.Definition) { d.Replace = true },
		"add the transform currency_amount":                func(d *spec.Definition) { d.Children[0].FieldMapping = nil },
		"has no template for SUPPLIER":                     func(d *spec.Definition) { d.TargetObject = "SUPPLIER" },
		"the template has no structure S_BANK":             func(d *spec.Definition) { d.Children[1].TargetTable = "S_BANK" },
	} {
		def := u.Example("customer")
		change(&def)
		require.Contains(t, u.Findings(def, spec.SeverityError), message)
	}
}

func TestAnEditedFileIsNoMatch(t *testing.T) {
	u := newUploads(t, 6, nil)
	def := u.Example("customer")
	def.BatchSize = 2
	r := u.DryRun(def)
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 6})

	u.edit("CUSTOMER-0001.xml", strings.NewReplacer("45402", "45403").Replace)
	require.Equal(t, 1, r.Reconcile().Reconciliation.Different.Count)
	require.NoError(t, os.Remove(filepath.Join(u.dir, "CUSTOMER-0002.xml")))
	require.Equal(t, 2, r.Reconcile().Reconciliation.Missing.Count)
	require.NoError(t, os.Link(filepath.Join(u.dir, "CUSTOMER-0003.xml"), filepath.Join(u.dir, "CUSTOMER-0003 (2).xml")))
	require.Equal(t, 2, r.Reconcile().Reconciliation.Duplicated.Count)
	u.edit("CUSTOMER-0001.xml", func(text string) string { return text[:len(text)/2] })
	_, err := u.ReconcileAgain(r.Status)
	require.ErrorContains(t, err, "file CUSTOMER-0001.xml: the file is cut off")
}

// unanswering is a writer whose commits get no answer if lose has their number. The function there decides what happens to the commit.
type unanswering struct {
	system.Writer
	commits *int
	lose    map[int]func(system.Unit)
}

type unansweringUnit struct {
	system.Unit
	writer unanswering
	lost   bool
}

func (w unanswering) Begin(ctx context.Context) (system.Unit, error) {
	unit, err := w.Writer.Begin(ctx)
	return &unansweringUnit{Unit: unit, writer: w}, err
}

func (u *unansweringUnit) Commit(ctx context.Context) (system.Answer, error) {
	*u.writer.commits++
	if lose := u.writer.lose[*u.writer.commits]; lose != nil {
		u.lost = true
		lose(u.Unit)
		return system.Answer{}, errors.New("the worker has stopped")
	}
	return u.Unit.Commit(ctx)
}

func (u *unansweringUnit) Rollback(ctx context.Context) {
	if !u.lost {
		u.Unit.Rollback(ctx)
	}
}

func TestUnansweredCommitsLeaveEachCustomerInOneFile(t *testing.T) {
	u := newUploads(t, 9, nil)
	def := u.Example("customer")
	def.BatchSize, def.Timeouts.Commit, def.Timeouts.Settle = 3, spec.Duration(2*time.Second), spec.Duration(time.Millisecond)
	var late system.Unit
	lose := map[int]func(system.Unit){
		1: func(unit system.Unit) {
			_, err := unit.Commit(t.Context())
			require.NoError(t, err)
		},
		2: func(unit system.Unit) { late = unit },
	}
	r := u.DryRun(def).BeginLoadThrough(func(writer system.Writer) system.Writer {
		return unanswering{Writer: writer, commits: new(0), lose: lose}
	})
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 9})

	_, err := late.Commit(t.Context())
	require.NoError(t, err)
	require.Len(t, u.written(), 3)
	u.requireEachCustomerOnce()
}
