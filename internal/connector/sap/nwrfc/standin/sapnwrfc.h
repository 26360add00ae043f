/*
 * A stand-in for the header of SAP's NW RFC library, for tests only.
 *
 * It declares what gorfc's source uses and nothing else, and was written from
 * that source alone. Its layouts and numbers are its own, so code compiled with
 * it must never run with SAP's library.
 */
#ifndef SAPMIGRATE_STANDIN_H
#define SAPMIGRATE_STANDIN_H

#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
typedef char16_t SAP_UC;
#else
typedef unsigned short SAP_UC;
#endif

typedef SAP_UC SAP_UTF16, RFC_CHAR, RFC_NUM;
typedef unsigned char SAP_RAW, RFC_BYTE, RFC_INT1;
typedef int16_t RFC_INT2;
typedef int32_t RFC_INT;
typedef int64_t RFC_INT8;
typedef double RFC_FLOAT;
typedef SAP_UC RFC_ABAP_NAME[31];

/* SAP's library lacks these two symbols, so it cannot be linked by mistake. */
void *StandInAllocate(unsigned units);
unsigned StandInLength(const SAP_UC *text);
#define mallocU StandInAllocate
#define strlenU StandInLength

typedef enum {
	RFC_OK,
	RFC_ABAP_EXCEPTION,
	RFC_ABAP_RUNTIME_FAILURE,
	RFC_CODEPAGE_CONVERSION_FAILURE,
	RFC_COMMUNICATION_FAILURE,
	RFC_CONVERSION_FAILURE,
	RFC_INVALID_HANDLE,
	RFC_INVALID_PARAMETER,
	RFC_LOGON_FAILURE,
	RFC_TABLE_MOVE_EOF,
	RFC_BUFFER_TOO_SMALL = 23 /* gorfc compares with the number */
} RFC_RC;

typedef enum {
	RFCTYPE_BCD, RFCTYPE_BYTE, RFCTYPE_CHAR, RFCTYPE_DATE, RFCTYPE_DECF16, RFCTYPE_DECF34,
	RFCTYPE_FLOAT, RFCTYPE_INT, RFCTYPE_INT1, RFCTYPE_INT2, RFCTYPE_INT8, RFCTYPE_NUM,
	RFCTYPE_STRING, RFCTYPE_STRUCTURE, RFCTYPE_TABLE, RFCTYPE_TIME, RFCTYPE_UTCLONG, RFCTYPE_XSTRING
} RFCTYPE;

/* gorfc takes 0 for no direction. */
typedef enum { RFC_IMPORT = 1, RFC_EXPORT, RFC_CHANGING, RFC_TABLES } RFC_DIRECTION;

typedef struct StandInConnection *RFC_CONNECTION_HANDLE;
typedef struct StandInLayout *RFC_FUNCTION_DESC_HANDLE, *RFC_TYPE_DESC_HANDLE;
typedef struct StandInContainer *RFC_FUNCTION_HANDLE, *RFC_STRUCTURE_HANDLE, *RFC_TABLE_HANDLE;

typedef struct {
	RFC_RC code;
	SAP_UC message[512], key[128], abapMsgClass[21], abapMsgType[2], abapMsgNumber[4];
	SAP_UC abapMsgV1[51], abapMsgV2[51], abapMsgV3[51], abapMsgV4[51];
} RFC_ERROR_INFO;

typedef struct {
	const SAP_UC *name, *value;
} RFC_CONNECTION_PARAMETER;

typedef struct {
	SAP_UC client[4], codepage[5], cpicConvId[9], dest[65], host[101], isoLanguage[3], kernelRel[5], language[3];
	SAP_UC partnerBytesPerChar[2], partnerCodepage[5], partnerHost[101], partnerIP[16], partnerIPv6[46];
	SAP_UC partnerRel[5], partnerSystemCodepage[5], partnerType[2], progName[129], rel[5], rfcRole[2];
	SAP_UC sysId[9], sysNumber[3], trace[2], type[2], user[13];
} RFC_ATTRIBUTES;

typedef struct {
	RFC_TYPE_DESC_HANDLE typeDescHandle;
	RFCTYPE type;
	unsigned decimals, nucLength, nucOffset, ucLength, ucOffset;
	RFC_ABAP_NAME name;
} RFC_FIELD_DESC;

typedef struct {
	RFC_TYPE_DESC_HANDLE typeDescHandle;
	RFCTYPE type;
	RFC_DIRECTION direction;
	unsigned decimals, nucLength, ucLength, optional;
	RFC_ABAP_NAME name;
	SAP_UC defaultValue[31], parameterText[80];
} RFC_PARAMETER_DESC;

/* text.cpp */
RFC_RC RfcUTF8ToSAPUC(const RFC_BYTE *, unsigned length, SAP_UC *, unsigned *capacity, unsigned *written, RFC_ERROR_INFO *);
RFC_RC RfcSAPUCToUTF8(const SAP_UC *, unsigned length, RFC_BYTE *, unsigned *capacity, unsigned *written, RFC_ERROR_INFO *);
const SAP_UC *RfcGetRcAsString(RFC_RC);
const SAP_UC *RfcGetTypeAsString(RFCTYPE);
const SAP_UC *RfcGetDirectionAsString(RFC_DIRECTION);
const SAP_UC *RfcGetVersion(unsigned *major, unsigned *minor, unsigned *patch);

/* connection.cpp */
RFC_CONNECTION_HANDLE RfcOpenConnection(const RFC_CONNECTION_PARAMETER *, unsigned count, RFC_ERROR_INFO *);
RFC_RC RfcCloseConnection(RFC_CONNECTION_HANDLE, RFC_ERROR_INFO *);
RFC_RC RfcPing(RFC_CONNECTION_HANDLE, RFC_ERROR_INFO *);
RFC_RC RfcGetConnectionAttributes(RFC_CONNECTION_HANDLE, RFC_ATTRIBUTES *, RFC_ERROR_INFO *);

/* description.cpp */
RFC_FUNCTION_DESC_HANDLE RfcGetFunctionDesc(RFC_CONNECTION_HANDLE, const SAP_UC *name, RFC_ERROR_INFO *);
RFC_RC RfcGetFunctionName(RFC_FUNCTION_DESC_HANDLE, SAP_UC *, RFC_ERROR_INFO *);
RFC_RC RfcGetParameterCount(RFC_FUNCTION_DESC_HANDLE, unsigned *, RFC_ERROR_INFO *);
RFC_RC RfcGetParameterDescByIndex(RFC_FUNCTION_DESC_HANDLE, unsigned, RFC_PARAMETER_DESC *, RFC_ERROR_INFO *);
RFC_RC RfcGetParameterDescByName(RFC_FUNCTION_DESC_HANDLE, const SAP_UC *, RFC_PARAMETER_DESC *, RFC_ERROR_INFO *);
RFC_RC RfcGetTypeName(RFC_TYPE_DESC_HANDLE, SAP_UC *, RFC_ERROR_INFO *);
RFC_RC RfcGetTypeLength(RFC_TYPE_DESC_HANDLE, unsigned *narrow, unsigned *wide, RFC_ERROR_INFO *);
RFC_RC RfcGetFieldCount(RFC_TYPE_DESC_HANDLE, unsigned *, RFC_ERROR_INFO *);
RFC_RC RfcGetFieldDescByIndex(RFC_TYPE_DESC_HANDLE, unsigned, RFC_FIELD_DESC *, RFC_ERROR_INFO *);
RFC_RC RfcGetFieldDescByName(RFC_TYPE_DESC_HANDLE, const SAP_UC *, RFC_FIELD_DESC *, RFC_ERROR_INFO *);

/* invoke.cpp */
RFC_RC RfcInvoke(RFC_CONNECTION_HANDLE, RFC_FUNCTION_HANDLE, RFC_ERROR_INFO *);

/* container.cpp. A function's handle also stands for a structure or a row. */
RFC_FUNCTION_HANDLE RfcCreateFunction(RFC_FUNCTION_DESC_HANDLE, RFC_ERROR_INFO *);
RFC_RC RfcDestroyFunction(RFC_FUNCTION_HANDLE, RFC_ERROR_INFO *);
RFC_STRUCTURE_HANDLE RfcAppendNewRow(RFC_TABLE_HANDLE, RFC_ERROR_INFO *);
RFC_STRUCTURE_HANDLE RfcGetCurrentRow(RFC_TABLE_HANDLE, RFC_ERROR_INFO *);
RFC_RC RfcGetRowCount(RFC_TABLE_HANDLE, unsigned *, RFC_ERROR_INFO *);
RFC_RC RfcMoveTo(RFC_TABLE_HANDLE, unsigned, RFC_ERROR_INFO *);

#define STANDIN_ACCESSOR(function, ...) RFC_RC function(RFC_FUNCTION_HANDLE, const SAP_UC *name, __VA_ARGS__, RFC_ERROR_INFO *)
STANDIN_ACCESSOR(RfcGetStructure, RFC_STRUCTURE_HANDLE *);
STANDIN_ACCESSOR(RfcGetTable, RFC_TABLE_HANDLE *);
STANDIN_ACCESSOR(RfcGetBytes, SAP_RAW *, unsigned capacity);
STANDIN_ACCESSOR(RfcGetChars, RFC_CHAR *, unsigned capacity);
STANDIN_ACCESSOR(RfcGetDate, RFC_CHAR *);
STANDIN_ACCESSOR(RfcGetFloat, RFC_FLOAT *);
STANDIN_ACCESSOR(RfcGetInt, RFC_INT *);
STANDIN_ACCESSOR(RfcGetInt1, RFC_INT1 *);
STANDIN_ACCESSOR(RfcGetInt2, RFC_INT2 *);
STANDIN_ACCESSOR(RfcGetInt8, RFC_INT8 *);
STANDIN_ACCESSOR(RfcGetNum, RFC_NUM *, unsigned capacity);
STANDIN_ACCESSOR(RfcGetString, SAP_UC *, unsigned capacity, unsigned *length);
STANDIN_ACCESSOR(RfcGetStringLength, unsigned *);
STANDIN_ACCESSOR(RfcGetTime, RFC_CHAR *);
STANDIN_ACCESSOR(RfcGetXString, SAP_RAW *, unsigned capacity, unsigned *length);
STANDIN_ACCESSOR(RfcSetBytes, const SAP_RAW *, unsigned length);
STANDIN_ACCESSOR(RfcSetChars, const RFC_CHAR *, unsigned length);
STANDIN_ACCESSOR(RfcSetDate, const RFC_CHAR *);
STANDIN_ACCESSOR(RfcSetInt, RFC_INT);
STANDIN_ACCESSOR(RfcSetNum, const RFC_NUM *, unsigned length);
STANDIN_ACCESSOR(RfcSetString, const SAP_UC *, unsigned length);
STANDIN_ACCESSOR(RfcSetTime, const RFC_CHAR *);
STANDIN_ACCESSOR(RfcSetXString, const SAP_RAW *, unsigned length);

#ifdef __cplusplus
}
#endif
#endif
