#include "gl/resources.hpp"

#include <fmt/core.h>

namespace txs::gl {

Resources::Resources(const device::Options& deviceOptions, ThreadPool& threads)
    : options(deviceOptions), pool(threads), driver(driverInfo()),
      tuning(Tuning::of(driver, options.tuneForCard)), timer(options.timeline, driver.software) {}

GLuint Resources::program(const ProgramSource& source) {
    auto known = programs_.find(source);
    if (known == programs_.end()) {
        // Each save of a user's shader is a new program, and the old ones would pile up.
        if (!source.userText.empty() && programs_.size() > 256) {
            std::erase_if(programs_, [](const auto& old) { return !old.first.userText.empty(); });
            paces.clear();
        }
        const CpuStage stage(options.timeline, StageKind::Compile);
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
    return textures_.borrow({size, internalFormat, levels, false},
                            [&] { return createTexture(size, internalFormat, levels); });
}

TextureLoan Resources::textureToUpdate(Size size, GLenum internalFormat, std::size_t texelBytes) {
    const std::tuple key{size, internalFormat, 1, true};
    const auto markReturned = [&] {
        if (textures_.awaitsFence(key)) {
            textures_.markReturned(buffers.fence());
        }
    };
    const std::size_t bytes = static_cast<std::size_t>(size.area()) * texelBytes;
    // Two take turns, unless they are so large that a wait is cheaper than the second.
    if (bytes >= decltype(textures_)::enoughBytes) {
        markReturned();
    }
    TextureLoan loan =
        textures_.borrowPastFence(key, bytes, [&] { return createTexture(size, internalFormat); });
    markReturned();
    return loan;
}

void Resources::copyBuffer(GLuint from, GLuint to, std::size_t bytes) {
    passes.prepare({buffer(Access::BufferCopy, from), buffer(Access::BufferCopy, to)});
    glCopyNamedBufferSubData(from, to, 0, 0, static_cast<GLsizeiptr>(bytes));
}

BufferLoan Resources::readbackOf(GLuint source, std::size_t bytes) {
    BufferLoan loan = buffers.borrow(Buffers::Place::Readback, bytes);
    copyBuffer(source, loan->name(), bytes);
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
