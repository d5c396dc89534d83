#include <keyroute/routing/config/rewrite.hpp>

#include <keyroute/base/secrets.hpp>

namespace keyroute::config {

void writeImpliedIds(const RoutingFile& file, json::Edit& edit) {
  const auto writeId = [&](json::Node entry, std::uint64_t id) {
    if (!entry["id"].isSet()) {
      edit.set(entry, "id", std::to_string(id));
    }
  };
  for (const Namespace& space : file.namespaces) {
    writeId(space.node, space.id);
  }
  for (const Topic& topic : file.topics) {
    writeId(topic.node, topic.id);
  }
}

void redactSecrets(json::Node node, json::Edit& edit) {
  // A boolean gives nothing away, and may be a switch such as `allowToken`.
  if (node.isSet() && !node.boolean() && isSecret(node.name(), node.string().value_or(""))) {
    edit.replace(node, json::quote(kSecretPlaceholder));
    return;
  }
  for (const json::Node child : node) {
    redactSecrets(child, edit);
  }
}

std::string withoutSecrets(const json::Document& document) {
  json::Edit edit(document);
  redactSecrets(document.root(), edit);
  return edit.text();
}

}  // namespace keyroute::config
