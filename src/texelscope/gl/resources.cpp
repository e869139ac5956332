#include "gl/resources.hpp"

#include <bit>

#include <fmt/core.h>

namespace txs::gl {
namespace {

/// Few distinct sizes, so that buffers are reused.
std::size_t bufferCapacity(std::size_t bytes) {
    return std::bit_ceil(std::max<std::size_t>(bytes, 16384));
}

} // namespace

Resources::Resources(DeviceOptions deviceOptions)
    : options(std::move(deviceOptions)), driver(driverInfo()),
      tuning(Tuning::of(driver, options.tuneForCard)), timer(options.timeline) {}

GLuint Resources::program(const ProgramSource& source) {
    auto known = programs_.find(source);
    if (known == programs_.end()) {
        // Each save of a user's shader is a new program, and the old ones would pile up.
        if (!source.userText.empty() && programs_.size() > 256) {
            std::erase_if(programs_, [](const auto& old) { return !old.first.userText.empty(); });
        }
        const CpuStage stage(options.timeline, "compile");
        known = programs_.emplace(source, buildProgram(source)).first;
    }
    return known->second.name();
}

GLuint Resources::groupProgram(ProgramSource kernel) {
    kernel.defines += define("SUBGROUPS", tuning.subgroups) +
                      define("GROUP_WIDTH", tuning.group.width) +
                      define("GROUP_HEIGHT", tuning.group.height);
    kernel.compute.insert(kernel.compute.begin(), {"common/groups.glsl", "common/samples.glsl"});
    return program(kernel);
}

TextureLoan Resources::texture(Size size, GLenum internalFormat, int levels) {
    return textures_.borrow({size, internalFormat, levels},
                            [&] { return createTexture(size, internalFormat, levels); });
}

BufferLoan Resources::buffer(std::size_t bytes, const void* data) {
    const std::size_t capacity = bufferCapacity(bytes);
    BufferLoan loan = buffers_.borrow(
        capacity, [&] { return createBuffer(capacity, nullptr, GL_DYNAMIC_STORAGE_BIT); });
    const auto size = static_cast<GLsizeiptr>(bytes);
    if (data != nullptr) {
        glNamedBufferSubData(loan->name(), 0, size, data);
    } else {
        glClearNamedBufferSubData(loan->name(), GL_R32UI, 0, size, GL_RED_INTEGER, GL_UNSIGNED_INT,
                                  nullptr);
    }
    return loan;
}

ReadbackLoan Resources::readback(std::size_t bytes) {
    const std::size_t capacity = bufferCapacity(bytes);
    return readbacks_.borrow(capacity,
                             [&] { return createMappedBuffer(capacity, GL_MAP_READ_BIT); });
}

ReadbackLoan Resources::readbackOf(const Buffer& source, std::size_t bytes) {
    ReadbackLoan loan = readback(bytes);
    glCopyNamedBufferSubData(source.name(), loan->name(), 0, 0, static_cast<GLsizeiptr>(bytes));
    return loan;
}

std::string define(std::string_view name, int value) {
    return fmt::format("#define {} {}\n", name, value);
}

std::string sampleDefines(SampleType type, int channels) {
    return define("SAMPLE_BITS", 8 * static_cast<int>(bytesPerSample(type))) +
           define("CHANNELS", channels);
}

} // namespace txs::gl
