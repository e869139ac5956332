#pragma once

#include <filesystem>
#include <string_view>

namespace txs::io {

/// Of the program or shared library that holds this code.
std::filesystem::path ownFolder();

/// What every module defines, with C linkage and the name `texelscopeModule`. It returns the
/// module's table of functions, whose type a header of io/ declares.
using ModuleEntry = const void*();

/// Loads a module that was made by `texelscope_loadable`, so that its libraries cost nothing until
/// they are needed. It stays loaded. Throws Error, saying that `packages` are to be installed.
const void* loadModule(std::string_view name, std::string_view packages);

} // namespace txs::io
