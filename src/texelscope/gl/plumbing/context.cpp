#include "gl/plumbing/context.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string_view>

#include <fmt/core.h>
#include <glad/gl.h>

#include "core/error.hpp"

namespace txs::gl {
namespace {

std::string driverString(const GLubyte* text) {
    return text == nullptr ? std::string() : reinterpret_cast<const char*>(text);
}

GLint driverInteger(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

bool hasExtension(std::string_view name) {
    const auto count = static_cast<GLuint>(driverInteger(GL_NUM_EXTENSIONS));
    for (GLuint index = 0; index < count; ++index) {
        if (driverString(glGetStringi(GL_EXTENSIONS, index)) == name) {
            return true;
        }
    }
    return false;
}

bool isSoftware(const std::string& renderer) {
    constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "SWR", "Basic Render"};
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

} // namespace

void loadFunctions(ProcAddress (*lookUp)(const char*)) {
    const auto getString = reinterpret_cast<PFNGLGETSTRINGPROC>(lookUp("glGetString"));
    const std::string version = getString == nullptr ? "" : driverString(getString(GL_VERSION));
    if (version.empty()) {
        throw Error("no OpenGL context is current on this thread");
    }
    // Desktop versions start "MAJOR.MINOR", and those of OpenGL ES with a letter.
    if (version[0] > '9' || version.substr(0, 3) < "4.5") {
        throw DeviceError(
            fmt::format("found OpenGL {} on {}, but 4.5 is needed; update the GPU's driver "
                        "or install Mesa's (libgl1-mesa-dri)",
                        version, driverString(getString(GL_RENDERER))));
    }
    // The pointers are shared by every context, so their library must outlive the caller that
    // loaded it. The same ones are not written again, since other threads may be calling through
    // them.
    static std::mutex mutex;
    static std::pair<decltype(lookUp), PFNGLGETSTRINGPROC> loaded;
    if (const std::lock_guard lock(mutex); loaded != std::pair(lookUp, getString)) {
        keepLoaded(reinterpret_cast<void*>(getString));
        gladLoadGL(lookUp);
        loaded = {lookUp, getString};
    }
}

ContextMark::ContextMark() : buffer_(createBuffer(4, nullptr, 0)) {
    static std::atomic<std::uint64_t> marks{0};
    label_ = fmt::format("texelscope {}", ++marks);
    glObjectLabel(GL_BUFFER, buffer_.name(), -1, label_.c_str());
}

bool ContextMark::isCurrent() const {
    std::array<GLchar, 32> label{};
    if (glIsBuffer(buffer_.name()) == GL_TRUE) {
        glGetObjectLabel(GL_BUFFER, buffer_.name(), label.size(), nullptr, label.data());
    }
    return label_ == label.data();
}

DriverInfo driverInfo() {
    DriverInfo info{.renderer = driverString(glGetString(GL_RENDERER)),
                    .vendor = driverString(glGetString(GL_VENDOR)),
                    .version = driverString(glGetString(GL_VERSION)),
                    .maxTextureSize = driverInteger(GL_MAX_TEXTURE_SIZE)};
    info.software = isSoftware(info.renderer);
    info.subgroups =
        hasExtension("GL_KHR_shader_subgroup") &&
        (driverInteger(GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) != 0 &&
        (driverInteger(GL_SUBGROUP_SUPPORTED_FEATURES_KHR) &
         GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR) != 0;
    info.vertexStorageBuffers = driverInteger(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS);
    return info;
}

void requireVertexStorage(const DriverInfo& driver) {
    if (driver.vertexStorageBuffers < 1) {
        throw DeviceError(
            fmt::format("{} lets no vertex shader read a storage buffer, so it cannot "
                        "rasterize regions; use --device cpu",
                        driver.renderer));
    }
}

} // namespace txs::gl
