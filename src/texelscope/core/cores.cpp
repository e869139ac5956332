#include "core/cores.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace txs {

int countUsableCores() {
#ifdef __linux__
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(std::thread::hardware_concurrency());
    // With no quota the file starts with "max", and the read fails.
    long quota = 0;
    long period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
        cores = std::min(cores, (quota + period - 1) / period);
    }
#else
    const long cores = std::thread::hardware_concurrency();
#endif
    return static_cast<int>(std::max(cores, 1L));
}

} // namespace txs
