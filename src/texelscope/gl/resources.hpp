#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>

#include "core/image.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/pass_timer.hpp"
#include "gl/plumbing/program.hpp"
#include "gl/pool.hpp"
#include "gl/tuning.hpp"
#include "gl/upload_ring.hpp"

namespace txs::gl {

using TextureLoan = std::shared_ptr<const Texture>;

using BufferLoan = std::shared_ptr<const Buffer>;
using ReadbackLoan = std::shared_ptr<const MappedBuffer>;

/// The inside of a Device, for the functions of this folder.
class Resources {
public:
    explicit Resources(DeviceOptions deviceOptions);

    /// Compiled on first use, as a stage of its own, so call it before a timed pass.
    GLuint program(const ProgramSource& source);
    /// Likewise, after common/groups.glsl and common/samples.glsl. The kernel has `sampleDefines`.
    GLuint groupProgram(ProgramSource kernel);

    /// The texels start undefined.
    TextureLoan texture(Size size, GLenum internalFormat, int levels = 1);

    /// In the GPU's memory, holding `data` or else zeros.
    BufferLoan buffer(std::size_t bytes, const void* data = nullptr);
    template <typename Item> BufferLoan bufferOf(const std::vector<Item>& items) {
        return buffer(items.size() * sizeof(Item), items.data());
    }

    /// Mapped, to be read once a fence has passed the commands that fill it.
    ReadbackLoan readback(std::size_t bytes);
    ReadbackLoan readbackOf(const Buffer& source, std::size_t bytes);

    const DeviceOptions options;
    const DriverInfo driver;
    const Tuning tuning;
    PassTimer timer;
    UploadRing uploads;

private:
    std::map<ProgramSource, Program> programs_;
    Pool<std::tuple<Size, GLenum, int>, Texture> textures_;
    Pool<std::size_t, Buffer> buffers_;
    Pool<std::size_t, MappedBuffer> readbacks_;
};

/// "#define NAME VALUE" and a line break.
std::string define(std::string_view name, int value);

/// What shaders/common/samples.glsl needs.
std::string sampleDefines(SampleType type, int channels);

} // namespace txs::gl
