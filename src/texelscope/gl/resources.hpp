#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "device/device.hpp"
#include "gl/plumbing/bin.hpp"
#include "gl/plumbing/buffers.hpp"
#include "gl/plumbing/pass.hpp"
#include "gl/plumbing/pass_timer.hpp"
#include "gl/plumbing/pool.hpp"
#include "gl/plumbing/program.hpp"
#include "gl/textures.hpp"
#include "gl/workarounds.hpp"

namespace txs::gl {

/// What the passes of one Device share. It lives on the thread where its context is current.
class Resources {
public:
    Resources(const device::Options& deviceOptions, ThreadPool& threads);

    /// Compiled on first use, as a stage of its own, so call it before a timed pass.
    GLuint program(const ProgramSource& source);
    /// Likewise, after common/groups.glsl and common/samples.glsl. The kernel has `sampleDefines`.
    GLuint groupProgram(ProgramSource kernel);

    /// The texels start undefined. Only passes may write it.
    TextureLoan texture(Size size, GLenum internalFormat, int levels = 1);
    /// For an upload, a clear or a copy, which might overtake a queued pass. None uses this one.
    TextureLoan textureToUpdate(Size size, GLenum internalFormat, std::size_t texelBytes);

    void copyBuffer(GLuint from, GLuint to, std::size_t bytes);
    /// Queues a copy, to be read once a fence has passed.
    BufferLoan readbackOf(GLuint source, std::size_t bytes);

    const device::Options& options;
    ThreadPool& pool;
    const DriverInfo driver;
    const Tuning tuning;
    Passes passes;
    Buffers buffers;
    PassTimer timer;
    const std::shared_ptr<Bin> bin = std::make_shared<Bin>();

    /// For a filter whose cost is found by trial: the pixels that fit in one slice.
    struct Pace {
        std::vector<double> settings{};
        std::int64_t pixels = 0;
    };
    std::map<std::pair<GLuint, std::size_t>, Pace> paces;
    std::map<std::weak_ptr<const StepImage>, GpuImage, std::owner_less<>> stepImages;

private:
    std::map<ProgramSource, Program> programs_;
    /// By size, format, levels, and whether it is for updates.
    Pool<std::tuple<Size, GLenum, int, bool>, Texture> textures_;
};

/// "#define NAME VALUE" and a line break.
std::string define(std::string_view name, int value);

/// What shaders/common/samples.glsl needs.
std::string sampleDefines(SampleType type, int channels);

} // namespace txs::gl
