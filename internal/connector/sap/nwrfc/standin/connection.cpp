// Connections: their parameters, the logon, and what ends them.
#include "standin.hpp"

#include <cstdio>
#include <fstream>
#include <set>

namespace {

using Parameters = std::map<std::string, std::string>;

const std::string contextCookie = "sap-contextid", logonCookie = "SAP_SESSIONID_";

std::mutex registryMutex;
std::set<StandInConnection *> connections;
// SAP's library keeps descriptions by system id for as long as the process lives.
// One test binary starts many simulators of one id, so these go by port, and end with their last connection.
std::map<int, std::weak_ptr<Repository>> repositories;

std::string lowerCase(std::string text) {
	std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
	return text;
}

// addDestination fills in what the caller has left out from an entry of sapnwrfc.ini.
void addDestination(Parameters &parameters, const std::string &destination) {
	const char *folder = getenv("RFC_INI");
	std::ifstream file(std::string(folder ? folder : ".") + "/sapnwrfc.ini");
	bool inside = false, found = false;
	for (std::string line; std::getline(file, line);) {
		size_t mark = line.find('=');
		std::string name = lowerCase(line.substr(0, mark)), value = line.substr(mark + 1);
		if (name == "dest") {
			found |= inside = value == destination;
		} else if (inside && mark != std::string::npos) {
			parameters.emplace(name, value);
		}
	}
	if (!found) {
		throw Failure{RFC_INVALID_PARAMETER, "No entry " + destination + " in sapnwrfc.ini"};
	}
}

// The simulator is the gateway: on loopback, at the port GWSERV or else 33 and SYSNR.
int gatewayPort(Parameters &parameters) {
	const std::string &host = parameters["ashost"], &number = parameters["sysnr"], &service = parameters["gwserv"];
	if (parameters.count("mshost") || parameters.count("saprouter") || parameters.count("snc_partnername")) {
		throw Failure{RFC_INVALID_PARAMETER, "The stand-in has no message server, SAProuter or SNC"};
	}
	if (host.empty() || number.empty()) {
		throw Failure{RFC_INVALID_PARAMETER, "Parameter ASHOST or SYSNR is missing"};
	}
	if (host != "127.0.0.1" && host != "localhost") {
		throw Failure{RFC_INVALID_PARAMETER, "The stand-in connects to loopback only"};
	}
	return atoi((service.empty() ? "33" + number : service).c_str());
}

Response send(StandInConnection &connection, const std::string &function, const std::string &parameters, bool isLast) {
	std::string headers = "Authorization: Basic " + connection.logon + "\r\n";
	for (const auto &[name, value] : connection.cookies) {
		headers += "Cookie: " + name + "=" + value + "\r\n";
	}
	Response response = post(connection.port,
		"/sap/bc/soap/rfc?sap-client=" + connection.client + "&session_mode=" + (isLast ? "2" : "1"), headers,
		"<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/' xmlns:r='urn:sap-com:document:sap:rfc:functions'>" +
		element("s:Body", element("r:" + function, parameters)) + "</s:Envelope>");
	connection.cookies.merge(response.cookies);
	return response;
}

Element responseOf(const std::string &function, const Response &response) {
	if (response.status == 401) {
		throw Failure{RFC_LOGON_FAILURE, "Name or password is incorrect (repeat logon)"};
	}
	if (response.status != 200 && response.status != 500) {
		throw Failure{RFC_COMMUNICATION_FAILURE, "connection to partner broken"};
	}
	Element answer = std::move(parseXML(response.body).children.at(0).children.at(0));
	if (answer.name != "Fault") {
		return answer;
	}
	const Element &detail = answer["detail"], &exception = detail[function + ".Exception"];
	if (!exception.name.empty()) {
		throw Failure{RFC_ABAP_EXCEPTION, exception["Text"].text, exception["Name"].text};
	}
	if (answer["faultstring"].text == "RFC Authority Error") {
		throw Failure{RFC_ABAP_RUNTIME_FAILURE, "No RFC authorization for function module " + function + ".", "RFC_NO_AUTHORITY"};
	}
	throw Failure{RFC_ABAP_RUNTIME_FAILURE, detail["Error"]["message"].text, detail["Error"]["type"].text};
}

std::unique_ptr<StandInConnection> logOn(Parameters parameters) {
	if (parameters.count("dest")) {
		addDestination(parameters, parameters["dest"]);
	}
	auto connection = std::make_unique<StandInConnection>();
	connection->port = gatewayPort(parameters);
	connection->user = parameters["user"];
	connection->client = parameters["client"];
	connection->logon = toBase64(parameters["user"] + ":" + parameters["passwd"]);
	connection->call("RFC_PING", "");
	// The cookie's name ends in the system id and the client that has taken the logon.
	for (const auto &[name, value] : connection->cookies) {
		if (name.rfind(logonCookie, 0) == 0) {
			connection->systemID = name.substr(logonCookie.size(), 3);
			connection->client = name.substr(name.size() - 3);
		}
	}
	if (!connection->cookies.count(contextCookie)) {
		throw Failure{RFC_INVALID_PARAMETER, "The stand-in needs a simulator that keeps sessions"};
	}
	return connection;
}

StandInConnection &acquire(RFC_CONNECTION_HANDLE handle) {
	std::lock_guard lock(registryMutex);
	if (!connections.count(handle)) {
		throw Failure{RFC_INVALID_HANDLE, "An invalid handle was passed to the API call"};
	}
	// SAP's library would corrupt memory, which no test could be sure to see.
	if (handle->busy.exchange(true)) {
		fputs("stand-in: two threads use one connection\n", stderr);
		abort();
	}
	if (!handle->open) {
		connections.erase(handle);
		delete handle;
		throw Failure{RFC_INVALID_HANDLE, "An invalid handle was passed to the API call"};
	}
	return *handle;
}

} // namespace

InUse::InUse(RFC_CONNECTION_HANDLE handle) : connection(acquire(handle)) {}

Element StandInConnection::call(const std::string &function, const std::string &parameters) {
	try {
		return responseOf(function, send(*this, function, parameters, false));
	} catch (const Failure &failure) {
		if (failure.code == RFC_LOGON_FAILURE) {
			open = false;
		} else if (failure.code != RFC_ABAP_EXCEPTION) {
			close();
		}
		throw;
	}
}

// A native session ends with its socket. The simulator has to be told.
void StandInConnection::close() {
	open = false;
	if (cookies.count(contextCookie)) {
		guarded(nullptr, [&] { send(*this, "RFC_PING", "", true); });
	}
}

RFC_CONNECTION_HANDLE RfcOpenConnection(const RFC_CONNECTION_PARAMETER *given, unsigned count, RFC_ERROR_INFO *info) {
	RFC_CONNECTION_HANDLE handle = nullptr;
	guarded(info, [&] {
		Parameters parameters;
		for (unsigned i = 0; i < count; i++) {
			parameters[lowerCase(narrow(given[i].name))] = narrow(given[i].value);
		}
		handle = logOn(parameters).release();
		std::lock_guard lock(registryMutex);
		connections.insert(handle);
		if (handle->repository = repositories[handle->port].lock(); !handle->repository) {
			repositories[handle->port] = handle->repository = std::make_shared<Repository>();
		}
	});
	return handle;
}

RFC_RC RfcCloseConnection(RFC_CONNECTION_HANDLE handle, RFC_ERROR_INFO *info) {
	return guarded(info, [&] {
		acquire(handle).close();
		std::lock_guard lock(registryMutex);
		connections.erase(handle);
		delete handle;
	});
}

RFC_RC RfcPing(RFC_CONNECTION_HANDLE handle, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { InUse(handle).connection.call("RFC_PING", ""); });
}

RFC_RC RfcGetConnectionAttributes(RFC_CONNECTION_HANDLE handle, RFC_ATTRIBUTES *attributes, RFC_ERROR_INFO *info) {
	return guarded(info, [&] {
		InUse use(handle);
		*attributes = {};
		copyTo(attributes->client, widen(use.connection.client));
		copyTo(attributes->sysId, widen(use.connection.systemID));
		copyTo(attributes->user, widen(use.connection.user));
	});
}
