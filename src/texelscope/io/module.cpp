#include "io/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::io {

std::filesystem::path ownFolder() {
    Dl_info info{};
    void* object = nullptr;
    ::dladdr1(reinterpret_cast<void*>(&ownFolder), &info, &object, RTLD_DL_LINKMAP);
    // The program's own entry has no name.
    const char* name = object ? static_cast<link_map*>(object)->l_name : "";
    std::error_code error;
    return std::filesystem::canonical(*name != '\0' ? name : "/proc/self/exe", error).parent_path();
}

const void* loadModule(std::string_view name, std::string_view packages) {
    const std::string file = fmt::format("{}-" TEXELSCOPE_VERSION ".so", name);
    const std::filesystem::path home = ownFolder();
    std::filesystem::path path = home / "modules" / file;
    // An installed library has them in a folder beside it, and the command some way off.
    for (const char* folder : {"texelscope", TEXELSCOPE_INSTALLED_MODULES}) {
        if (std::error_code error; !std::filesystem::exists(path, error)) {
            path = (home / folder / file).lexically_normal();
        }
    }
    void* module = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* entry = module ? ::dlsym(module, "texelscopeModule") : nullptr;
    if (!entry) {
        throw Error(fmt::format("the {} module cannot be loaded ({}); install {}, and texelscope "
                                "with its modules",
                                name, ::dlerror(), packages));
    }
    return reinterpret_cast<ModuleEntry*>(entry)();
}

} // namespace txs::io
