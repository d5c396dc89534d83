#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/autoscale/traffic/series.hpp>

#include "gui/app/document.hpp"
#include "gui/widgets/theme.hpp"

namespace keyroute::gui {

class Dataset;

/// What came of something that the user did. Bad news stays until it is dismissed.
struct Notice {
  Tone tone = Tone::Neutral;
  std::string text;
  std::vector<std::string> details;
  std::string actionName;
  std::function<void()> action;
  double shownAt = 0;
};

struct MetricsFile {
  std::string name;
  traffic::Export data;
};

/// All that the views share.
struct Workspace {
  Document document;
  /// The id of the view in front.
  std::string view = "key";
  /// The dump that was opened last, once it has been analysed.
  std::shared_ptr<Dataset> dump;
  /// Keys that a view is having made up.
  std::shared_ptr<Dataset> generated;
  std::shared_ptr<const MetricsFile> metrics;
  /// The full name of the topic that was chosen last in any view.
  std::string topic;
  /// Where the File view should put its cursor next.
  std::optional<Place> jump;
  std::optional<Notice> notice;
  bool wantsFiles = false;

  void notify(Notice next);
  void showInFile(Place place);
  /// The document as a word of a command line.
  [[nodiscard]] std::string fileArgument() const;
};

}  // namespace keyroute::gui
