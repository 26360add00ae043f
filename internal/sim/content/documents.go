package content

import (
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

func documentFunctions() []*rfc.Function {
	common := []rfc.Param{
		rfc.Import("PF_DOKAR", "DRAW-DOKAR").Required(), rfc.Import("PF_DOKNR", "DRAW-DOKNR").Required(),
		rfc.Import("PF_DOKVR", "DRAW-DOKVR").Required(), rfc.Import("PF_DOKTL", "DRAW-DOKTL").Required(), rfc.TableOf("PT_FILES", "CVAPI_DOC_FILE"),
	}
	return []*rfc.Function{
		{
			Name: "CVAPI_DOC_GETDETAIL", Run: listOriginals, Exceptions: []string{"NOT_FOUND", "NO_AUTH", "ERROR"},
			Params: slices.Concat(common, []rfc.Param{rfc.Import("PF_BATCHMODE", "XFELD")}),
		},
		{
			Name: "CVAPI_DOC_CHECKOUTVIEW", Run: checkOut,
			Params: slices.Concat(common, []rfc.Param{rfc.Import("PF_CONTENT_PROVIDE", "DRAW-DOKAR"), rfc.TableOf("PTX_CONTENT", "DRAO")}),
		},
	}
}

func documentKey(call *rfc.Call) []string {
	return []string{call.Value("PF_DOKAR"), call.Value("PF_DOKNR"), call.Value("PF_DOKVR"), call.Value("PF_DOKTL")}
}

func listOriginals(call *rfc.Call) error {
	if !call.DB.Exists("DRAW", documentKey(call)...) {
		return &rfc.Exception{Name: "NOT_FOUND"}
	}
	call.Clear("PT_FILES")
	for _, original := range call.DB.Rows("DMS_ORIGINAL", documentKey(call)...) {
		file := call.Append("PT_FILES")
		for _, field := range file.Fields {
			file.Set(field.Name, original.Get(field.Name))
		}
	}
	return nil
}

// checkOut sends the files one after another, in blocks whose last is padded with zeros.
func checkOut(call *rfc.Call) error {
	const blockDigits = 2 * 2550
	if call.Value("PF_CONTENT_PROVIDE") != "TBL" {
		return &rfc.Dump{Name: "CNTL_ERROR", Text: "There is no front end to send the file to"}
	}
	for _, file := range call.Rows("PT_FILES") {
		original, found := call.DB.Get("DMS_ORIGINAL", append(documentKey(call), file.Get("APPNR"), file.Get("PH_OBJID"))...)
		if !found {
			continue
		}
		content := original.Get("CONTENT")
		for at := 0; at < len(content); at += blockDigits {
			block := content[at:min(at+blockDigits, len(content))]
			call.Append("PTX_CONTENT").With(ddic.Row{
				"APPNR": file.Get("APPNR"), "ZAEHL": strconv.Itoa(at/blockDigits + 1),
				"ORLN": strconv.Itoa(len(content) / 2), "ORBKL": strconv.Itoa(len(block) / 2), "ORBLK": block,
			})
		}
	}
	return nil
}
