#include <keyroute/hosts/admin/detail/call.hpp>

#include <algorithm>

#include <keyroute/base/text.hpp>

namespace keyroute::admin::detail {

OrRefusal<const config::Namespace*> Call::space() const {
  const auto found = std::ranges::find(file().namespaces, resource.space, &config::Namespace::name);
  if (found == file().namespaces.end()) {
    return refuse(Status::NotFound, "Namespace does not exist");
  }
  return &*found;
}

const config::Topic* Call::declaredTopic() const {
  const config::Topic* const topic = file().findTopic(resource.space + "/" + resource.topic);
  return topic != nullptr && topic->name == resource.topic && file().namespaceOf(*topic).name == resource.space
             ? topic
             : nullptr;
}

OrRefusal<const config::Topic*> Call::scalableTopic() const {
  const config::Topic* const topic = declaredTopic();
  if (topic == nullptr || !topic->segments) {
    return refuse(Status::NotFound, "Scalable topic not found: " + resource.topicUrl());
  }
  return topic;
}

OrRefusal<json::Document> Call::body() const {
  auto document = json::Document::parse(trim(request.body).empty() ? "null" : request.body);
  if (!document) {
    return refuse(Status::BadRequest, describe(document.error(), "body"));
  }
  return std::move(*document);
}

tl::unexpected<Response> refuseBody(json::Reader& reader) {
  return refuse(Status::BadRequest, describeFirst(reader.takeProblems(), "body"));
}

Handled conclude(const Result<void>& written, Transaction transaction, std::string note, Response response) {
  if (!written) {
    return refuse(Status::PreconditionFailed, written.error().message);
  }
  transaction.note(std::move(note));
  return Outcome(std::move(response), std::move(transaction));
}

}  // namespace keyroute::admin::detail
