#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>

#include "core/image.hpp"
#include "gl/pass_timer.hpp"
#include "gl/program.hpp"
#include "gpu/device.hpp"
#include "gpu/pool.hpp"
#include "gpu/tuning.hpp"
#include "gpu/upload_ring.hpp"

namespace txs::gpu {

using TextureLoan = std::shared_ptr<const gl::Texture>;

using BufferLoan = std::shared_ptr<const gl::Buffer>;
using ReadbackLoan = std::shared_ptr<const gl::MappedBuffer>;

/// The inside of a Device, for the functions of this folder.
class Resources {
public:
    explicit Resources(DeviceOptions deviceOptions);

    /// Compiled on first use, as a stage of its own, so call it before a timed pass.
    GLuint program(const gl::ProgramSource& source);
    /// Likewise, after common/groups.glsl and common/samples.glsl. The kernel has `sampleDefines`.
    GLuint groupProgram(gl::ProgramSource kernel);

    /// The texels start undefined.
    TextureLoan texture(Size size, GLenum internalFormat, int levels = 1);

    /// In the GPU's memory, holding `data` or else zeros.
    BufferLoan buffer(std::size_t bytes, const void* data = nullptr);
    template <typename Item> BufferLoan bufferOf(const std::vector<Item>& items) {
        return buffer(items.size() * sizeof(Item), items.data());
    }

    /// Mapped, to be read once a fence has passed the commands that fill it.
    ReadbackLoan readback(std::size_t bytes);
    ReadbackLoan readbackOf(const gl::Buffer& source, std::size_t bytes);

    const DeviceOptions options;
    const gl::DriverInfo driver;
    const Tuning tuning;
    gl::PassTimer timer;
    UploadRing uploads;

private:
    std::map<gl::ProgramSource, gl::Program> programs_;
    Pool<std::tuple<Size, GLenum, int>, gl::Texture> textures_;
    Pool<std::size_t, gl::Buffer> buffers_;
    Pool<std::size_t, gl::MappedBuffer> readbacks_;
};

/// "#define NAME VALUE" and a line break.
std::string define(std::string_view name, int value);

/// What shaders/common/samples.glsl needs.
std::string sampleDefines(SampleType type, int channels);

} // namespace txs::gpu
