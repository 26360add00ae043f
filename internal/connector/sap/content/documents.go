package content

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/spec"
)

var documentKey = []string{"DOKAR", "DOKNR", "DOKVR", "DOKTL"}

// originals finds and fetches the files of documents.
type originals struct {
	*Source
	detail, checkout *sap.Function
	files            system.FileStore
	// links selects the rows of DRAD that a document must have one of, unless it is zero.
	links             filter.Expr
	name              *regexp.Regexp
	smallest, largest int64
}

// documents is a view with a row for each original of a document. If files is set, reading it saves the originals there.
func (s *Source) documents(ctx context.Context, name tablename.Name, files system.FileStore) (*view, error) {
	v, err := s.derivedFrom(ctx, "DRAW", documentKey...)
	if err != nil {
		return nil, err
	}
	o := &originals{Source: s, files: files}
	if err := o.configure(name.Arguments); err != nil {
		return nil, err
	}
	common := []string{"PF_DOKAR", "PF_DOKNR", "PF_DOKVR", "PF_DOKTL", "PT_FILES-APPNR", "PT_FILES-DAPPL", "PT_FILES-FILENAME", "PT_FILES-PH_OBJID"}
	if o.detail, err = s.expect(ctx, "CVAPI_DOC_GETDETAIL", append(common, "PF_BATCHMODE")...); err != nil {
		return nil, err
	}
	o.checkout, err = s.expect(ctx, "CVAPI_DOC_CHECKOUTVIEW", append(common, "PF_CONTENT_PROVIDE", "PTX_CONTENT-ZAEHL", "PTX_CONTENT-ORLN", "PTX_CONTENT-ORBLK")...)
	if name.Name != "*" {
		v.where = is("DOKAR", name.Name)
	}
	v.fields = append(v.fields,
		spec.Field{Name: "PATH", Type: spec.Strg, Key: true}, spec.Field{Name: "FILENAME", Type: spec.Strg}, spec.Field{Name: "SIZE", Type: spec.Int8, Length: 19})
	v.rows = o.rows
	return v, err
}

func (o *originals) configure(options map[string]string) error {
	var smallErr, largeErr error
	o.smallest, smallErr = strconv.ParseInt(cmp.Or(options["MIN_SIZE"], "0"), 10, 64)
	o.largest, largeErr = strconv.ParseInt(cmp.Or(options["MAX_SIZE"], strconv.FormatInt(math.MaxInt64, 10)), 10, 64)
	if smallErr != nil || largeErr != nil {
		return fault.Permanentf("min_size and max_size must be whole numbers of bytes")
	}
	o.name = regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(cmp.Or(options["NAME"], "*"), "")), `\*`, `.*`) + `$`)
	if object := options["OBJECT"]; object != "" {
		o.links = is("DOKOB", strings.ToUpper(object))
	}
	if key := options["KEY"]; key != "" {
		o.links = filter.AllOf(o.links, filter.Glob("OBJKY", key))
	}
	return nil
}

func (o *originals) rows(ctx context.Context, documents []system.Row, uses func(string) bool, emit func([]system.Row) error) (err error) {
	if !o.links.IsZero() {
		if documents, err = o.Find(ctx, system.Query{Schema: system.Schema{Table: "DRAD"}, Fields: documentKey, Where: o.links}, documents); err != nil {
			return err
		}
		slices.SortFunc(documents, slices.Compare)
		documents = slices.CompactFunc(documents, slices.Equal)
	}
	var rows []system.Row
	for _, key := range documents {
		own, err := o.filesOf(ctx, key, uses("SIZE"))
		if err != nil {
			return fmt.Errorf("document %s: %w", system.KeyOf(key), err)
		}
		rows = append(rows, own...)
	}
	return emit(rows)
}

func documentParams(key system.Row, parameter, value string) sap.Params {
	return with(sap.Record{"PF_DOKAR": key[0], "PF_DOKNR": key[1], "PF_DOKVR": key[2], "PF_DOKTL": key[3], parameter: value})
}

func (o *originals) filesOf(ctx context.Context, key system.Row, needsSize bool) (rows []system.Row, err error) {
	out, err := o.call(ctx, paced{o.Source}, o.detail, documentParams(key, "PF_BATCHMODE", "X"))
	if err != nil {
		return nil, err
	}
	needsSize = needsSize || o.files != nil || o.smallest > 0 || o.largest < math.MaxInt64
	for _, file := range out.Tables["PT_FILES"] {
		// The name may be a whole path on the computer that has checked the file in.
		if !o.name.MatchString(path.Base(strings.ReplaceAll(file["FILENAME"], `\`, "/"))) {
			continue
		}
		at, size := pathOf(key, file), int64(0)
		if needsSize {
			if size, err = o.fetch(ctx, key, file, at); err != nil {
				return nil, err
			}
		}
		if o.wantsSize(size) {
			rows = append(rows, slices.Concat(key, system.Row{at, file["FILENAME"], strconv.FormatInt(size, 10)}))
		}
	}
	return rows, nil
}

func (o *originals) wantsSize(size int64) bool { return size >= o.smallest && size <= o.largest }

var unsafeInPath = regexp.MustCompile(`[^A-Z0-9-]`)

// pathOf is made of SAP's keys alone, escaped so that no two are alike even without case. New content has a new PH_OBJID.
func pathOf(key system.Row, file sap.Record) string {
	parts := slices.Concat(key, system.Row{file["APPNR"], file["PH_OBJID"], file["DAPPL"]})
	for i, part := range parts {
		parts[i] = cmp.Or(unsafeInPath.ReplaceAllStringFunc(part, func(found string) string { return fmt.Sprintf("~%X~", found) }), "~")
	}
	return "files/" + strings.Join(parts[:4], "/") + "/" + parts[4] + "_" + parts[5] + "." + strings.ToLower(parts[6])
}

// fetch returns a file's size. SAP tells that only by sending the file, which is saved unless it is there already or has a size that is not wanted.
func (o *originals) fetch(ctx context.Context, key system.Row, file sap.Record, at string) (int64, error) {
	if o.files != nil {
		if size, there := o.files.Size(at); there {
			return size, nil
		}
	}
	in := documentParams(key, "PF_CONTENT_PROVIDE", "TBL")
	in.Tables = map[string][]sap.Record{"PT_FILES": {file}}
	out, err := o.call(ctx, paced{o.Source}, o.checkout, in)
	if err != nil {
		return 0, err
	}
	content, err := contentOf(out.Tables["PTX_CONTENT"])
	if err != nil {
		return 0, fault.Permanentf("file %.100q: %w", file["FILENAME"], err)
	} else if o.files != nil && o.wantsSize(int64(len(content))) {
		err = o.files.Put(ctx, at, content)
	}
	return int64(len(content)), err
}

// contentOf joins blocks of one length, and cuts the last one's padding off.
func contentOf(blocks []sap.Record) (content []byte, err error) {
	if len(blocks) == 0 {
		return nil, fmt.Errorf("SAP has sent no content. Check that the original is checked in")
	}
	number := func(block sap.Record, field string) int {
		value, _ := strconv.Atoi(strings.TrimSpace(block[field])) // Anything but a number fails the checks below.
		return value
	}
	slices.SortStableFunc(blocks, func(a, b sap.Record) int { return cmp.Compare(number(a, "ZAEHL"), number(b, "ZAEHL")) })
	for _, block := range blocks {
		if content, err = hex.AppendDecode(content, []byte(block["ORBLK"])); err != nil {
			return nil, err
		}
	}
	size := number(blocks[0], "ORLN")
	if size < 0 || size > len(content) || slices.ContainsFunc(content[size:], func(b byte) bool { return b != 0 }) {
		return nil, fmt.Errorf("SAP has sent %d bytes, but gives the file's length as %q", len(content), blocks[0]["ORLN"])
	}
	return content[:size], nil
}
