package sim_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	saveMaterial  = "BAPI_MATERIAL_SAVEDATA"
	createPartner = "BAPI_BUPA_CREATE_FROM_DATA"
)

func with(base, changes row) row {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

// flags returns the X row for a row: X for each field, but the values of the key fields.
func flags(values row, key ...string) row {
	xRow := row{}
	for name := range values {
		xRow[name] = "X"
	}
	for _, name := range key {
		xRow[name] = values[name]
	}
	return xRow
}

func flagged(name string, values row, key ...string) string {
	return structure(name, values) + structure(name+"X", flags(values, key...))
}

var (
	materialHead = row{"MATERIAL": "PUMP", "IND_SECTOR": "M", "MATL_TYPE": "FERT", "BASIC_VIEW": "X", "PURCHASE_VIEW": "X"}
	head         = structure("HEADDATA", materialHead)
	pieces       = flagged("CLIENTDATA", row{"BASE_UOM": "ST"})
	description  = table("MATERIALDESCRIPTION", row{"LANGU_ISO": "EN", "MATL_DESC": "Pump"})
)

func plant(code string) string {
	return flagged("PLANTDATA", row{"PLANT": code, "PUR_GROUP": "001"}, "PLANT")
}

func TestMaterialIsCreatedPlantByPlantAndThenChanged(t *testing.T) {
	system, c := start(t, ecc)
	assert.Equal(t, "S MM 356", c.bapi(saveMaterial, head, pieces, description, plant("1000")).at("RETURN").code())
	assert.Zero(t, system.Count("MARA"))
	c.save(saveMaterial, head, plant("2000"))
	assert.Equal(t, []string{"PUMP 1000 001", "PUMP 2000 001"}, stored(system, "MARC", "MATNR", "WERKS", "EKGRP"))
	assert.Equal(t, []string{"E Pump PUMP"}, stored(system, "MAKT", "SPRAS", "MAKTX", "MAKTG"))

	c.save(saveMaterial, structure("HEADDATA", row{"MATERIAL": "PUMP"}),
		structure("CLIENTDATA", row{"MATL_GROUP": "01", "SIZE_DIM": "not flagged"}), structure("CLIENTDATAX", row{"MATL_GROUP": "X"}))
	assert.Equal(t, []string{"FERT ST 01 "}, stored(system, "MARA", "MTART", "MEINS", "MATKL", "GROES"))
}

func TestMaterialRefusals(t *testing.T) {
	_, c := start(t, s4)
	for name, test := range map[string]struct{ params, want string }{
		"no number":      {pieces + description, "E M3 262"},
		"no flag":        {head + structure("CLIENTDATA", row{"BASE_UOM": "ST"}) + description, "E MG 144"},
		"no description": {head + pieces, "E M3 331"},
		"no view":        {structure("HEADDATA", with(materialHead, row{"PURCHASE_VIEW": ""})) + pieces + description + plant("1000"), "E M3 018"},
		"unknown type":   {structure("HEADDATA", with(materialHead, row{"MATL_TYPE": "NONE"})) + pieces + description, "E M3 098"},
		"ECC's unit":     {head + flagged("CLIENTDATA", row{"BASE_UOM": "KAR"}) + description, "E BM 302"},
		"unknown plant":  {head + pieces + description + plant("9999"), "E 00 058"},
		"no fixed value": {head + pieces + description + flagged("PLANTDATA", row{"PLANT": "1000", "PROC_TYPE": "Q"}, "PLANT"), "E 00 002"},
		"flag for a key": {head + pieces + description + flagged("PLANTDATA", row{"PLANT": "1000"}), "E MM 361"},
	} {
		assert.Equal(t, []string{test.want}, c.bapi(saveMaterial, test.params).errors(), name)
	}
}

func TestFailingMaterialCallRollsTheSessionBack(t *testing.T) {
	system, c := start(t, s4)
	c.bapi(saveMaterial, head, pieces, description)
	a := c.bapi(saveMaterial, head, plant("9999"), table("RETURNMESSAGES"))
	assert.Equal(t, []string{"PLANT"}, a.at("RETURNMESSAGES").column("FIELD"))
	c.commit()
	assert.Zero(t, system.Count("MARA"))
}

func TestLongMaterialNumbersAndISOUnits(t *testing.T) {
	const number = "VALVE-ASSEMBLY-DN50-0000001"
	params := structure("HEADDATA", with(materialHead, row{"MATERIAL": number, "MATERIAL_LONG": number})) +
		flagged("CLIENTDATA", row{"BASE_UOM_ISO": "CT"}) + description
	system, c := start(t, s4)
	c.save(saveMaterial, params)
	assert.Equal(t, []string{number + " CAR"}, stored(system, "MARA", "MATNR", "MEINS"))
	system, c = start(t, ecc)
	c.save(saveMaterial, params)
	assert.Equal(t, []string{number[:18] + " KAR"}, stored(system, "MARA", "MATNR", "MEINS"))
}

func TestHeldLock(t *testing.T) {
	system, c := start(t, s4)
	release, err := system.HoldLock("MARA", "PUMP", time.Hour)
	require.NoError(t, err)
	assert.Equal(t, []string{"E M3 022"}, c.bapi(saveMaterial, head, pieces, description).errors())
	release()
	assert.Empty(t, c.bapi(saveMaterial, head, pieces, description).errors())
	_, err = system.HoldLock("MARA", "PUMP", time.Hour)
	require.ErrorContains(t, err, "locked already")
}

func TestBusinessPartner(t *testing.T) {
	system, c := start(t, s4)
	category, name := value("PARTNERCATEGORY", "2"), structure("CENTRALDATAORGANIZATION", row{"NAME1": "Example Nuts"})
	address := structure("ADDRESSDATA", row{"COUNTRY": "DE", "CITY": "Ulm"})
	partner := category + name + address + structure("CENTRALDATA", row{"PARTNEREXTERNAL": "C4711"})

	c.bapi(createPartner, partner)
	c.bapi("BAPI_TRANSACTION_ROLLBACK")
	assert.Equal(t, "0001000001", c.save(createPartner, partner).at("BUSINESSPARTNER").Text, "a rollback leaves a gap")
	assert.Equal(t, []string{"0001000001 C4711 Example Nuts"}, stored(system, "BUT000", "PARTNER", "BPEXT", "NAME_ORG1"))
	assert.Equal(t, stored(system, "BUT020", "ADDRNUMBER"), stored(system, "ADRC", "ADDRNUMBER"))

	own := value("BUSINESSPARTNEREXTERN", "0001000001")
	assert.Equal(t, []string{"E R1 091"}, c.bapi(createPartner, partner, own).errors())
	assert.Equal(t, []string{"E R1 200"}, c.bapi(createPartner, partner, own, value("PARTNERGROUP", "0002")).errors())
	assert.Equal(t, []string{"E R11 401"}, c.bapi(createPartner, category, address).errors())
	assert.Equal(t, []string{"E AM 010"}, c.bapi(createPartner, category, name).errors())
	assert.Empty(t, c.bapi(createPartner, category, name, structure("ADDRESSDATA", row{"COUNTRY": "US", "REGION": "OH"})).errors())
	assert.Equal(t, []string{"E 00 058"}, c.bapi(createPartner, category, name, structure("ADDRESSDATA", row{"COUNTRY": "DE", "REGION": "OH"})).errors())
}

func TestBank(t *testing.T) {
	system, c := start(t, s4)
	assert.Equal(t, "1", c.save("BAPI_BANK_CREATE", oneBank).at("BANKKEY").Text)
	assert.Equal(t, []string{"DE 1 Beispielbank"}, stored(system, "BNKA", "BANKS", "BANKL", "BANKA"))
	assert.Equal(t, []string{"E BF00 210"}, c.bapi("BAPI_BANK_CREATE", oneBank).errors())
	assert.Equal(t, []string{"E AM 214"}, c.bapi("BAPI_BANK_CREATE", oneBank, value("BANK_CTRY", "XX")).errors())
	assert.Equal(t, []string{"E 00 058"}, c.bapi("BAPI_BANK_CREATE", oneBank, structure("BANK_ADDRESS", row{"BANK_NAME": "B", "REGION": "OH"})).errors())
	assert.Equal(t, []string{"E AR 150"}, c.bapi("BAPI_BANK_CREATE", oneBank, structure("BANK_ADDRESS", row{"BANK_NAME": "B", "SWIFT_CODE": "XMPLDE"})).errors())
}
