#include <keyroute/changes/importer/detail/yaml.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <yaml.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/changes/limits.hpp>

namespace keyroute::importer::detail {
namespace {

const YamlNode kMissingYamlNode;

/// Bounds a look-up, since merges can name one another without end. The mappings that are searched have a few keys.
constexpr std::size_t kKeysSearched = 256;

const YamlNode* findInMapping(const YamlNode& node, std::string_view key, std::size_t& budget) {
  const bool isMapping = node.kind == YamlNode::Kind::Mapping;
  std::vector<const YamlNode*> merged;
  for (std::size_t i = 0; i < node.children.size() && budget > 0; i += isMapping ? 2 : 1, --budget) {
    if (isMapping && node.children[i]->text == key) {
      return node.children[i + 1];
    }
    if (!isMapping || node.children[i]->text == "<<") {
      merged.push_back(node.children[isMapping ? i + 1 : i]);
    }
  }
  for (const YamlNode* base : merged) {
    if (const YamlNode* found = findInMapping(*base, key, budget)) {
      return found;
    }
  }
  return nullptr;
}

std::string yamlText(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

/// Builds one document from libyaml's events. Its own loader has no limit on depth or size.
class YamlTree {
 public:
  /// Gives why the event cannot be taken, or nothing.
  std::string add(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        addScalar(event);
        break;
      case YAML_SEQUENCE_START_EVENT:
        open_.emplace_back(&start(YamlNode::Kind::Sequence, event), yamlText(event.data.sequence_start.anchor));
        break;
      case YAML_MAPPING_START_EVENT:
        open_.emplace_back(&start(YamlNode::Kind::Mapping, event), yamlText(event.data.mapping_start.anchor));
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: {
        const auto [node, anchor] = open_.back();
        open_.pop_back();
        attach(node, anchor);
        break;
      }
      case YAML_ALIAS_EVENT: {
        const auto named = anchors_.find(yamlText(event.data.alias.anchor));
        if (named == anchors_.end()) {
          return "an alias names no anchor before it";
        }
        attach(named->second, {});
        break;
      }
      default:
        break;
    }
    if (open_.size() > limits::kDocumentDepth) {
      return fmt::format("it nests deeper than the limit of {}", limits::kDocumentDepth);
    }
    return ++events_ > limits::kYamlValues ? "a document has more than " + counted(limits::kYamlValues, "value") : "";
  }

  [[nodiscard]] const YamlNode& root() const { return nodes_.front(); }

 private:
  YamlNode& start(YamlNode::Kind kind, const yaml_event_t& event) {
    return nodes_.emplace_back(YamlNode{.kind = kind, .line = static_cast<std::uint32_t>(event.start_mark.line + 1)});
  }

  void addScalar(const yaml_event_t& event) {
    const std::string text = yamlText(event.data.scalar.value);
    const bool isNull =
        event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && (text.empty() || text == "~" || text == "null");
    YamlNode& node = start(isNull ? YamlNode::Kind::Missing : YamlNode::Kind::Scalar, event);
    node.text = isNull ? "" : text;
    attach(&node, yamlText(event.data.scalar.anchor));
  }

  /// An anchor counts only once its node is whole, so no node contains itself.
  void attach(const YamlNode* node, const std::string& anchor) {
    if (!anchor.empty()) {
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().first->children.push_back(node);
    }
  }

  std::deque<YamlNode> nodes_;
  std::vector<std::pair<YamlNode*, std::string>> open_;
  std::map<std::string, const YamlNode*> anchors_;
  std::size_t events_ = 0;
};

Finding yamlError(std::string_view why, const yaml_mark_t& mark) {
  return {Severity::Error,
          "yaml-syntax",
          fmt::format("the YAML cannot be read: {}", why),
          {},
          {static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1), {}}};
}

}  // namespace

const YamlNode& YamlNode::operator[](std::string_view key) const {
  std::size_t budget = kKeysSearched;
  const YamlNode* const found = kind == Kind::Mapping ? findInMapping(*this, key, budget) : nullptr;
  return found != nullptr ? *found : kMissingYamlNode;
}

const YamlNode& YamlNode::repeated(std::string_view key) const {
  bool seen = false;
  for (std::size_t i = 0; kind == Kind::Mapping && i < std::min(children.size(), 2 * kKeysSearched); i += 2) {
    if (children[i]->text == key && std::exchange(seen, true)) {
      return *children[i];
    }
  }
  return kMissingYamlNode;
}

std::optional<Finding> forEachYamlDocument(std::string_view text, const std::function<void(const YamlNode&)>& take) {
  yaml_parser_t parser;
  const bool ready = yaml_parser_initialize(&parser) != 0;
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parserOwner(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  for (YamlTree tree;;) {
    yaml_event_t event;
    if (!ready || yaml_parser_parse(&parser, &event) == 0) {
      const bool badBytes = parser.error == YAML_READER_ERROR;
      Finding error = yamlError(parser.problem != nullptr ? parser.problem : "out of memory", parser.problem_mark);
      error.place = badBytes ? LineIndex(text).placeAt(parser.problem_offset) : error.place;
      error.fix = badBytes ? "save the file as UTF-8" : "";
      return error;
    }
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> eventOwner(&event, yaml_event_delete);
    if (event.type == YAML_STREAM_END_EVENT) {
      return std::nullopt;
    }
    if (event.type == YAML_DOCUMENT_END_EVENT) {
      take(tree.root());
      tree = {};
    } else if (const std::string why = tree.add(event); !why.empty()) {
      return yamlError(why, event.start_mark);
    }
  }
}

}  // namespace keyroute::importer::detail
