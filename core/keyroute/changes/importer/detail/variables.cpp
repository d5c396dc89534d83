#include <keyroute/changes/importer/detail/variables.hpp>

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/secrets.hpp>

namespace keyroute::importer::detail {
namespace {

constexpr std::string_view kUndefinedSuffix = "_IS_UNDEFINED";
/// Names and secrets that are remembered for messages. Past it, an undefined variable is found but not named.
constexpr std::size_t kRemembered = 256;

/// Removes text that holds no `${`, `{`, `}` or `:-`. Like Logback, it takes the character after a lone `$` or `:`
/// as text whatever it is, except that a colon leaves `$` and `{` alone.
std::string_view takeLiteral(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '{' && text[end] != '}') {
    const char next = end + 1 < text.size() ? text[end + 1] : '\0';
    if ((text[end] == '$' && next == '{') || (text[end] == ':' && next == '-')) {
      break;
    }
    end += text[end] == '$' || (text[end] == ':' && next != '$' && next != '{') ? 2U : 1U;
  }
  const std::string_view literal = text.substr(0, end);
  text.remove_prefix(literal.size());
  return literal;
}

bool takeToken(std::string_view& text, std::string_view token) {
  const bool found = text.starts_with(token);
  text.remove_prefix(found ? token.size() : 0);
  return found;
}

}  // namespace

/// Parses and expands in one pass. A null `out` only parses, for a default that is not needed.
class Variables::Expander {
 public:
  explicit Expander(Variables& variables) : variables_(variables) {}

  Result<Substituted> run(std::string_view text) {
    Substituted result;
    wholeText(text, result.text);
    result.cut = cut_;
    return problem_ ? Result<Substituted>(fail(*problem_)) : std::move(result);
  }

 private:
  void refuse(std::string problem) {
    if (!problem_) {
      problem_ = std::move(problem);
    }
  }

  void wholeText(std::string_view text, std::string& out) {
    sequence(text, &out);
    cut_ = cut_ || !text.empty();
  }

  void spend(std::size_t bytes) {
    // Each step costs a little too, so that variables that multiply empty text also run out.
    constexpr std::size_t kStepBytes = 16;
    variables_.workBytes_ += variables_.exhausted() ? 0 : bytes + kStepBytes;
    if (variables_.exhausted()) {
      refuse("its variables expand to more than the limit of " + byteSize(limits::kSubstitutedBytes));
    }
  }

  void append(std::string* out, std::string_view text) {
    spend(text.size());
    if (out != nullptr && !problem_) {
      out->append(text);
    }
  }

  /// Stops before a `}` or `:-` that it did not open.
  void sequence(std::string_view& text, std::string* out) {
    if (++depth_ > limits::kDocumentDepth) {
      refuse(fmt::format("its variables nest deeper than the limit of {}", limits::kDocumentDepth));
    }
    while (!problem_) {
      append(out, takeLiteral(text));
      if (takeToken(text, "${")) {
        variable(text, out);
      } else if (takeToken(text, "{")) {
        braces(text, out);
      } else {
        break;
      }
    }
    --depth_;
  }

  void close(std::string_view& text) {
    if (!takeToken(text, "}")) {
      refuse(text.empty() ? "a brace is never closed" : "one pair of braces holds :- twice");
    }
  }

  void braces(std::string_view& text, std::string* out) {
    if (text.starts_with(":-")) {
      refuse("a brace is followed by :-");
    }
    append(out, "{");
    sequence(text, out);
    if (takeToken(text, ":-")) {
      append(out, ":-");
      sequence(text, out);
    }
    close(text);
    append(out, "}");
  }

  void variable(std::string_view& text, std::string* out) {
    std::string name;
    sequence(text, out != nullptr ? &name : nullptr);
    const std::string* value = out != nullptr ? variables_.find(name) : nullptr;
    // Logback always defines HOSTNAME, so its default never applies, and only the user can give its value.
    const bool givesDefault = takeToken(text, ":-");
    const bool hasDefault = givesDefault && name != "HOSTNAME";
    if (givesDefault) {
      sequence(text, value == nullptr && hasDefault ? out : nullptr);
    }
    close(text);
    if (out == nullptr || problem_) {
      return;
    }
    if (name.empty()) {
      refuse("a variable has no name");
    } else if (value != nullptr) {
      expandValue(name, *value, *out);
    } else if (!hasDefault) {
      append(out, name + std::string(kUndefinedSuffix));
      remember(variables_.undefined_, name);
    }
  }

  void expandValue(const std::string& name, std::string_view value, std::string& out) {
    if (!expanding_.insert(name).second) {
      refuse(fmt::format("variable {} refers to itself", inQuotes(name)));
      return;
    }
    const std::size_t start = out.size();
    wholeText(value, out);
    expanding_.erase(name);
    if (out.size() > start && isSecretSetting(name)) {
      spend(out.size() - start);
      remember(variables_.secrets_, out.substr(start));
    }
  }

  static void remember(std::set<std::string>& known, std::string text) {
    if (known.size() < kRemembered) {
      known.insert(std::move(text));
    }
  }

  Variables& variables_;
  std::set<std::string> expanding_;
  std::optional<std::string> problem_;
  std::size_t depth_ = 0;
  bool cut_ = false;
};

void Variables::define(std::string name, std::string value, Scope scope) {
  scopes_[static_cast<std::size_t>(scope)][std::move(name)] = std::move(value);
}

const std::string* Variables::find(std::string_view name) const {
  for (const Properties& scope : scopes_) {
    if (const auto found = scope.find(name); found != scope.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

Result<Variables::Substituted> Variables::substitute(std::string_view text) { return Expander(*this).run(text); }

std::string Variables::substituteOrKeep(std::string_view text) {
  auto result = substitute(text);
  return result ? std::move(result->text) : std::string(text);
}

std::vector<std::string> Variables::undefinedIn(std::string_view text) const {
  constexpr std::size_t kMarksLookedAt = 8;
  std::vector<std::string> names;
  std::size_t at = undefined_.empty() ? std::string_view::npos : text.find(kUndefinedSuffix);
  for (std::size_t marks = 0; at != std::string_view::npos && marks < kMarksLookedAt; ++marks) {
    std::string_view longest;
    for (const std::string& name : undefined_) {
      if (name.size() > longest.size() && text.substr(0, at).ends_with(name)) {
        longest = name;
      }
    }
    if ((!longest.empty() || undefined_.size() == kRemembered) && std::ranges::find(names, longest) == names.end()) {
      names.emplace_back(longest);
    }
    at = text.find(kUndefinedSuffix, at + 1);
  }
  return names;
}

bool Variables::revealsSecret(std::string_view text) const {
  // A very short secret would match ordinary values by chance.
  constexpr std::size_t kTellingBytes = 4;
  return std::ranges::any_of(secrets_, [&](const std::string& secret) {
    return secret.size() >= kTellingBytes && text.find(secret) != std::string_view::npos;
  });
}

}  // namespace keyroute::importer::detail
