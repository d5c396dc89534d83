#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keyroute::intake {

/// When one of several files is opened. The earlier ones say what the later ones belong to.
enum class Turn : std::uint8_t { GroupTable, InOrder, State, Audit };

/// Of the files and folders that came in one drop, tells those that make one audit from those that open one by one.
class Several {
 public:
  /// `groupTopics` are those of a consumer group that the user is looking at.
  Several(std::size_t count, std::vector<std::string> groupTopics)
      : count_(count), groupTopics_(std::move(groupTopics)) {}

  void addFolder() { parts_.push_back(Part::Storage); }
  /// With up to `dump::kHeadBytes`.
  void addFile(std::string_view name, std::string_view firstBytes);

  /// For each in the order of adding. A folder, a broker's file or a second dump makes an audit, unless the dumps are
  /// all named after a group's topics: then they are its keys.
  [[nodiscard]] std::vector<Turn> turns() const;

 private:
  enum class Part : std::uint8_t {
    Storage,
    Dump,
    GroupTable,
    Extra,  ///< Another table, or what cannot be read. An audit must account for it, but it makes none.
    State,
    Other,
  };

  void addTable(std::string_view firstBytes);
  [[nodiscard]] bool makesAudit() const;

  std::size_t count_;
  std::vector<std::string> groupTopics_;
  std::vector<std::string> dumpNames_;
  std::vector<Part> parts_;
};

}  // namespace keyroute::intake
