#include <keyroute/changes/importer/detail/profiles.hpp>

#include <algorithm>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::importer::detail {
namespace {

class ProfileExpression {
 public:
  ProfileExpression(std::string_view text, std::span<const std::string> active) : rest_(text), active_(active) {}

  std::optional<bool> evaluate() {
    const bool matches = chain(0);
    return malformed_ || !trim(rest_).empty() ? std::nullopt : std::optional(matches);
  }

 private:
  bool take(char symbol) {
    rest_ = trim(rest_);
    const bool found = !malformed_ && rest_.starts_with(symbol);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Operands joined by one kind of operator. The other kind is left unread, which makes the whole malformed.
  bool chain(std::size_t depth) {
    bool matches = operand(depth);
    const char joint = trim(rest_).starts_with('&') ? '&' : '|';
    while (take(joint)) {
      const bool next = operand(depth);
      matches = joint == '&' ? matches && next : matches || next;
    }
    return matches;
  }

  bool operand(std::size_t depth) {
    malformed_ = malformed_ || depth > limits::kDocumentDepth;
    if (take('!')) {
      return !operand(depth + 1);
    }
    if (take('(')) {
      const bool matches = chain(depth + 1);
      malformed_ = !take(')');
      return matches;
    }
    const std::size_t end = std::min(rest_.find_first_of("()&|!"), rest_.size());
    const std::string_view name = trim(rest_.substr(0, end));
    rest_.remove_prefix(end);
    malformed_ = malformed_ || name.empty();
    return active_.empty() ? name == "default" : std::ranges::find(active_, name) != active_.end();
  }

  std::string_view rest_;
  std::span<const std::string> active_;
  bool malformed_ = false;
};

}  // namespace

std::optional<bool> matchesProfiles(std::string_view expression, std::span<const std::string> active) {
  return ProfileExpression(expression, active).evaluate();
}

}  // namespace keyroute::importer::detail
