#include <keyroute/hosts/admin/http.hpp>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::admin {

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const Header& candidate : headers) {
    if (equalsIgnoringCase(candidate.name, name)) {
      return candidate.value;
    }
  }
  return std::nullopt;
}

Response jsonResponse(const Json& value) { return {.status = Status::Ok, .body = json::compact(value) + '\n'}; }

Response refusal(Status status, std::string_view reason) {
  Response response = jsonResponse({{"reason", reason}});
  response.status = status;
  return response;
}

}  // namespace keyroute::admin
