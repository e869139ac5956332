#include <cstdlib>

#include "io/resume_record.hpp"

/// Both versions of the record. The first byte picks a start, since no mutation finds a checksum.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace txs::io;
    if (size == 0) {
        return 0;
    }
    std::string log = data[0] % 3 == 0 ? "texelscope resume 1\n" : "";
    log += data[0] % 3 == 1 ? recordStart({1, 2, 3}, false) : "";
    log.append(reinterpret_cast<const char*>(data) + 1, size - 1);
    log += data[0] > 127 ? checkpointLine({.input = 1}, checksum(0, log)) : "";
    const auto record = readResumeRecord(InputFile("record", Buffer::copyOf(log)),
                                         [](const std::string& path) { return path.size(); });
    if (record && (record->logBytes > log.size() ||
                   checksum(0, log.substr(0, record->logBytes)) != record->logChecksum)) {
        std::abort();
    }
    return 0;
}
