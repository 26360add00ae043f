package bigquery

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"cloud.google.com/go/bigquery"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/replicate/lake"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

// shownLabel is on the current table, and names the commit that it shows.
const shownLabel = "sapmigrate"

func labelOf(lineage string, version int) string {
	return fmt.Sprintf("%s_%d", strings.ToLower(lineage), version)
}

func (t table) label() string {
	if t.metadata == nil {
		return ""
	}
	return t.metadata.Labels[shownLabel]
}

// tables returns where a lake's table is shown. Cortex takes the change log for the table.
func (d *Dataset) tables(ctx context.Context, name string, shape lake.Shape) (current, log table, err error) {
	currentName, logName := name, name+"_changes"
	if shape.Cortex {
		currentName, logName = name+"_current", name
	}
	if current, err = d.table(ctx, currentName); err == nil {
		log, err = d.table(ctx, logName)
	}
	return current, log, err
}

// Location implements lake.View.
func (d *Dataset) Location(t lake.Table) string { return d.Project + "." + d.ID + "." + t.Name }

// Admit implements lake.View.
func (d *Dataset) Admit(ctx context.Context, t lake.Table, head lake.Commit, next lake.Shape, takeOver bool) (bool, error) {
	current, log, err := d.tables(ctx, t.Name, next)
	if err != nil {
		return false, err
	}
	before, err := t.Commit(ctx, head.Version-1)
	if err != nil {
		return false, err
	}
	inStep := head.Version > 0 && slices.Contains(
		[]string{labelOf(head.Lineage, head.Version), labelOf(head.Lineage, head.Version-1), labelOf(before.Lineage, before.Version)}, current.label())
	// A log that is left from a dropped current table goes on.
	foreign := current.metadata != nil || (log.metadata != nil && head.Version == 0)
	if !inStep && foreign && !takeOver {
		return false, fault.Permanentf("system %s: table %s exists already, but this worker's store does not know its rows. "+
			"Name another target_table, or run with reset to replace them", d.system, t.Name)
	}
	for _, pair := range []struct {
		table
		columns []lake.Column
	}{{current, next.Current()}, {log, next.Columns}} {
		if conflict := pair.conflict(schemaOf(pair.columns), pair.table == log); conflict != "" {
			return false, fault.Permanentf("system %s, table %s: %s, but sapmigrate can only add columns. Rename or drop %s and %s",
				d.system, pair.TableID, conflict, current.TableID, log.TableID)
		}
	}
	return !inStep, nil
}

func find(schema bigquery.Schema, name string) int {
	return slices.IndexFunc(schema, func(f *bigquery.FieldSchema) bool { return strings.EqualFold(f.Name, name) })
}

func (t table) conflict(wanted bigquery.Schema, mayHaveMore bool) string {
	if t.metadata == nil {
		return ""
	}
	for _, has := range t.metadata.Schema {
		if at := find(wanted, has.Name); at < 0 && !mayHaveMore {
			return "the column " + has.Name + " would be removed"
		} else if at >= 0 && wanted[at].Type != has.Type {
			return fmt.Sprintf("the column %s would change from %s to %s", has.Name, has.Type, wanted[at].Type)
		}
	}
	return ""
}

var fieldTypes = map[string]bigquery.FieldType{
	lake.Text: bigquery.StringFieldType, lake.Date: bigquery.DateFieldType, lake.Time: bigquery.TimeFieldType, lake.Integer: bigquery.IntegerFieldType,
	lake.Float: bigquery.FloatFieldType, lake.Bytes: bigquery.BytesFieldType, lake.Boolean: bigquery.BooleanFieldType, lake.Timestamp: bigquery.TimestampFieldType,
}

func schemaOf(columns []lake.Column) bigquery.Schema {
	const numericWhole, numericDecimals = 29, 9
	schema := make(bigquery.Schema, len(columns))
	for i, c := range columns {
		schema[i] = &bigquery.FieldSchema{Name: c.Name, Type: fieldTypes[c.Type]}
		if f := c.Field; schema[i].Type == "" && f.Decimals <= numericDecimals && (f.Length|1)-f.Decimals <= numericWhole {
			schema[i].Type = bigquery.NumericFieldType
		} else if schema[i].Type == "" {
			schema[i].Type = bigquery.BigNumericFieldType
		}
	}
	return schema
}

// ensureTable creates a table, or adds the columns that it lacks.
func (d *Dataset) ensureTable(ctx context.Context, t *table, columns []lake.Column, labels map[string]string) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if t.metadata == nil {
		if err = t.Create(ctx, &bigquery.TableMetadata{Schema: schemaOf(columns), Labels: labels}); err == nil || hasStatus(err, http.StatusConflict) {
			t.metadata, err = t.Metadata(ctx)
		}
	} else if lacking := slices.DeleteFunc(schemaOf(columns), func(f *bigquery.FieldSchema) bool { return find(t.metadata.Schema, f.Name) >= 0 }); len(lacking) > 0 {
		t.metadata, err = t.Update(ctx, bigquery.TableMetadataToUpdate{Schema: slices.Concat(t.metadata.Schema, lacking)}, t.metadata.ETag)
	}
	return d.explain("table "+t.TableID, err)
}

// Show implements lake.View. Every job's id follows from the commit, so that none succeeds twice.
func (d *Dataset) Show(ctx context.Context, t lake.Table, c lake.Commit) error {
	current, log, err := d.tables(ctx, t.Name, c.Shape)
	label, before := labelOf(c.Lineage, c.Version), labelOf(c.Lineage, c.Version-1)
	if err != nil || current.label() == label {
		return err
	} else if current.label() != before && !c.Afresh {
		return fmt.Errorf("system %s, table %s has been replaced or changed during this run", d.system, current.TableID)
	}
	stage, err := d.table(ctx, "sapmigrate_"+label)
	if err != nil {
		return err
	}
	if err := d.ensureTable(ctx, &current, c.Shape.Current(), map[string]string{shownLabel: before}); err != nil {
		return err
	}
	if err := d.ensureTable(ctx, &log, c.Shape.Columns, nil); err != nil {
		return err
	}
	if len(c.Changes) > 0 || c.Afresh {
		if err := d.load(ctx, t, c, &stage); err != nil {
			return err
		}
		err := d.once(ctx, stage.TableID+"_merge", func(id bigquery.JobIDConfig) (*bigquery.Job, error) {
			query := d.client.Query(script(c, stage, current, log))
			query.JobIDConfig = id
			return query.Run(ctx)
		})
		if err != nil {
			return err
		}
	}
	return d.finish(ctx, stage, current, before, label, c.Afresh)
}

func (d *Dataset) load(ctx context.Context, t lake.Table, c lake.Commit, stage *table) error {
	if err := d.ensureTable(ctx, stage, c.Shape.Columns, nil); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "sapmigrate-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // Files that are left behind do no harm.
	paths, err := t.Local(ctx, c.Changes, scratch)
	for part := 0; part < len(paths) && err == nil; part++ {
		err = d.once(ctx, fmt.Sprintf("%s_load%d", stage.TableID, part), func(id bigquery.JobIDConfig) (*bigquery.Job, error) {
			file, err := os.Open(paths[part])
			if err != nil {
				return nil, err
			}
			defer file.Close()
			source := bigquery.NewReaderSource(file)
			source.SourceFormat = bigquery.Parquet
			loader := stage.LoaderFrom(source)
			loader.JobIDConfig, loader.CreateDisposition, loader.WriteDisposition = id, bigquery.CreateNever, bigquery.WriteAppend
			loader.DecimalTargetTypes = []bigquery.DecimalTargetType{bigquery.NumericTargetType, bigquery.BigNumericTargetType}
			return loader.Run(ctx)
		})
	}
	return err
}

// script changes both tables in one transaction. A commit has one row for each key.
func script(c lake.Commit, stage, current, log table) string {
	list := func(columns []lake.Column, separator, format string) string {
		return duck.List(columns, separator, func(c lake.Column) string { return fmt.Sprintf(format, "`"+c.Name+"`") })
	}
	all, shown := list(c.Shape.Columns, ", ", "%s"), c.Shape.Current()
	statements := []string{fmt.Sprintf("ASSERT (SELECT COUNT(*) FROM %s) = %d", stage.quoted(), c.Result.Written()), "BEGIN TRANSACTION"}
	if c.Afresh {
		statements = append(statements, "DELETE FROM "+current.quoted()+" WHERE true")
	}
	return strings.Join(append(statements,
		// The log stays right even when BigQuery has forgotten the job's id.
		fmt.Sprintf("DELETE FROM %s WHERE %s = TIMESTAMP '%s'", log.quoted(), lake.Stamp, c.At.UTC().Format("2006-01-02 15:04:05.000000+00")),
		"INSERT INTO "+log.quoted()+" ("+all+") SELECT "+all+" FROM "+stage.quoted(),
		"MERGE INTO "+current.quoted()+" t USING "+stage.quoted()+" s ON "+list(c.Shape.Key(), " AND ", "t.%s = s.%[1]s")+
			" WHEN MATCHED AND s.is_deleted THEN DELETE"+
			" WHEN MATCHED THEN UPDATE SET "+list(shown, ", ", "%s = s.%[1]s")+
			" WHEN NOT MATCHED AND NOT s.is_deleted THEN INSERT ("+list(shown, ", ", "%s")+") VALUES ("+list(shown, ", ", "s.%s")+")",
		"COMMIT TRANSACTION"), ";\n")
}

// finish moves the label on, unless another worker has done so.
func (d *Dataset) finish(ctx context.Context, stage, current table, before, label string, afresh bool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := stage.Delete(ctx); err != nil && !hasStatus(err, http.StatusNotFound) {
		return d.explain("table "+stage.TableID, err)
	}
	began := current.label()
	if current.metadata, err = current.Metadata(ctx); err == nil && (current.label() == before || (afresh && current.label() == began)) {
		var update bigquery.TableMetadataToUpdate
		update.SetLabel(shownLabel, label)
		_, err = current.Update(ctx, update, current.metadata.ETag)
	}
	return d.explain("table "+current.TableID, err)
}
