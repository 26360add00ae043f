package environment

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/replicate/bigquery"
	"github.com/sapmigrate/sapmigrate/internal/replicate/lake"
	"github.com/sapmigrate/sapmigrate/internal/storage/folder"
	"github.com/sapmigrate/sapmigrate/spec"
)

// bigQueryConnection is a dataset that follows a lake in the worker's store.
type bigQueryConnection struct {
	dataset    *bigquery.Dataset
	lakeFolder *folder.Folder
	name       string
}

func connectBigQuery(e *Environment, s systemSettings) (connection, error) {
	dataset, err := bigquery.Open(s.name, s.address)
	if err != nil {
		return nil, fmt.Errorf("%sURL %w", s.prefix, err)
	}
	address, err := url.Parse(e.Settings.Store)
	if err != nil || address.Host == "" {
		address = &url.URL{Scheme: "file"}
		if address.Path, err = filepath.Abs(e.Store.Path("")); err != nil {
			return nil, err
		}
	}
	address.Path = path.Join(filepath.ToSlash(address.Path), "replicas", dataset.Project+"."+dataset.ID)
	lakeFolder, err := folder.Open(s.name, address)
	return bigQueryConnection{dataset: dataset, lakeFolder: lakeFolder, name: s.name}, err
}

func (c bigQueryConnection) lake() *lake.Lake {
	return &lake.Lake{Folder: c.lakeFolder, View: c.dataset, Strict: true}
}

func (c bigQueryConnection) onlyReplicas() error {
	return fault.Permanentf("system %s is BigQuery, which can only be the target of a replication. Choose another system for reading or for a migration", c.name)
}

func (c bigQueryConnection) source() system.Source { return unreadable{bigQueryConnection: c} }

func (c bigQueryConnection) target(spec.Definition) (system.Target, error) {
	return nil, c.onlyReplicas()
}

func (c bigQueryConnection) close() { _ = errors.Join(c.dataset.Close(), c.lakeFolder.Close()) } // nothing is open that could be lost

// unreadable lets `sapmigrate check` test the connection to BigQuery. It refuses to read tables.
type unreadable struct{ bigQueryConnection }

func (u unreadable) Identity(ctx context.Context) (spec.Identity, error) {
	return spec.Identity{Name: u.name, SystemID: u.dataset.Project + "." + u.dataset.ID}, u.dataset.Connect(ctx)
}

func (u unreadable) Describe(context.Context, string) (system.Schema, error) {
	return system.Schema{}, u.onlyReplicas()
}

func (u unreadable) HasRows(context.Context, system.Query) (bool, error) {
	return false, u.onlyReplicas()
}

func (u unreadable) Partitions(context.Context, system.Query, int) ([]system.Partition, error) {
	return nil, u.onlyReplicas()
}

func (u unreadable) Read(context.Context, system.Query, system.Partition, func([]system.Row) error) error {
	return u.onlyReplicas()
}
