#include <keyroute/hosts/admin/transaction.hpp>

namespace keyroute::admin {

Result<void> Transaction::add(FileWrite write) {
  Files files = write.file == FileKind::Routing ? Files{write.bytes, result_->files.state}
                                                : Files{result_->files.routing, write.bytes};
  auto next = Deployment::load(std::move(files), result_.get());
  if (!next) {
    return fail("The change would leave a file that does not load: " + next.error().findings.front().message);
  }
  result_ = std::move(*next);
  writes_.push_back(std::move(write));
  return {};
}

Result<void> Transaction::writeRouting(std::string bytes) { return add({FileKind::Routing, std::move(bytes)}); }

Result<void> Transaction::writeState(const segments::State& state) {
  return add({FileKind::State, segments::formatState(state)});
}

Result<void> Transaction::writeLayouts(Controllers controllers) {
  segments::State state = *result_->state;
  for (const auto& [name, controller] : controllers) {
    state.topics[name].graph = controller.graph();
  }
  controllers_ = std::move(controllers);
  return writeState(state);
}

}  // namespace keyroute::admin
