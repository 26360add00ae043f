//go:build nwrfc && linux

// Command leak measures the C memory that gorfc loses, by the C heap's own count.
// `make rfc-leak` runs it against the stand-in and a simulator.
package main

// #include <malloc.h>
import "C"

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/nwrfc"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const (
	columns = 100
	rows    = 100
	calls   = 100 // a million values in all
)

type sample struct {
	name  string
	field sim.Field
	value string
}

var samples = []sample{
	{"text of 4 bytes", sim.Field{Type: "CHAR", Length: 40}, "1000"},
	{"text of 18 bytes", sim.Field{Type: "CHAR", Length: 40}, strings.Repeat("7", 18)},
	{"text of 40 bytes", sim.Field{Type: "CHAR", Length: 40}, strings.Repeat("x", 40)},
	{"amount", sim.Field{Type: "DEC", Length: 15, Decimals: 2}, "-12345.67"},
	{"date", sim.Field{Type: "DATS"}, "20240315"},
	{"integer", sim.Field{Type: "INT4"}, "42"},
	{"initial, and received", sim.Field{Type: "CHAR", Length: 40}, ""},
}

func main() {
	fmt.Println("MB of C memory lost per million values")
	for _, s := range samples {
		lost, err := s.measure(context.Background())
		if err != nil {
			log.Fatalf("%s: %v", s.name, err)
		}
		fmt.Printf("%-24s%6.1f\n", s.name, float64(max(lost, 0))/1e6)
	}
}

// measure sends the value a million times. Each one also comes back, since a TABLES parameter does.
func (s sample) measure(ctx context.Context) (int64, error) {
	server, err := sim.New(sim.Options{Kind: "s4"})
	if err != nil {
		return 0, err
	}
	defer server.Close()
	fields, in := s.table()
	if err := server.DefineTable("ZLEAK", fields...); err != nil {
		return 0, err
	}
	listener := httptest.NewServer(server)
	defer listener.Close()
	session, err := connect(ctx, listener.URL)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	load := &sap.Function{Name: "Z_LOAD_ZLEAK", Params: []sap.Param{{Name: "ROWS", Class: sap.Tables, Shape: sap.Table}}}
	var before int64
	// The first call, which also reads the descriptions, does not count.
	for call := range 1 + calls {
		if _, err := session.Call(ctx, load, in); err != nil {
			return 0, err
		}
		if call == 0 {
			before = heapInUse()
		}
	}
	return heapInUse() - before, nil
}

// table leaves its key initial, so that only the sample is sent.
func (s sample) table() ([]sim.Field, sap.Params) {
	fields, row := []sim.Field{{Name: "ID", Type: "INT4", Key: true}}, sap.Record{}
	for i := range columns {
		s.field.Name = "F" + strconv.Itoa(i)
		fields, row[s.field.Name] = append(fields, s.field), s.value
	}
	in := sap.NewParams()
	for range rows {
		in.Tables["ROWS"] = append(in.Tables["ROWS"], row)
	}
	return fields, in
}

func connect(ctx context.Context, simulator string) (sap.Session, error) {
	address, err := url.Parse(simulator + "?client=" + sim.Client)
	if err != nil {
		return nil, err
	}
	connector, err := nwrfc.NewConnector(saptest.NativeURL(address))
	if err != nil {
		return nil, err
	}
	return connector.Connect(ctx, saptest.Logon)
}

func heapInUse() int64 {
	heap := C.mallinfo2()
	return int64(heap.uordblks + heap.hblkhd)
}
