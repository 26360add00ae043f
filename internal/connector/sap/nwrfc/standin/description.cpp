// Descriptions of functions and types. As in SAP's library, they are read over the caller's own connection.
#include "standin.hpp"

namespace {

const std::map<std::string, RFCTYPE> typesByLetter = {
	{"C", RFCTYPE_CHAR}, {"N", RFCTYPE_NUM}, {"D", RFCTYPE_DATE}, {"T", RFCTYPE_TIME}, {"P", RFCTYPE_BCD},
	{"b", RFCTYPE_INT1}, {"s", RFCTYPE_INT2}, {"I", RFCTYPE_INT}, {"8", RFCTYPE_INT8}, {"F", RFCTYPE_FLOAT},
	{"X", RFCTYPE_BYTE}, {"g", RFCTYPE_STRING}, {"y", RFCTYPE_XSTRING},
	{"u", RFCTYPE_STRUCTURE}, {"v", RFCTYPE_STRUCTURE}, {"h", RFCTYPE_TABLE},
};

const std::map<std::string, RFC_DIRECTION> directionsByClass = {
	{"I", RFC_IMPORT}, {"E", RFC_EXPORT}, {"C", RFC_CHANGING}, {"T", RFC_TABLES},
};

unsigned bytesPerUnit(RFCTYPE type) {
	return type == RFCTYPE_CHAR || type == RFCTYPE_NUM || type == RFCTYPE_DATE || type == RFCTYPE_TIME ? 2 : 1;
}

Member memberOf(const Element &name, const Element &letter, const Element &bytes, const Element &decimals) {
	RFCTYPE type = typesByLetter.at(letter.text);
	return {widen(name.text), type, std::stoi(bytes.text) / bytesPerUnit(type), static_cast<unsigned>(std::stoi(decimals.text))};
}

template <typename Read>
StandInLayout *remembered(std::mutex &mutex, std::map<Text, std::unique_ptr<StandInLayout>> &known, const Text &name, Read read) {
	std::unique_lock lock(mutex);
	if (!known.count(name)) {
		lock.unlock();
		auto layout = std::make_unique<StandInLayout>(StandInLayout{name, read()});
		lock.lock();
		known.try_emplace(name, std::move(layout));
	}
	return known[name].get();
}

StandInLayout *describeType(StandInConnection &connection, const std::string &name) {
	return remembered(connection.repository->mutex, connection.repository->types, widen(name), [&] {
		Element answer = connection.call("DDIF_FIELDINFO_GET",
			element("TABNAME", escapeXML(name)) + element("ALL_TYPES", "X") + element("DFIES_TAB", ""));
		std::vector<Member> fields;
		for (const Element &row : answer["DFIES_TAB"].children) {
			fields.push_back(memberOf(row["FIELDNAME"], row["INTTYPE"], row["INTLEN"], row["DECIMALS"]));
		}
		return fields;
	});
}

StandInLayout *describeFunction(StandInConnection &connection, const Text &name) {
	return remembered(connection.repository->mutex, connection.repository->functions, name, [&] {
		Element answer = connection.call("RFC_GET_FUNCTION_INTERFACE", element("FUNCNAME", escapeXML(narrow(name))) + element("PARAMS", ""));
		std::vector<Member> parameters;
		for (const Element &row : answer["PARAMS"].children) {
			if (row["PARAMCLASS"].text == "X") {
				continue;
			}
			Member parameter = memberOf(row["PARAMETER"], row["EXID"], row["INTLENGTH"], row["DECIMALS"]);
			parameter.direction = directionsByClass.at(row["PARAMCLASS"].text);
			parameter.optional = row["OPTIONAL"].text == "X";
			if (parameter.direction == RFC_TABLES) {
				parameter.type = RFCTYPE_TABLE;
			}
			if (parameter.type == RFCTYPE_TABLE || parameter.type == RFCTYPE_STRUCTURE) {
				parameter.layout = describeType(connection, row["TABNAME"].text);
			}
			parameters.push_back(parameter);
		}
		return parameters;
	});
}

template <typename Description> const Member &describe(const StandInLayout *layout, size_t index, Description *description) {
	if (index >= layout->members.size()) {
		throw Failure{RFC_INVALID_PARAMETER, "The index is out of range"};
	}
	const Member &member = layout->members[index];
	*description = {};
	copyTo(description->name, member.name);
	description->type = member.type;
	description->typeDescHandle = member.layout;
	description->nucLength = member.length;
	description->ucLength = member.length * bytesPerUnit(member.type);
	description->decimals = member.decimals;
	return member;
}

void describeParameter(const StandInLayout *function, size_t index, RFC_PARAMETER_DESC *description) {
	const Member &parameter = describe(function, index, description);
	description->direction = parameter.direction;
	description->optional = parameter.optional;
}

} // namespace

size_t StandInLayout::indexOf(std::u16string_view member) const {
	for (size_t i = 0; i < members.size(); i++) {
		if (members[i].name == member) {
			return i;
		}
	}
	throw Failure{RFC_INVALID_PARAMETER, "field '" + narrow(member) + "' not found"};
}

RFC_FUNCTION_DESC_HANDLE RfcGetFunctionDesc(RFC_CONNECTION_HANDLE handle, const SAP_UC *name, RFC_ERROR_INFO *info) {
	StandInLayout *function = nullptr;
	guarded(info, [&] { function = describeFunction(InUse(handle).connection, name); });
	return function;
}

RFC_RC RfcGetFunctionName(RFC_FUNCTION_DESC_HANDLE function, SAP_UC *name, RFC_ERROR_INFO *info) {
	return RfcGetTypeName(function, name, info);
}

RFC_RC RfcGetParameterCount(RFC_FUNCTION_DESC_HANDLE function, unsigned *count, RFC_ERROR_INFO *info) {
	return RfcGetFieldCount(function, count, info);
}

RFC_RC RfcGetParameterDescByIndex(RFC_FUNCTION_DESC_HANDLE function, unsigned index, RFC_PARAMETER_DESC *description, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { describeParameter(function, index, description); });
}

RFC_RC RfcGetParameterDescByName(RFC_FUNCTION_DESC_HANDLE function, const SAP_UC *name, RFC_PARAMETER_DESC *description, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { describeParameter(function, function->indexOf(name), description); });
}

// The caller owes room for a whole RFC_ABAP_NAME.
RFC_RC RfcGetTypeName(RFC_TYPE_DESC_HANDLE type, SAP_UC *name, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { copyTo(*reinterpret_cast<RFC_ABAP_NAME *>(name), type->name); });
}

RFC_RC RfcGetTypeLength(RFC_TYPE_DESC_HANDLE type, unsigned *narrowBytes, unsigned *wideBytes, RFC_ERROR_INFO *info) {
	return guarded(info, [&] {
		*narrowBytes = *wideBytes = 0;
		for (const Member &field : type->members) {
			*narrowBytes += field.length;
			*wideBytes += field.length * bytesPerUnit(field.type);
		}
	});
}

RFC_RC RfcGetFieldCount(RFC_TYPE_DESC_HANDLE type, unsigned *count, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { *count = type->members.size(); });
}

RFC_RC RfcGetFieldDescByIndex(RFC_TYPE_DESC_HANDLE type, unsigned index, RFC_FIELD_DESC *description, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { describe(type, index, description); });
}

RFC_RC RfcGetFieldDescByName(RFC_TYPE_DESC_HANDLE type, const SAP_UC *name, RFC_FIELD_DESC *description, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { describe(type, type->indexOf(name), description); });
}
