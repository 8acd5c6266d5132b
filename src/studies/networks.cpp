#include "studies/networks.hpp"

#include <dlfcn.h>

#include "core/errors.hpp"

namespace cocktail::studies {

const attention::Module& networks() {
  static const attention::Module loaded = [] {
    void* library = dlopen("libcocktail_attention.so", RTLD_NOW);  // Found by the program's run path.
    void* entry = library == nullptr ? nullptr : dlsym(library, "cocktail_open_module");
    if (entry == nullptr) {
      throw UserError("the networks cannot be loaded",
                      fmt::format("{}; run the program where it was built or installed", dlerror()));
    }
    attention::Module module{};
    reinterpret_cast<decltype(&attention::cocktail_open_module)>(entry)(module);
    return module;
  }();
  return loaded;
}

}  // namespace cocktail::studies
