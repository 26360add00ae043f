package dataset

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// withContent is how many of the first orders have a text, and materials a drawing.
const withContent = 100

func joined(key, more ddic.Row) ddic.Row {
	maps.Copy(more, key)
	return more
}

func (g *generator) addOrderText(index int) {
	if index >= withContent {
		return
	}
	key := ddic.Row{"TDOBJECT": "VBBK", "TDNAME": tenDigits(10001 + index), "TDID": "0001", "TDSPRAS": "E"}
	lines := [][2]string{{"*", fmt.Sprintf("Deliver to gate %d, and", index+1)}, {"", "call ahead."}, {"*", inTurn(rateTexts, index)}}
	g.add("STXH", joined(key, ddic.Row{"TDLDATE": date(firstDay), "TDTXTLINES": strconv.Itoa(len(lines))}))
	for i, line := range lines {
		g.add("STXL", joined(key, ddic.Row{"SRTF2": strconv.Itoa(i), "TDFORMAT": line[0], "TDLINE": line[1]}))
	}
}

func (g *generator) addDrawing(index int) {
	if index >= withContent {
		return
	}
	key, material := ddic.Row{"DOKAR": "DRW", "DOKNR": fmt.Sprintf("%025d", 7001+index), "DOKVR": "00", "DOKTL": "000"}, g.materialNumber(index)
	g.add("DRAW", joined(key, ddic.Row{"DOKST": "FR"}))
	g.add("DRAD", joined(key, ddic.Row{"DOKOB": "MARA", "OBJKY": material}))
	g.add("DMS_ORIGINAL", joined(key, ddic.Row{
		"APPNR": "1", "PH_OBJID": fmt.Sprintf("%032X", 7001+index), "DAPPL": "TXT", "FILENAME": fmt.Sprintf(`C:\Drawings\part %d.txt`, index+1),
		"CONTENT": fmt.Sprintf("%X", "Drawing of "+material+"\n"),
	}))
}
