// The values of a call, and how they are set and read.
#include "standin.hpp"

#include <charconv>

namespace {

const Failure noSuchRow{RFC_TABLE_MOVE_EOF, "The table has no such row"};

Failure unconvertible(const Member &member) {
	return {RFC_CONVERSION_FAILURE, "Cannot convert the value at field " + narrow(member.name)};
}

bool allDigits(const Text &text) { return text.find_first_not_of(u"0123456789") == Text::npos; }

Text decimal(long long number) { return widen(std::to_string(number)); }

// Surplus decimals are dropped without a word. Only an overflow is an error.
Text packed(const Member &member, const Text &text) {
	size_t sign = text.rfind(u'-', 0) == 0, point = std::min(text.find(u'.'), text.size());
	Text whole = text.substr(sign, point - sign), fraction = text.substr(std::min(point + 1, text.size()));
	whole.erase(0, whole.find_first_not_of(u'0'));
	if (!allDigits(whole + fraction) || whole.size() + member.decimals > 2 * member.length - 1) {
		throw unconvertible(member);
	}
	fraction.resize(member.decimals, u'0');
	return text.substr(0, sign) + (whole.empty() ? u"0" : whole) + (fraction.empty() ? u"" : u".") + fraction;
}

template <typename Number> Number parsed(const Member &member, const Text &text) {
	std::string digits = narrow(text);
	Number number{};
	auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
	if (error != std::errc() || end != digits.data() + digits.size()) {
		throw unconvertible(member);
	}
	return number;
}

// access runs an accessor on the named member, which must have one of the given types.
template <typename Body>
RFC_RC access(StandInContainer *container, const SAP_UC *name, std::initializer_list<RFCTYPE> types, RFC_ERROR_INFO *info, Body body) {
	return guarded(info, [&] {
		size_t index = container->layout->indexOf(name);
		const Member &member = container->layout->members[index];
		if (std::find(types.begin(), types.end(), member.type) == types.end()) {
			throw unconvertible(member);
		}
		container->values[index].touched = true;
		body(member, container->values[index]);
	});
}

RFC_RC setText(StandInContainer *container, const SAP_UC *name, std::initializer_list<RFCTYPE> types, Text text, RFC_ERROR_INFO *info) {
	return access(container, name, types, info, [&](const Member &member, Value &value) {
		if (member.type == RFCTYPE_NUM) {
			if (!allDigits(text) || text.size() > member.length) {
				throw unconvertible(member);
			}
			text.insert(0, member.length - text.size(), u'0');
		}
		store(member, value, text);
	});
}

RFC_RC setBytes(StandInContainer *container, const SAP_UC *name, RFCTYPE type, const SAP_RAW *bytes, unsigned length, RFC_ERROR_INFO *info) {
	return access(container, name, {type}, info, [&](const Member &member, Value &value) { storeBytes(member, value, {bytes, bytes + length}); });
}

void requireRoom(size_t needed, unsigned capacity) {
	if (needed > capacity) {
		throw Failure{RFC_BUFFER_TOO_SMALL, "The buffer is too small"};
	}
}

// getFixed fills the whole buffer and does not terminate it.
RFC_RC getFixed(StandInContainer *container, const SAP_UC *name, RFCTYPE type, SAP_UC *buffer, unsigned capacity, RFC_ERROR_INFO *info) {
	return access(container, name, {type}, info, [&](const Member &, Value &value) {
		requireRoom(value.text.size(), capacity);
		std::fill(std::copy(value.text.begin(), value.text.end(), buffer), buffer + capacity, u' ');
	});
}

template <typename Number> RFC_RC getNumber(StandInContainer *container, const SAP_UC *name, RFCTYPE type, Number *number, RFC_ERROR_INFO *info) {
	return access(container, name, {type}, info, [&](const Member &member, Value &value) { *number = parsed<Number>(member, value.text); });
}

} // namespace

void store(const Member &member, Value &value, Text text) {
	switch (member.type) {
	case RFCTYPE_CHAR: case RFCTYPE_NUM: case RFCTYPE_DATE: case RFCTYPE_TIME:
		text.resize(member.length, u' ');
		break;
	case RFCTYPE_BCD:
		text = packed(member, text);
		break;
	case RFCTYPE_FLOAT:
		parsed<RFC_FLOAT>(member, text);
		break;
	case RFCTYPE_INT1:
		parsed<RFC_INT1>(member, text);
		break;
	case RFCTYPE_INT2:
		parsed<RFC_INT2>(member, text);
		break;
	default:
		break;
	}
	value.text = std::move(text);
}

void storeBytes(const Member &member, Value &value, std::string bytes) {
	if (member.type == RFCTYPE_BYTE) {
		bytes.resize(member.length);
	}
	value.bytes = std::move(bytes);
}

StandInContainer::StandInContainer(const StandInLayout *layout, bool isTable) : layout(layout), values(isTable ? 0 : layout->members.size()) {
	for (size_t i = 0; i < values.size(); i++) {
		switch (const Member &member = layout->members[i]; member.type) {
		case RFCTYPE_STRUCTURE: case RFCTYPE_TABLE:
			values[i].nested = std::make_unique<StandInContainer>(member.layout, member.type == RFCTYPE_TABLE);
			break;
		case RFCTYPE_BYTE: case RFCTYPE_XSTRING:
			storeBytes(member, values[i], "");
			break;
		case RFCTYPE_CHAR: case RFCTYPE_STRING:
			store(member, values[i], u"");
			break;
		case RFCTYPE_NUM: case RFCTYPE_DATE: case RFCTYPE_TIME:
			store(member, values[i], Text(member.length, u'0'));
			break;
		default:
			store(member, values[i], u"0");
		}
	}
}

StandInContainer &StandInContainer::appendRow() {
	cursor = rows.size();
	return *rows.emplace_back(std::make_unique<StandInContainer>(layout, false));
}

RFC_FUNCTION_HANDLE RfcCreateFunction(RFC_FUNCTION_DESC_HANDLE description, RFC_ERROR_INFO *info) {
	RFC_FUNCTION_HANDLE function = nullptr;
	guarded(info, [&] { function = new StandInContainer(description, false); });
	return function;
}

RFC_RC RfcDestroyFunction(RFC_FUNCTION_HANDLE function, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { delete function; });
}

RFC_STRUCTURE_HANDLE RfcAppendNewRow(RFC_TABLE_HANDLE table, RFC_ERROR_INFO *info) {
	RFC_STRUCTURE_HANDLE row = nullptr;
	guarded(info, [&] { row = &table->appendRow(); });
	return row;
}

RFC_STRUCTURE_HANDLE RfcGetCurrentRow(RFC_TABLE_HANDLE table, RFC_ERROR_INFO *info) {
	return RfcMoveTo(table, table->cursor, info) == RFC_OK ? table->rows[table->cursor].get() : nullptr;
}

RFC_RC RfcGetRowCount(RFC_TABLE_HANDLE table, unsigned *count, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { *count = table->rows.size(); });
}

RFC_RC RfcMoveTo(RFC_TABLE_HANDLE table, unsigned index, RFC_ERROR_INFO *info) {
	return guarded(info, [&] {
		if (index >= table->rows.size()) {
			throw noSuchRow;
		}
		table->cursor = index;
	});
}

RFC_RC RfcGetStructure(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_STRUCTURE_HANDLE *structure, RFC_ERROR_INFO *info) {
	return access(container, name, {RFCTYPE_STRUCTURE}, info, [&](const Member &, Value &value) { *structure = value.nested.get(); });
}

RFC_RC RfcGetTable(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_TABLE_HANDLE *table, RFC_ERROR_INFO *info) {
	return access(container, name, {RFCTYPE_TABLE}, info, [&](const Member &, Value &value) { *table = value.nested.get(); });
}

RFC_RC RfcGetBytes(RFC_FUNCTION_HANDLE container, const SAP_UC *name, SAP_RAW *buffer, unsigned capacity, RFC_ERROR_INFO *info) {
	unsigned length;
	return RfcGetXString(container, name, buffer, capacity, &length, info);
}

RFC_RC RfcGetXString(RFC_FUNCTION_HANDLE container, const SAP_UC *name, SAP_RAW *buffer, unsigned capacity, unsigned *length, RFC_ERROR_INFO *info) {
	return access(container, name, {RFCTYPE_BYTE, RFCTYPE_XSTRING}, info, [&](const Member &, Value &value) {
		requireRoom(*length = value.bytes.size(), capacity);
		std::fill(std::copy(value.bytes.begin(), value.bytes.end(), buffer), buffer + capacity, 0);
	});
}

RFC_RC RfcGetString(RFC_FUNCTION_HANDLE container, const SAP_UC *name, SAP_UC *buffer, unsigned capacity, unsigned *length, RFC_ERROR_INFO *info) {
	return access(container, name, {RFCTYPE_STRING, RFCTYPE_BCD}, info, [&](const Member &, Value &value) {
		requireRoom((*length = value.text.size()) + 1, capacity);
		*std::copy(value.text.begin(), value.text.end(), buffer) = 0;
	});
}

RFC_RC RfcGetStringLength(RFC_FUNCTION_HANDLE container, const SAP_UC *name, unsigned *length, RFC_ERROR_INFO *info) {
	return access(container, name, {RFCTYPE_STRING, RFCTYPE_XSTRING}, info, [&](const Member &member, Value &value) {
		*length = member.type == RFCTYPE_STRING ? value.text.size() : value.bytes.size();
	});
}

RFC_RC RfcGetChars(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_CHAR *buffer, unsigned capacity, RFC_ERROR_INFO *info) {
	return getFixed(container, name, RFCTYPE_CHAR, buffer, capacity, info);
}

RFC_RC RfcGetNum(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_NUM *buffer, unsigned capacity, RFC_ERROR_INFO *info) {
	return getFixed(container, name, RFCTYPE_NUM, buffer, capacity, info);
}

RFC_RC RfcGetDate(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_CHAR *buffer, RFC_ERROR_INFO *info) {
	return getFixed(container, name, RFCTYPE_DATE, buffer, 8, info);
}

RFC_RC RfcGetTime(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_CHAR *buffer, RFC_ERROR_INFO *info) {
	return getFixed(container, name, RFCTYPE_TIME, buffer, 6, info);
}

RFC_RC RfcGetFloat(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_FLOAT *number, RFC_ERROR_INFO *info) {
	return getNumber(container, name, RFCTYPE_FLOAT, number, info);
}

RFC_RC RfcGetInt(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_INT *number, RFC_ERROR_INFO *info) {
	return getNumber(container, name, RFCTYPE_INT, number, info);
}

RFC_RC RfcGetInt1(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_INT1 *number, RFC_ERROR_INFO *info) {
	return getNumber(container, name, RFCTYPE_INT1, number, info);
}

RFC_RC RfcGetInt2(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_INT2 *number, RFC_ERROR_INFO *info) {
	return getNumber(container, name, RFCTYPE_INT2, number, info);
}

RFC_RC RfcGetInt8(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_INT8 *number, RFC_ERROR_INFO *info) {
	return getNumber(container, name, RFCTYPE_INT8, number, info);
}

RFC_RC RfcSetBytes(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const SAP_RAW *bytes, unsigned length, RFC_ERROR_INFO *info) {
	return setBytes(container, name, RFCTYPE_BYTE, bytes, length, info);
}

RFC_RC RfcSetXString(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const SAP_RAW *bytes, unsigned length, RFC_ERROR_INFO *info) {
	return setBytes(container, name, RFCTYPE_XSTRING, bytes, length, info);
}

RFC_RC RfcSetChars(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const RFC_CHAR *text, unsigned length, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_CHAR}, {text, length}, info);
}

RFC_RC RfcSetNum(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const RFC_NUM *text, unsigned length, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_NUM}, {text, length}, info);
}

RFC_RC RfcSetString(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const SAP_UC *text, unsigned length, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_STRING, RFCTYPE_BCD, RFCTYPE_FLOAT}, {text, length}, info);
}

RFC_RC RfcSetDate(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const RFC_CHAR *text, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_DATE}, {text, 8}, info);
}

RFC_RC RfcSetTime(RFC_FUNCTION_HANDLE container, const SAP_UC *name, const RFC_CHAR *text, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_TIME}, {text, 6}, info);
}

RFC_RC RfcSetInt(RFC_FUNCTION_HANDLE container, const SAP_UC *name, RFC_INT number, RFC_ERROR_INFO *info) {
	return setText(container, name, {RFCTYPE_INT1, RFCTYPE_INT2, RFCTYPE_INT, RFCTYPE_INT8}, decimal(number), info);
}
