#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

/// What C++20's ranges still lack. `of` is a function or a pointer to a member.
namespace keyroute {

/// What `of` gives for each item, in order.
template <typename Items, typename Of>
[[nodiscard]] auto collect(const Items& items, const Of& of) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(of, *std::begin(items)))>> all;
  for (const auto& item : items) {
    all.push_back(std::invoke(of, item));
  }
  return all;
}

/// The same, for the items that pass the test.
template <typename Items, typename Test, typename Of = std::identity>
[[nodiscard]] auto collectIf(const Items& items, const Test& test, const Of& of = {}) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(of, *std::begin(items)))>> some;
  for (const auto& item : items) {
    if (std::invoke(test, item)) {
      some.push_back(std::invoke(of, item));
    }
  }
  return some;
}

/// For `of`, to point at the items.
inline constexpr auto kAddressOf = [](const auto& item) { return &item; };

/// A view of no more than so many.
template <typename Items>
[[nodiscard]] auto firstFew(const Items& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

template <typename Items, typename Of = std::identity>
[[nodiscard]] std::uint64_t sumOf(const Items& items, const Of& of = {}) {
  std::uint64_t sum = 0;
  for (const auto& item : items) {
    sum += std::invoke(of, item);
  }
  return sum;
}

template <typename Map>
[[nodiscard]] std::vector<typename Map::key_type> keysOf(const Map& map) {
  return collect(map, &Map::value_type::first);
}

/// Null if the map lacks the key.
template <typename Map, typename Key>
[[nodiscard]] auto* findIn(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// Unless it is there already.
template <typename T, typename Item>
void appendOnce(std::vector<T>& all, Item&& item) {
  if (std::ranges::find(all, item) == all.end()) {
    all.emplace_back(std::forward<Item>(item));
  }
}

template <typename T>
void append(std::vector<T>& all, std::vector<T> more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace keyroute
