#include "gui/app/app.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/secrets.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/hosts/share/link.hpp>

#include "gui/app/dataset.hpp"
#include "gui/widgets/assets.hpp"
#include "gui/widgets/pace.hpp"

namespace keyroute::gui {
namespace {

constexpr std::string_view kFirstExample = "marketplace.json";
/// Chromium opens no longer URL.
constexpr std::size_t kLongestLink = 2 * limits::kMiB;

}  // namespace

App::App(Platform& platform) : platform_(platform) {
  for (const ViewEntry& entry : allViews()) {
    views_.push_back(entry.create());
  }
  for (const Asset& example : embeddedRoutingFiles()) {
    if (example.name == kFirstExample) {
      std::ignore = workspace_.document.open({std::string(example.name), "", std::string(example.bytes)});
    }
  }
  workspace_.document.forgetHistory();
}

bool App::work() {
  return intake_.work() || (workspace_.generated && workspace_.generated->work()) ||
         (!intake_.busy() && workspace_.dump && workspace_.dump->work());
}

bool App::loading() const {
  const auto pending = [](const std::shared_ptr<Dataset>& dataset) { return dataset && !dataset->ready(); };
  return intake_.busy() || pending(workspace_.generated) || pending(workspace_.dump);
}

std::size_t App::viewIndex() const {
  const auto found = std::ranges::find(allViews(), workspace_.view, &ViewEntry::id);
  return found == allViews().end() ? 0 : static_cast<std::size_t>(found - allViews().begin());
}

void App::paste(std::string_view text) {
  requestFrames();
  if (share::looksLikeLink(text)) {
    openLink(text);
    return;
  }
  std::string_view rest = text;
  const std::string_view line = takeLine(rest);
  const bool isFile = line.find("\"version\"") != std::string_view::npos || line.starts_with("<topicMapping");
  if (!trim(rest).empty() || isFile) {
    if (!intake_.busy()) {
      intake_.take({"pasted.txt", "", text.size()}, text);
    }
    return;
  }
  if (line.empty() || views_[viewIndex()]->paste(line, true)) {
    return;
  }
  // The Key view comes first and takes anything, so the others are asked before it.
  for (std::size_t i = views_.size(); i-- > 0;) {
    if (views_[i]->paste(line, false)) {
      workspace_.view = allViews()[i].id;
      return;
    }
  }
}

Result<std::string> App::fragment(Scope scope) {
  const Document& document = workspace_.document;
  share::State state{workspace_.view, {{"topic", workspace_.topic}}, document.name(), document.text()};
  if (const std::string_view opened = document.opened().file().document.text(); opened != document.text()) {
    state.original = opened;
  }
  for (std::size_t i = 0; i < views_.size(); ++i) {
    if (scope == Scope::AllViews || i == viewIndex()) {
      Settings settings(state.settings, allViews()[i].id, Settings::Direction::Save);
      views_[i]->settings(settings);
    }
  }
  if (scope == Scope::AllViews && document.unsaved()) {
    state.settings["unsaved"] = "yes";
  }
  Result<std::string> encoded = share::encodeFragment(state);
  if (!encoded && scope == Scope::AllViews && !document.loads()) {
    // Half-typed text with a secret in it cannot be stored, but the version before it can.
    state.document = document.file().document.text();
    encoded = share::encodeFragment(state);
  }
  return encoded;
}

Result<void> App::restore(std::string_view link) {
  Result<share::State> state = share::decodeLink(link);
  if (!state) {
    return fail(state.error().message);
  }
  Document& document = workspace_.document;
  // A link's name is shown and offered when saving, so it must not lead to another folder.
  std::string name = state->fileName.substr(state->fileName.find_last_of("/\\") + 1);
  document.openEdited({name.empty() ? "routing.json" : name, "", state->original.value_or(state->document)},
                      state->document);
  if (!state->settings.contains("unsaved")) {
    document.markSaved(document.name(), "");
  }
  for (std::size_t i = 0; i < views_.size(); ++i) {
    Settings settings(state->settings, allViews()[i].id, Settings::Direction::Restore);
    views_[i]->settings(settings);
  }
  workspace_.view = state->view;
  workspace_.topic = state->settings["topic"];
  if (document.text().find(kSecretPlaceholder) != std::string::npos) {
    workspace_.notify({Tone::Caution, fmt::format("Secrets are never kept in a link or in the browser, so they "
                                                  "read {} here. Put them back before you deploy this file",
                                                  kSecretPlaceholder)});
  }
  return {};
}

void App::openLink(std::string_view link) {
  const bool replacesChanges = workspace_.document.unsaved();
  if (const Result<void> restored = restore(link); !restored) {
    workspace_.notify({Tone::Fault, "Could not open the link: " + restored.error().message});
  } else if (replacesChanges) {
    workspace_.notify({Tone::Caution, "Opened the link. Undo goes back to your unsaved changes"});
  }
}

Result<std::string> App::session() { return fragment(Scope::AllViews); }

void App::restoreSession(std::string_view session) {
  std::ignore = restore(session);
  workspace_.document.forgetHistory();
}

void App::share() {
  Result<std::string> encoded = fragment(Scope::ViewInFront);
  if (encoded && encoded->size() > kLongestLink) {
    encoded = fail("the file is too large for a URL: send the file itself");
  }
  if (!encoded) {
    workspace_.notify({Tone::Fault, "Could not make a link: " + encoded.error().message});
    return;
  }
  ImGui::SetClipboardText((platform_.playgroundUrl() + "#" + *encoded).c_str());
  workspace_.notify({Tone::Good, "Copied a link to this view and the routing file, without secrets or dumps"});
}

void App::save(bool chooseName, bool thenQuit) {
  const Document& document = workspace_.document;
  const Platform::SaveRequest request{document.name(), document.path(), document.bytes(), chooseName};
  platform_.save(request, [this, thenQuit](const Result<Platform::Saved>& saved) {
    if (!saved) {
      workspace_.notify({Tone::Fault, "Could not save: " + saved.error().message});
      return;
    }
    workspace_.document.markSaved(saved->name, saved->path);
    if (workspace_.document.loads()) {
      workspace_.notify({Tone::Good, "Saved " + saved->name});
    } else {
      workspace_.notify({Tone::Caution, fmt::format("Saved {}, but it does not load as it is", saved->name)});
    }
    if (thenQuit) {
      requestQuit();
    }
  });
}

void App::requestQuit() {
  askingToQuit_ = workspace_.document.unsaved() || workspace_.document.unsavedInHistory();
  quit_ = !askingToQuit_;
  requestFrames();
}

void App::handleShortcuts() {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
    return;
  }
  const auto chord = [&](ImGuiKey key) { return (io.KeyCtrl || io.KeySuper) && ImGui::IsKeyPressed(key, false); };
  workspace_.wantsFiles = workspace_.wantsFiles || chord(ImGuiKey_O);
  if (chord(ImGuiKey_S)) {
    save(io.KeyShift);
  }
  if (chord(ImGuiKey_Q)) {
    requestQuit();
  }
  // The rest belong to a text field while one is in use.
  if (io.WantTextInput) {
    return;
  }
  if (chord(ImGuiKey_Y) || (chord(ImGuiKey_Z) && io.KeyShift)) {
    workspace_.document.redo();
  } else if (chord(ImGuiKey_Z)) {
    workspace_.document.undo();
  } else if (const char* text = chord(ImGuiKey_V) ? ImGui::GetClipboardText() : nullptr) {
    paste(text);
  }
  for (const ImWchar character : io.InputQueueCharacters) {
    if (character >= '1' && character - '1' < allViews().size()) {
      workspace_.view = allViews()[character - '1'].id;
    }
  }
  if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
    workspace_.notice.reset();
    if (intake_.busy()) {
      intake_.cancel();
    }
  }
}

}  // namespace keyroute::gui
