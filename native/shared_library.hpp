#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include <dlfcn.h>

namespace keyroute::native {

/// A library that is loaded when it is first needed, so that the program starts without it. It is never unloaded.
class SharedLibrary {
 public:
  /// Takes the first of the files that loads, and throws `missingMessage` if none does.
  SharedLibrary(std::initializer_list<const char*> fileNames, std::string_view missingMessage) {
    for (const char* const fileName : fileNames) {
      handle_ = ::dlopen(fileName, RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) {
        name_ = fileName;
        return;
      }
    }
    throw std::runtime_error(std::string(missingMessage));
  }

  /// Throws if the library lacks it.
  template <typename Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    void* const address = ::dlsym(handle_, symbol);
    if (address == nullptr) {
      throw std::runtime_error(name_ + " is too old: it has no " + symbol);
    }
    return reinterpret_cast<Function*>(address);  // NOLINT(*-reinterpret-cast): POSIX's own signature.
  }

 private:
  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace keyroute::native
