// What supplement.py cannot take from GCC's own archives.

#include <ios>

namespace {
const std::ios_base::Init streams;
} // namespace

// GCC 13 leaves it to libstdc++ to make std::cout, which an older one does only when asked, as
// above. GCC's function would bring in a second set of streams.
void streamsAreMade() asm("_ZSt21ios_base_library_initv");
void streamsAreMade() {}

// libgcc.a hides its own. The step through float is exact, and keeps this from calling itself.
extern "C" double __extendhfdf2(_Float16 half) {
    const volatile float single = half;
    return single;
}
